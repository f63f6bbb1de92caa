import json

import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from support import QUESTIONS, refusal, run, saved, train

VECTORS = b"Man 1 0 0\nking 1 1 0\nwoman 0 0 1\nQUEEN 0 1 1\nman 0 -1 -9\nrare 0 1 2\n"
ASKED = b": royal\nMAN king woman queen\nman king woman rare\n: gram-x\nman king woman nothing\n"


def report(*arguments, **options):
    return json.loads(run("accuracy", *arguments, "--format", "json", **options).stdout)


def test_case_is_folded_the_first_row_wins_and_coverage_is_stated():
    result = run("accuracy", saved("v", VECTORS), stdin=ASKED)
    assert result.stdout.decode().splitlines() == [
        "royal\t1\t2\t0.500000",
        "gram-x\t0\t0\t",
        "semantic\t1\t2\t0.500000",
        "syntactic\t0\t0\t",
        "total\t1\t2\t0.500000",
    ]
    assert result.errors == "The first 6 words cover 2 of 3 questions\n"
    limited = report("v", 4, stdin=ASKED.replace(b"\n", b"\r\n"))
    assert [limited[key] for key in ("accuracy", "syntactic", "seen", "total", "words")] == [
        1,
        None,
        1,
        3,
        4,
    ]


def test_analogies_match_gensim():
    weak = saved("v", train(size=8, iter=1))
    expected, _ = KeyedVectors.load_word2vec_format(weak, binary=True).evaluate_word_analogies(
        QUESTIONS
    )
    assert 0.05 < expected < 0.95
    assert report(weak, "--questions", QUESTIONS)["accuracy"] == pytest.approx(expected)


def test_pairs_match_gensim():
    vectors = saved("v", train(datapath("head500.noblanks.cor")))
    pairs = datapath("wordsim353.tsv")
    expected = KeyedVectors.load_word2vec_format(vectors, binary=True).evaluate_word_pairs(pairs)
    [ours] = report(vectors, "--pairs", pairs, stdin=b"never read")["pairs"]
    assert ours["spearman"] == pytest.approx(expected[1].statistic, abs=1e-6)
    assert 100 * (1 - ours["seen"] / ours["total"]) == pytest.approx(expected[2])


@pytest.mark.parametrize(
    "pairs",
    [
        b"# comment\nman\tking\t5.5\nman\twoman\t1\nqueen\trare\t9\n",
        b'Word 1,Word 2,Score\r\n"man","king",5.5\r\nman,woman,1\r\nqueen,rare,9\r\n,,\r\n',
        b"man;king;5,5\nman;woman;1\nqueen;rare;9\n",
        b"man king 5,5\nman  woman 1\nqueen rare 9",
    ],
)
def test_pairs_as_people_save_them(pairs):
    [score] = report(saved("v", VECTORS), "--pairs", saved("p", pairs))["pairs"]
    assert (score["seen"], score["spearman"]) == (3, pytest.approx(1))


def test_bad_lines_are_named():
    path = saved("v", VECTORS)
    assert "line 2" in refusal("accuracy", path, stdin=b": a\none two three\n")
    assert "line 2" in refusal(
        "accuracy", path, "--pairs", saved("p", b"x y score\na b n/a\na b 1")
    )
    assert "no questions" in refusal("accuracy", path)
    assert "line 2" in refusal("accuracy", path, "--pairs", saved("p", b"a b 1\na b high\n"))


PAIRS = [("man", "king", 5.5), ("man", "woman", 1), ("queen", "rare", 9)]


@pytest.mark.parametrize(
    ("heading", "layout"),
    [
        (
            "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\n",
            "{a}\t{b}\tN\t{score}\t{other}\t1",
        ),
        ("", "{a}\t{b}\tV\t{score}\tNONE"),
        (",word1,word2,score\n", "{index},{a},{b},{score}"),
        ("Word 1,Word 2,Human (mean),1,2\n", "{a},{b},{score},{other},3"),
        ("a;b;frequency;similarity\n", "{a};{b};{other};{score}"),
        ("", "{score} {a} {b}"),
        ("pos,word1,word2,score\n", "N,{a},{b},{score}"),
        ("", "t\t{a}\t{b}\t{score}"),
        ("score,a,b,row\n", "{score},{a},{b},{index}"),
    ],
)
def test_pairs_among_other_columns(heading, layout):
    rows = (
        layout.format(a=a, b=b, score=s, other=10 - s, index=i) for i, (a, b, s) in enumerate(PAIRS)
    )
    path = saved("p", (heading + "\n".join(rows)).encode())
    [score] = report(saved("v", VECTORS), "--pairs", path)["pairs"]
    assert (score["seen"], score["total"], score["spearman"]) == (3, 3, pytest.approx(1))


@pytest.mark.parametrize("separator", [b",", b";", b"\t", b'","'])
def test_questions_as_a_table(separator):
    quote = separator[:1] * (len(separator) > 1)
    rows = (b"word1 word2 word3 word4", b"man king woman queen", b"man king woman rare")
    table = b"".join(quote + row.replace(b" ", separator) + quote + b"\n" for row in rows)
    result = report(saved("v", VECTORS), stdin=table)
    assert (result["accuracy"], result["total"]) == (0.5, 2)


def test_sections_are_not_called_semantic_unless_some_are_syntactic():
    asked = ASKED.replace(b"gram-x", b"plurals")
    assert report(saved("v", VECTORS), stdin=asked)["semantic"] is None
    assert run("accuracy", "v", stdin=asked).stdout.split()[::4][:2] == [b"royal", b"plurals"]
    assert b"semantic" not in run("accuracy", "v", stdin=asked).stdout


def test_a_turkish_capital_is_folded():
    pairs = saved("p", "İzmir a 1\n".encode())
    assert report(saved("v", b"izmir 1.0 0\na 1.0 1\n"), "--pairs", pairs)["pairs"][0]["seen"] == 1


def test_a_first_pair_is_no_heading_for_having_fewer_numbers():
    pairs = saved("p", b"man king 9\n7 seven 9.5\nman woman 1\n")
    assert report(saved("v", VECTORS), "--pairs", pairs)["pairs"][0]["total"] == 3
