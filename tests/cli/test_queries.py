import json
import subprocess
import sys

import pytest
from gensim.models import KeyedVectors
from support import WORD2VEC, refusal, run, saved

SMALL = b"""</s> 1 1 1
united 1 0 0
states 0 1 0
united_states 1 1 0
spider-man 0 0 1
-lrb- 0 1 1
- 1 0 1
zero 0 0 0
\x1b[31m\xff 3 1 1
"""


def rows(result):
    return [line.split(b"\t") for line in result.stdout.splitlines()]


@pytest.fixture
def small():
    return saved("small", SMALL)


@pytest.mark.parametrize(
    ("arguments", "positive", "negative"),
    [
        (["distance", "france"], ["france"], []),
        (["distance", "france", "spain"], ["france", "spain"], []),
        (["distance", "king - man"], ["king"], ["man"]),
        (["analogy", "man", "king", "woman"], ["king", "woman"], ["man"]),
        (["analogy", "king", "-", "man", "+", "woman"], ["king", "woman"], ["man"]),
        (["analogy", "king - man + woman + cat"], ["king", "woman", "cat"], ["man"]),
        (["analogy", "--positive", "king", "--negative", "man"], ["king"], ["man"]),
        (["analogy", "man", "king", "woman", "--method", "mul"], ["king", "woman"], ["man"]),
    ],
    ids=str,
)
def test_answers_match_gensim(demo_vectors, arguments, positive, negative):
    model = KeyedVectors.load_word2vec_format(demo_vectors, binary=True)
    ask = model.most_similar_cosmul if "mul" in arguments else model.most_similar
    expected = [match for match in ask(positive, negative, topn=41) if match[0] != "</s>"][:40]
    found = {
        word.decode(): float(score)
        for _, word, score in rows(run(arguments[0], demo_vectors, *arguments[1:]))
    }
    assert found == pytest.approx(dict(expected), abs=5e-3 if "mul" in arguments else 2e-6)
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_only_a_lone_sign_between_terms_is_an_operator(small):
    def query(*arguments):
        return json.loads(run("distance", small, "--format", "json", *arguments).stdout)

    def left_out(*arguments):
        return {"united", "states", "spider-man", "-lrb-", "-"} - {
            each["word"] for each in query(*arguments)["results"]
        }

    assert left_out("spider-man") == {"spider-man"}
    assert left_out("-") == {"-"}
    assert left_out("united", "-", "states") == {"united", "states"}
    assert left_out("--", "united", "-", "states") == {"united", "-", "states"}
    assert left_out("--", "-lrb-") == left_out("--positive", "-lrb-") == {"-lrb-"}
    assert "--positive" in refusal("distance", small, "-lrb-")
    assert "did you mean --top?" in refusal("distance", small, "united", "--topn", 3)


def test_each_among_limit_and_the_hidden_line_end(small):
    assert [
        row[:2]
        for row in rows(run("distance", small, "--each", "--top", 1, "states", "spider-man"))
    ] == [
        [b"states", b"united_states"],
        [b"spider-man", b"-lrb-"],
    ]
    assert [row[1] for row in rows(run("distance", small, "united", "--limit", 3))] == [b"states"]
    assert run("words", small, "--limit", 10**30).stdout == run("words", small).stdout
    among = run("distance", small, "united", "--among", "-", stdin=b"states\n-\n")
    assert [row[1] for row in rows(among)] == [b"-", b"states"]
    assert "'united_states'" in run("distance", small, "united states").errors


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("United", "united"),
        ("untied", "united"),
        ("stats", "states"),
        ("United States", "united_states"),
    ],
)
def test_unknown_words_get_suggestions(small, typed, meant):
    result = run("distance", small, "--positive", typed, status=1)
    assert f"unknown word '{typed}'; did you mean '{meant}'" in result.errors and not result.stdout


def test_a_batch_goes_on_and_json_has_a_line_for_each_line(small):
    lines = b"\xef\xbb\xbfunited\r\nEXIT\r\n\r\nzero\nunited - united\nstates"
    result = run("distance", small, "--format", "json", "--top", 1, stdin=lines, status=1)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [len(answer["results"]) for answer in answers] == [1, 0, 0, 0, 0, 1]
    assert answers[1] == {"query": "EXIT", "results": [], "unknown": ["EXIT"]}
    assert answers[0]["results"] == [{"word": "\x1b[31m\\xff", "score": 0.904534}]
    assert "'zero' is all zeros" in result.errors and "cancel out" in result.errors


def test_a_malformed_line_is_reported_and_the_batch_goes_on(small):
    result = run(
        "analogy", small, "--top", 1, stdin=b"united\nunited states spider-man\n", status=2
    )
    assert len(rows(result)) == 1 and "three words" in result.errors
    assert "claimed twice" in refusal("distance", "-")


@pytest.mark.parametrize(
    ("command", "line"),
    [("distance", b"united"), ("similarity", b"united states"), ("vector", b"united")],
)
def test_it_works_as_a_coprocess(small, command, line):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([WORD2VEC, command, small, "--format", "json"], **pipes) as process:
        for _ in range(3):
            process.stdin.write(line + b"\n")
            assert "united" in json.loads(process.stdout.readline()).values()
        process.stdin.close()
        assert process.wait() == 0


def test_similarity_vector_and_info(small):
    pairs = run("similarity", small, stdin=b"united united_states\nunited nope\n", status=1)
    assert pairs.stdout == b"united\tunited_states\t0.707107\nunited\tnope\t\n"
    as_json = json.loads(run("similarity", small, "united", "states", "--format", "json").stdout)
    assert as_json == {"a": "united", "b": "states", "cosine": 0}
    vectors = run(
        "vector", small, "states", "nope", "--format", "json", status=1
    ).stdout.splitlines()
    assert list(map(json.loads, vectors)) == [
        {"word": "states", "vector": [0, 1, 0]},
        {"word": "nope", "vector": None},
    ]
    assert not run("vector", saved("bad", b"a nan 1\n"), "a", status=1).stdout
    facts = json.loads(run("info", small, "--format", "json").stdout)
    assert (facts["format"], facts["rows"], facts["size"]) == ("glove", 9, 3)


def test_escape_codes_reach_pipes_but_not_people(small):
    assert b"\t\x1b[31m\xff\t" in run("distance", small, "united").stdout
    assert b"  \\x1b[31m\\xff\n" in run("distance", small, "united", "--format", "table").stdout
    assert "\x1b" not in run("distance", small, "\x1b[2J", status=1).errors


def test_the_shell_completes_commands_flags_and_words(small):
    def completed(line):
        env = {
            "_WORD2VEC_COMPLETE": "bash_complete",
            "COMP_WORDS": line,
            "COMP_CWORD": str(len(line.split()) - 1),
        }
        return [each.partition(",")[2] for each in run(env=env).stdout.decode().split()]

    assert completed("word2vec dis") == ["distance"]
    assert completed("word2vec -train c -min") == ["-min-count", "-minn"]
    assert completed(f"word2vec distance {small} unit") == ["united", "united_states"]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["train", "--help"], ["distance", "small", "united"]]
)
def test_help_and_queries_do_not_load_numpy(small, arguments):
    imports = run(
        "-X", "importtime", "-m", "word2vec_cli", *arguments, program=sys.executable
    ).errors
    assert "click" in imports and "numpy" not in imports


@pytest.mark.parametrize(
    ("stored", "asked", "hint"),
    [
        (b"cat_NOUN", "cat", "did you mean 'cat_NOUN'"),
        ("e\u0301leve\u0301".encode(), "élevé", "did you mean 'e\u0301leve\u0301'"),
        ("猫头鹰".encode("gbk"), "猫头鹰", "not UTF-8"),
    ],
)
def test_a_word_stored_in_another_form_is_pointed_out(stored, asked, hint):
    assert hint in run("distance", saved("v", stored + b" 1 2\nb 2 1\n"), asked, status=1).errors


@pytest.mark.parametrize("command", ["distance", "vector", "similarity"])
def test_a_vocabulary_is_not_taken_for_sums(command):
    path = saved("v", b"route 1 2\n66 2 1\ncat 1 1\ndog 0 1\n")
    for listed in (b"cat 66\ndog 50\nroute 7\n", b"</s> 66\n", b"  66 cat\n 50 dog\n 7 route\n"):
        assert "counts" in refusal(command, path, stdin=listed)
    assert run(command, path, stdin=b"route 66\ncat 66\ndog 66\n").stdout
