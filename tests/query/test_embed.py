import json
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from support import binary_file, parse_binary, refusal, run, saved, unit

WORDS = [b"</s>", *(b"w%d" % n for n in range(50)), b"zero"]
MATRIX = np.random.default_rng(1).normal(0.3, 1, (len(WORDS), 7)).astype(np.float32)
MATRIX[-1] = 0
LINES = [np.random.default_rng(n).integers(1, 51, n % 9 + 1) for n in range(30_000)]
TEXT = b"".join(b" ".join(WORDS[row] for row in line) + b"\n" for line in LINES)


@pytest.fixture
def vectors():
    return saved("v.bin", binary_file(WORDS, MATRIX))


def printed(*arguments, **options):
    return np.loadtxt(run("embed", *arguments, **options).stdout.splitlines(), ndmin=2)


def test_mean_of_unit_vectors(vectors, isa):
    expected = [unit(MATRIX[line]).mean(axis=0) for line in LINES]
    assert np.allclose(printed(vectors, stdin=TEXT), expected, atol=1e-6)


def test_sif(vectors):
    shares = 1 / np.arange(1, len(WORDS))
    weights = np.r_[0, 1e-3 / (1e-3 + shares / shares.sum())]
    means = np.array([(weights[line, None] * MATRIX[line]).mean(axis=0) for line in LINES])
    common = np.linalg.svd(means, full_matrices=False)[2][0]
    expected = means - np.outer(means @ common, common)
    assert np.allclose(printed(vectors, "--weight", "sif", stdin=TEXT), expected, atol=1e-5)
    assert printed(vectors, "--weight", "sif", stdin=b"w1\n").all()


def test_never_one_fewer(vectors):
    text = b"w1 nope zero\r\n\r\nnope\rw1 </s>\n \nw2"
    result = run("embed", vectors, "--format", "json", stdin=text)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["id"] for row in rows] == list("123456")
    assert [any(row["vector"]) for row in rows] == [True, False, False, True, False, True]
    assert np.allclose(rows[0]["vector"], unit(MATRIX[2]))
    assert "3 of 7 words" in result.errors and "3 of 6 lines" in result.errors


def test_unknown_words_are_composed_as_fasttext_does():
    model = datapath("crime-and-punishment.bin")
    theirs, line = load_facebook_vectors(model), "раскольников и landlady"
    expected = unit(theirs[line.split()]).mean(axis=0)
    assert np.allclose(printed(model, stdin=line.encode())[0], expected, atol=1e-6)


@pytest.mark.parametrize("to", ["binary", "text", "glove", "npy", "projector"])
def test_output_is_a_vector_file(vectors, to):
    run("embed", vectors, saved("lines", TEXT + TEXT), "--output", "out", "--to", to)
    found = parse_binary(run("convert", "out", "-", "--to", "binary").stdout)
    assert list(found) == [b"%d" % n for n in range(1, 2 * len(LINES) + 1)]
    assert np.allclose(found[b"60000"], unit(MATRIX[LINES[-1]]).mean(axis=0), atol=1e-6)


def test_records_are_searched_by_their_ids(vectors):
    records = [
        {"id": "007", "title": "W1!", "body": "w2\nw3"},
        {"id": "two words", "title": None, "body": "W4"},
        {"id": 1.50, "title": "w5"},
    ]
    saved("r", "\n".join(map(json.dumps, records)).encode())
    fields = ["-field", "title", "--field", "body", "-punctuation", "drop", "--id", "id"]
    run("embed", vectors, "r", *fields, "--output", "docs")
    found = parse_binary(Path("docs").read_bytes())
    assert list(found) == [b"007", b"two_words", b"1.5"]
    assert np.allclose(found[b"007"], unit(MATRIX[2:5]).mean(axis=0), atol=1e-6)
    assert (
        run("distance", vectors, "w4", "--in", "docs", "--top", 1).stdout
        == b"w4\ttwo_words\t1.000000\n"
    )
    asked = "distance", vectors, "W4?", "-punctuation", "drop", "--in", "docs", "--top", 1
    assert b"two_words" in run(*asked).stdout
    assert run("distance", "docs", "two words").stdout.startswith(b"two_words\t")
    assert run("embed", vectors, "r", *fields).stdout.startswith(b"007\t")
    assert "record 2 has no 'title'" in refusal(
        "embed", vectors, "r", "-field", "body", "--id", "title"
    )
    assert "-field" in refusal("embed", vectors, "--id", "id")
    assert "also an input" in refusal("embed", vectors, "r", *fields, "--output", "r")
