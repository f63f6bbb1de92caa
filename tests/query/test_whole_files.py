"""The commands that work on every row: --all, --in, --next, align, compare, classes and words."""

import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from support import (
    binary_file,
    flags,
    parse_binary,
    refusal,
    run,
    saved,
    topic_text,
    train,
    unit,
)

from word2vec_cli.query import search
from word2vec_cli.vectors.read import open_vectors

CHANCE = np.random.default_rng(1)
WORDS = [b"w%d" % n for n in range(1500)]
MATRIX = CHANCE.normal(size=(len(WORDS), 210)).astype(np.float32)  # three batches of queries
COSINES = unit(MATRIX) @ unit(MATRIX).T - 9 * np.eye(len(WORDS))


@pytest.fixture
def vectors():
    return saved(
        "v.bin", binary_file([b"</s>", b"zero", *WORDS], [MATRIX[0], 0 * MATRIX[0], *MATRIX])
    )


def rows(*arguments, **options):
    return [line.split(b"\t") for line in run(*arguments, **options).stdout.splitlines()]


def expected_table(cosines, words, top, least=-1):
    best = np.argsort(-cosines)[:, :top]
    return [
        [words[a], words[b]] for a, near in enumerate(best) for b in near if cosines[a, b] >= least
    ]


def test_all(vectors, isa):
    found = rows("distance", vectors, "--all", "--top", 5)
    assert [row[:2] for row in found] == expected_table(COSINES, WORDS, 5)
    assert np.allclose(
        [float(row[2]) for row in found], -np.sort(-COSINES)[:, :5].ravel(), atol=2e-6
    )


def test_all_when_memory_is_short(vectors, monkeypatch):
    monkeypatch.setattr(search, "usable_memory", lambda: 0)
    with pytest.warns(match="never ranked"):
        found = [
            *search.Searcher(open_vectors(vectors)).all_nearest(3),
            *search.Searcher(open_vectors(vectors)).nearest(
                [search.Query([(MATRIX[0].data, 1)])], 1
            ),
        ]
    assert [[row - 2 for row, _ in each] for _, each in found[:-1]] == np.argsort(-COSINES)[
        :, :3
    ].tolist()


def test_min_score_and_among(vectors):
    found = rows("distance", vectors, "--all", "--min-score", 0.2)
    assert [row[:2] for row in found] == expected_table(COSINES, WORDS, 40, 0.2)
    assert rows("distance", vectors, "w0", "--min-score", 0.2) == [
        row for row in found if row[0] == b"w0"
    ]
    found = rows("distance", vectors, "--all", "--among", saved("some", b"\n".join(WORDS[3::-1])))
    assert [row[:2] for row in found] == expected_table(COSINES[:4, :4], WORDS, 3)
    answers = run("distance", vectors, "--all", "--min-score", 1, "--format", "json").stdout
    assert [json.loads(line)["results"] for line in answers.splitlines()] == [[]] * len(WORDS)


def test_in_leaves_no_row_out(vectors):
    other = saved("other", binary_file([b"w0", b"</s>", b"x"], MATRIX[[0, 0, 1]]))
    assert [row[1] for row in rows("distance", vectors, "w0", "--in", other)] == [
        b"w0",
        b"</s>",
        b"x",
    ]
    assert rows("distance", other, "--all", "--in", vectors, "--top", 1)[1] == [
        b"x",
        b"w1",
        b"1.000000",
    ]
    assert "size 2" in refusal(
        "distance", vectors, "w0", "--in", saved("b", binary_file([b"a"], [[1, 2]]))
    )


def test_skip_unknown(vectors):
    result = run("distance", vectors, "--skip-unknown", "--top", 1, stdin=b"w0 nope\n")
    assert result.stdout.split(b"\t")[1] == WORDS[COSINES[0].argmax()] and "'nope'" in result.errors
    assert not run("distance", vectors, "--skip-unknown", "nope", status=1).stdout


def test_next(vectors):
    nearest = np.argsort(-COSINES)[:, :3]
    lines = [[n, n, nearest[n, n % 3], CHANCE.integers(20), 9999] for n in range(500)]
    asked = [(a, b) for line in lines for a, b in pairwise(line) if a != b]
    text = "".join(" ".join(f"w{n}" for n in line) + "\n" for line in lines).encode()
    report = json.loads(
        run("accuracy", vectors, "--next", "-", "--top", 3, "--format", "json", stdin=text).stdout
    )
    assert report["asked"] == len(asked)
    assert report["hit_rate"] == np.mean([b in nearest[a] for a, b in asked])
    assert report["baseline"] == np.mean([b < 2 for _, b in asked])  # `zero` is the third


def test_hold_out_trains_without_the_ends_and_asks_for_them():
    lines = [
        line.split()
        for line in (topic_text(100, 10, 20_000, line=5) + b"t0w0 t0w1 short\n").splitlines()
    ]
    kept = b"".join(b" ".join(line[:-2] if len(line) > 3 else line) + b"\n" for line in lines)
    asked = saved("asked", b"".join(b" ".join(line[-3:]) + b"\n" for line in lines[:-1]))
    corpus = saved("c", b"\n".join(map(b" ".join, lines)))
    result = run(
        "-train",
        corpus,
        *flags(hold_out=2, output="v", binary=1, size=16, iter=9, threads=1, debug=0),
    )
    assert Path("v").read_bytes() == train(saved("kept", kept), iter=9)
    report = dict(rows("accuracy", "v", "--next", asked))
    assert float(re.search(r"hit rate (\S+)", result.errors)[1]) == pytest.approx(
        float(report[b"hit_rate"]), abs=1e-4
    )
    assert float(report[b"hit_rate"]) > 0.8
    assert "takes nothing" in refusal("-train", corpus, "-hold-out", 4)


@pytest.mark.parametrize("dictionary", [False, True])
def test_align_is_procrustes(vectors, dictionary):
    target = (MATRIX + 0.3 * CHANCE.normal(size=MATRIX.shape)) @ ortho_group.rvs(
        210, random_state=1
    )
    names = [b"x" * dictionary + word for word in WORDS]
    saved("target", binary_file(names[:99:-1], target[:99:-1]))
    pairs = [
        "--pairs",
        saved(
            "pairs", b"".join(map(b'"%b"\t"%b"\tnote\r\n'.__mod__, zip(WORDS, names, strict=True)))
        ),
    ]
    fit = json.loads(
        run("align", vectors, "target", "out", *pairs * dictionary, "--format", "json").stdout
    )
    rotation, _ = orthogonal_procrustes(unit(MATRIX[100:]), unit(target[100:]))
    assert np.allclose(
        list(parse_binary(Path("out").read_bytes()).values())[2:], MATRIX @ rotation, atol=1e-4
    )
    assert (fit["pairs"], fit["held_out"], fit["precision"]) == (1400, 140, 1)


def test_the_fit_is_on_pairs_that_were_held_out(vectors):
    unrelated = saved("target", binary_file(WORDS, CHANCE.normal(size=MATRIX.shape)))
    assert abs(float(dict(rows("align", vectors, unrelated, "out"))[b"cosine"])) < 0.05
    assert "no word" in refusal(
        "align", vectors, saved("x", binary_file([b"x"], MATRIX[:1])), "out"
    )


def test_compare_gives_cosines_and_kept_neighbours(vectors):
    other = MATRIX + 0.3 * CHANCE.normal(size=MATRIX.shape)
    saved("other", binary_file(WORDS[::-1], other[::-1]))
    rotation, _ = orthogonal_procrustes(unit(MATRIX), unit(other))
    cosines = (unit(MATRIX) @ rotation * unit(other)).sum(axis=1)
    near = [
        np.argsort(-each)[:, :10]
        for each in (COSINES, unit(other) @ unit(other).T - 9 * np.eye(1500))
    ]
    found = {
        word: list(map(float, figures)) for word, *figures in rows("compare", vectors, "other")
    }
    kept = [len({*a} & {*b}) / 10 for a, b in zip(*near, strict=True)]
    assert np.allclose([found[word] for word in WORDS], np.c_[cosines, kept], atol=1e-5)
    [one] = rows("compare", vectors, "other", "w7", "nope", status=1)
    assert list(map(float, one[1:3])) == found[b"w7"]
    assert one[3:] == [b" ".join(WORDS[n] for n in side[7]) for side in near]
    assert b"in B: " in run("compare", vectors, "other", "w7", "--format", "table").stdout


def test_planted_changes_stand_out_from_rare_words_noise():
    """Frequent words take on a second sense, and move less than rare ones do by chance."""
    before, after = (topic_text(6000, 20, 250_000, seed=seed) for seed in (1, 2))
    for topic in range(3):
        after = after.replace(b"t%dw9 " % (topic + 10), b"t%dw3 " % topic)
    for name, text in (("a", before), ("b", after)):
        saved(name, train(saved("c", text), size=50, iter=5, min_count=1, center=1))
    found = rows("compare", "a", "b")
    planted = {b"t0w3", b"t1w3", b"t2w3"}
    assert planted < {row[0] for row in found[:10]}
    assert not planted & {row[0] for row in sorted(found, key=lambda row: float(row[1]))[:10]}


def test_classes_words_and_normalize():
    saved("v", train())
    assert run("classes", "v", 9).stdout == train(classes=9)
    vectors = parse_binary(Path("v").read_bytes())
    assert run("words", "v").stdout.splitlines() == list(vectors)
    run("convert", "v", "v.txt.gz")
    assert rows("info", "v.txt.gz")[0] == [b"format", b"text"]
    units = parse_binary(run("convert", "v", "-", "--normalize").stdout)
    assert np.allclose(list(units.values()), unit(list(vectors.values())), atol=1e-6)


def test_words_stay_text_in_json():
    odd = saved("v", binary_file([b"007", b"caf\xe9", b"\x1b[2J", b"nan"], np.eye(4) + 1))
    for command in (["words", odd], ["classes", odd, 2], ["compare", odd, odd]):
        lines = run(*command, "--format", "json").stdout.splitlines()
        assert {json.loads(line)["word"] for line in lines} == {"007", "caf\\xe9", "\x1b[2J", "nan"}
        assert b"\x1b" not in run(*command, "--format", "table").stdout
