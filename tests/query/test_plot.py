import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from support import binary_file, refusal, run, saved, train

from word2vec_cli.query.plot import project


def labels(path):
    return {each.text for each in ElementTree.parse(path).findall(".//{*}text")}


def test_words_neighbours_and_pairs_are_labelled(demo_vectors):
    run("plot", demo_vectors, "france", "--top", 2, "--pair", "man", "woman", "--output", "p.svg")
    nearest = run("distance", demo_vectors, "france", "--top", 2).stdout.decode().split()[1::3]
    assert labels("p.svg") == {"france", "man", "woman", *nearest}
    run("plot", demo_vectors, "france", "--output", "p.png")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_words_stay_text():
    words = [b"$x^{$", b"<b>&", b"\\frac", b"\x1b[31m\xff"]
    run("plot", saved("v", binary_file(words, np.eye(4))), words[0], "--output", "p.svg")
    assert labels("p.svg") == {"$x^{$", "<b>&", "\\frac", "\\x1b[31m\\xff"}


def test_an_analogy_is_drawn_as_parallel_arrows():
    starts, offset = np.random.default_rng(0).normal(size=(3, 9)), np.arange(9.0)
    points = project(np.concatenate([starts, starts + offset]), [(0, 3), (1, 4), (2, 5)])
    np.testing.assert_allclose(
        points[3:] - points[:3], [[np.linalg.norm(offset), 0]] * 3, atol=1e-9
    )


def test_the_loss_curve():
    train(log="log")
    run("plot", "--log", "log", "--output", "p.svg")
    assert {"epoch", "1", "2"} <= labels("p.svg")
    assert "line 1" in refusal("plot", "--log", saved("bad", b"[]"), "--output", "p.svg")


def test_nothing_is_drawn_from_bad_input(demo_vectors):
    assert "'france'" in run("plot", demo_vectors, "France", "--output", "p.png", status=1).errors
    assert ".svg" in refusal("plot", demo_vectors, "france", "--output", "p.doc")
    code = "import sys; sys.modules['matplotlib'] = None; import word2vec_cli.__main__"
    command = "-c", code, "plot", demo_vectors, "france", "--output", "p.png"
    assert "pip install" in refusal(*command, program=sys.executable) and not os.listdir()
