"""Helpers that run the real executables, and make data whose right answer is known."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PEERS = ROOT / ".peers/bin"
WORD2VEC = str(BIN / "word2vec")
DEMO = ROOT / "data/demo.txt"
QUESTIONS = ROOT / "data/questions.txt"
MODES = {
    "cbow": {},
    "skip-gram": {"cbow": 0},
    "cbow-hs": {"hs": 1, "negative": 0},
    "skip-gram-hs": {"cbow": 0, "hs": 1, "negative": 0},
}
SANITIZED = os.environ.get("WORD2VEC_CHECKED") == "1"

needs_originals = pytest.mark.skipif(
    not (PEERS / "word2vec").exists(), reason="`make peers` builds the original programs"
)
needs_plain_build = pytest.mark.skipif(SANITIZED, reason="sanitizers reserve terabytes")


def run(*arguments, stdin=b"", status=0, program=WORD2VEC, env=None, **options):
    result = subprocess.run(
        [program, *(each if isinstance(each, bytes) else str(each) for each in arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=240,
        **options,
    )
    result.errors = result.stderr.decode()
    assert "Traceback" not in result.errors, result.errors
    assert result.returncode == status, result.errors
    return result


def refusal(*arguments, **options):
    """The one line of a command that must fail as bad input."""
    errors = run(*arguments, status=2, **options).errors.splitlines()
    assert [line for line in errors if line.startswith("word2vec: error: ")] == errors[-1:]
    return errors[-1]


def flags(**values):
    return [
        part
        for name, value in values.items()
        for part in (f"-{name.replace('_', '-')}", str(value))
    ]


def train(corpus=DEMO, stdin=b"", **values):
    """The bytes of the binary vector file, from a small run on one thread."""
    given = {"output": "-", "binary": 1, "threads": 1, "size": 16, "iter": 2} | values
    return run("-train", corpus, *flags(**given), stdin=stdin).stdout


def parse_binary(data):
    header, _, rest = data.partition(b"\n")
    rows, size = map(int, header.split())
    vectors, at = {}, 0
    for _ in range(rows):
        space = rest.index(b" ", at)
        vectors[rest[at:space]] = np.frombuffer(rest, "<f4", size, space + 1)
        at = space + 1 + 4 * size
        at += rest.startswith(b"\n", at)  # gensim writes none
    assert at == len(rest)
    return vectors


def binary_file(words, matrix, ending=b"\n"):
    matrix = np.asarray(matrix, "<f4")
    rows = (word + b" " + row.tobytes() + ending for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(rows)


def text_file(words, matrix, header=True):
    rows = (
        b" ".join([w, *(b"%.9g" % x for x in row)]) + b"\n"
        for w, row in zip(words, matrix, strict=True)
    )
    return (b"%d %d\n" % np.shape(matrix) if header else b"") + b"".join(rows)


def saved(name, data):
    Path(name).write_bytes(data)
    return name


def unit(matrix):
    matrix = np.asarray(matrix, np.float64)
    return matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)


def topic_text(words, topics, tokens, line=20, seed=0):
    """Each line draws from one topic, by Zipf's law. Word `t3w7` belongs to topic 3."""
    chance, each = np.random.default_rng(seed), words // topics
    weights = 1 / np.arange(2, each + 2)
    drawn = chance.choice(each, (tokens // line, line), p=weights / weights.sum())
    lines = zip(chance.integers(topics, size=len(drawn)).tolist(), drawn.tolist(), strict=True)
    return "".join(" ".join(f"t{topic}w{i}" for i in row) + "\n" for topic, row in lines).encode()


def topic_score(vectors):
    """The share of topic words whose nearest one is of their own topic."""
    words = [word for word in vectors if word.startswith(b"t")]
    units = unit([vectors[word] for word in words])
    topics = np.array([word.partition(b"w")[0] for word in words])
    nearest = (units @ units.T - 3 * np.eye(len(words))).argmax(axis=1)
    return np.mean(topics[nearest] == topics)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
