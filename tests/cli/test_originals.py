"""Against the original C programs."""

import re
from pathlib import Path

import pytest
from gensim.test.utils import datapath
from support import BIN, DEMO, PEERS, QUESTIONS, needs_originals, run, saved, train

pytestmark = needs_originals
SCORE = rb"-?\d\.\d{6}"


@pytest.mark.parametrize("corpus", [DEMO, datapath("lee_background.cor")])
def test_the_vocabulary_is_the_same_byte_for_byte(corpus):
    clean = saved("c.txt", Path(corpus).read_bytes().rstrip() + b"\n")
    run("-train", clean, "-save-vocab", "theirs", program=PEERS / "word2vec")
    assert run("-train", clean, "-save-vocab", "-").stdout == Path("theirs").read_bytes()


@pytest.mark.parametrize("limit", [30, 1000])
@pytest.mark.parametrize(
    ("script", "typed"),
    [
        ("distance", "{0}\nnope\n{1} {2}\n{0} nope {1}\n\n</s>\nEXIT\n{0}\n"),
        (
            "word-analogy",
            "{0} {1} {2}\n{0} {1}\n{0} nope {1}\n{0} {1} {2} {3}\n</s> {0} {1}\nEXIT\n",
        ),
    ],
)
def test_classic_output_differs_only_in_last_digits(demo_vectors, script, typed, limit):
    run("convert", demo_vectors, "v", "--to", "binary", "--limit", limit)
    words = [
        line.split()[0]
        for line in run("convert", "v", "-", "--to", "glove").stdout.decode().splitlines()
    ]
    lines = typed.format(*words[1::7]).encode()
    ours = run("v", stdin=lines, program=BIN / script).stdout
    theirs = run("v", stdin=lines, program=PEERS / f"word2vec-{script}").stdout
    assert re.sub(SCORE, b"", ours) == re.sub(SCORE, b"", theirs)
    scores = [list(map(float, re.findall(SCORE, each))) for each in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1], abs=2e-6)
    assert run("v", stdin=lines.partition(b"EXIT")[0], program=BIN / script).stdout == ours


@pytest.mark.parametrize("threshold", [0, 190])
def test_compute_accuracy_prints_the_same(threshold):
    # The original takes the first five sections to be the semantic ones.
    sections = b"".join(b": empty%d\nno such words here\n" % i for i in range(3))
    asked, weak = sections + QUESTIONS.read_bytes(), saved("v", train(size=8, iter=1))
    ours = run(weak, threshold, stdin=asked, program=BIN / "compute-accuracy").stdout
    theirs = run(weak, threshold, stdin=asked, program=PEERS / "word2vec-compute-accuracy").stdout
    assert ours.replace(b"-nan", b"nan") == theirs.replace(b"-nan", b"nan")
