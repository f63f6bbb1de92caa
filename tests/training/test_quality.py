"""Small planted versions of the quality suite. Floors are the original's scores, less noise."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from planted import baskets, group_score
from support import DEMO, MODES, flags, parse_binary, run, saved, topic_text, train, unit

from word2vec_cli.training.model.checkpoint import load_checkpoint

SKIP_GRAM = {"cbow": 0}


def score(text, **settings):
    given = {"output": "-", "binary": 1, "threads": 1} | settings
    return group_score(parse_binary(run("-train", saved("c.txt", text), *flags(**given)).stdout))


@pytest.mark.parametrize(
    ("shape", "settings", "floor"),
    [
        ({"lines": 20_000}, {"size": 8}, 0.94),
        ({"lines": 20_000}, {"size": 32, "min_count": 1}, 0.94),
        ({"lines": 300, "groups": 5, "items": 20}, {}, 0.94),
        ({"lines": 300, "groups": 5, "items": 20}, SKIP_GRAM, 0.77),
        ({"lines": 5000, "repeats": 20}, {}, 0.85),
        ({"lines": 5000, "repeats": 20}, SKIP_GRAM | {"alpha": 0.1}, 0.97),
        ({"lines": 5000, "repeats": 20, "shuffles": 1}, SKIP_GRAM | {"alpha": 0.2}, 0.95),
        ({"lines": 5000}, MODES["skip-gram-hs"] | {"alpha": 0.25, "size": 32}, 0.95),
    ],
    ids=str,
)
def test_at_the_originals_flags_baskets_are_learned_as_well(shape, settings, floor):
    assert score(baskets(**shape), iter=5, **settings) >= floor


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("lines", "lengths"), [(1500, (50, 300)), (12, (100_000, 100_000))])
def test_whole_lines_of_any_length_are_learned(mode, lines, lengths):
    text = baskets(lines, 4, 100, lengths=lengths)
    assert score(text, window=0, size=32, iter=3, **MODES[mode]) > 0.97


@pytest.mark.parametrize("preset", ["fast", "best", "items"])
@pytest.mark.parametrize("lines", [100, 3000])
def test_no_preset_collapses_on_little_text(preset, lines):
    text = baskets(lines, 5, 20)
    vectors = parse_binary(
        run("-train", "-", *flags(output="-", binary=1, preset=preset), stdin=text).stdout
    )
    units = unit(list(vectors.values()))
    assert group_score(vectors) > 0.9 and np.mean(units @ units.T) < 0.5


def test_less_text_gets_more_epochs_which_are_said_and_stored():
    epochs = []
    for tokens in (20_000, 200_000):
        corpus = saved("c.txt", topic_text(200, 10, tokens))
        said = run("-train", corpus, *flags(checkpoint=tokens, size=8)).errors.splitlines()
        epochs.append(load_checkpoint(str(tokens)).settings.iter)
        assert f"{epochs[-1]} epochs" in said[0] and said[-1].startswith(f"Epoch {epochs[-1]}/")
    assert epochs[0] > 2 * epochs[1] > 10
    assert "Epoch 5/5" in run("-train", corpus, *flags(output="v", size=8, iter=5)).errors


@pytest.mark.parametrize("preset", ["fast", "best", "items"])
def test_the_printed_settings_repeat_a_preset(preset):
    common = "-train", saved("c.txt", baskets(300, 5, 20)), *flags(output="-", threads=1)
    first = run(*common, "-preset", preset)
    plain = shlex.split(re.search("^Settings: (.*)", first.errors, re.MULTILINE)[1])
    assert "-preset" not in plain and run(*common, *plain).stdout == first.stdout


def test_too_little_text_gets_a_warning_and_its_vectors():
    result = run("-train", "-", *flags(output="v", min_count=1), stdin=b"a b c\nb c d\n")
    assert "too little" in result.errors and Path("v").read_bytes().startswith(b"5 100\n")
    assert "warning" not in run("-train", DEMO, *flags(output="v", iter=1)).errors


@pytest.mark.parametrize(
    "view", [{}, {"vectors": "sum", "center": 1}, {"vectors": "output"}], ids=str
)
def test_words_that_were_never_trained_get_no_random_vector(view):
    corpus = saved("c.txt", topic_text(20, 2, 2000) + b"alone\n" * 50)
    listed = saved("list", b"unseen\n" + run("-train", corpus, "-save-vocab", "-").stdout)
    vectors = parse_binary(train(corpus, read_vocab=listed, **view))
    assert not vectors[b"unseen"].any()
    assert set(vectors[b"alone"]) == {np.float32(1e-6)}
    assert "'unseen'" in run("-train", corpus, *flags(output="v", read_vocab=listed)).errors


def test_a_dense_log_is_not_trained_until_cbow_knows_it_by_heart():
    said = run("-train", saved("c.txt", baskets(60_000, 20, 20)), *flags(output="v", size=8)).errors
    assert said.splitlines()[-1].startswith("Epoch 5/5")
