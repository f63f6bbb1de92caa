"""-init: what was learned is kept, and new words find their places."""

import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from planted import baskets, group_score
from support import (
    WORD2VEC,
    binary_file,
    flags,
    parse_binary,
    refusal,
    run,
    saved,
    topic_score,
    topic_text,
    train,
    unit,
    wait_for,
)

from word2vec_cli.training.model.checkpoint import load_checkpoint


@pytest.fixture
def old_vectors():
    """Topics 0 to 5 are old. The new text has 3 to 5 again, and new words in them."""
    old = topic_text(120, 6, 60_000)
    lines = topic_text(180, 6, 60_000, seed=1).splitlines(keepends=True)
    saved("new.txt", b"".join(line for line in lines if line[:2] >= b"t3"))
    return parse_binary(
        Path(
            saved("old.bin", train(saved("old.txt", old), checkpoint="state", iter=5))
        ).read_bytes()
    )


@pytest.mark.parametrize("source", ["old.bin", "state"])
@pytest.mark.parametrize("mode", [{}, {"cbow": 0, "hs": 1}, {"softmax": 1}], ids=str)
def test_init_adds_new_words_and_keeps_the_old_ones(old_vectors, source, mode):
    new = parse_binary(train("new.txt", init=source, **mode))
    assert list(new)[: len(old_vectors)] == list(old_vectors) and len(new) == len(old_vectors) + 30
    assert np.array_equal(new[b"t0w0"], old_vectors[b"t0w0"])
    assert not np.array_equal(new[b"t3w0"], old_vectors[b"t3w0"])
    assert min(unit(new[word]) @ unit(vector) for word, vector in old_vectors.items()) > 0.7
    assert topic_score(new) == 1


@pytest.mark.parametrize("deterministic", [0, 1])
def test_freeze_keeps_old_vectors_bit_for_bit(old_vectors, deterministic):
    settings = {"threads": 2, "iter": 5, "deterministic": deterministic}
    new = parse_binary(train("new.txt", init="old.bin", freeze=1, **settings))
    assert all(np.array_equal(new[word], vector) for word, vector in old_vectors.items())
    assert topic_score(new) == 1


def test_init_sets_the_size(old_vectors):
    assert run("-train", "new.txt", "-init", "old.bin", "-output", "-").stdout.startswith(
        b"151 16\n"
    )
    assert "whose size is 16" in refusal(
        "-train", "new.txt", *flags(init="state", size=9, output="v")
    )


def test_adding_resume_to_the_same_command_always_works(old_vectors):
    command = "-train", "new.txt", *flags(preset="fast", init="old.bin", checkpoint="next")
    run(*command)
    run(*command, "-resume", "next")
    assert "-preset best conflicts" in refusal(
        "-train", "new.txt", *flags(resume="next", preset="best")
    )


def continued(corpus, **settings):
    """With the number of epochs and the size left to the command."""
    return parse_binary(
        run("-train", corpus, *flags(output="-", binary=1, threads=1, **settings)).stdout
    )


@pytest.mark.parametrize(
    "preset", [{}, {"preset": "fast"}, {"preset": "best"}, {"preset": "items"}], ids=str
)
@pytest.mark.parametrize("scale", ["checkpoint", 1, 1e-4, 300, "unit"])
def test_a_little_new_text_keeps_old_scores_and_places_new_words(preset, scale):
    corpus = saved("old.txt", baskets(6000, 20, 20))
    old = continued(corpus, size=24, checkpoint="state", iter=10, **preset)
    source = "state"
    if scale != "checkpoint":
        matrix = np.array(list(old.values()))
        source = saved(
            "old.bin", binary_file(old, unit(matrix) if scale == "unit" else matrix * scale)
        )
        old = parse_binary(Path(source).read_bytes())
    new = continued(saved("new.txt", baskets(500, 5, 24, seed=2)), init=source, **preset)
    added = new.keys() - old.keys()
    assert len(added) >= 5 and group_score(new, added) > 0.9
    assert group_score(new, old) > group_score(old) - 0.01
    assert np.array_equal(new[b"g9_0"], old[b"g9_0"])
    assert not np.array_equal(new[b"g0_0"], old[b"g0_0"])
    lengths = [np.linalg.norm([new[w] for w in words], axis=1).mean() for words in (added, old)]
    assert 0.1 < lengths[0] / lengths[1] < 4


def test_much_new_text_does_change_a_meaning():
    saved("old.bin", train(saved("old.txt", topic_text(120, 6, 20_000)), iter=20))
    moved = topic_text(120, 6, 600_000).replace(b"t0w1 ", b"").replace(b"t1w1 ", b"t0w1 ")
    new = continued(saved("new.txt", moved), init="old.bin")
    to_new, to_old = unit([new[b"t1w0"], new[b"t0w0"]]) @ unit(new[b"t0w1"])
    assert to_new > to_old


@pytest.mark.parametrize("source", ["old.bin", "state"])
@pytest.mark.parametrize(
    "first", [{}, {"vectors": "sum", "center": 1}, {"vectors": "output"}], ids=str
)
@pytest.mark.parametrize(
    "then",
    [{"center": 1}, {"vectors": "output"}, {"decay": 0.5}, {"cbow": 0}, {"hs": 1}, {"freeze": 1}],
    ids=str,
)
def test_words_that_the_new_text_lacks_come_out_as_they_went_in(source, first, then):
    written = train(saved("old.txt", topic_text(60, 6, 6000)), checkpoint="state", **first)
    saved("old.bin", written)
    old, corpus = parse_binary(written), saved("new.txt", topic_text(36, 3, 3000))
    new = parse_binary(train(corpus, init=source, checkpoint="next", **then))
    again = parse_binary(train(corpus, init="next"))
    for word in old:
        kept = word[:2] not in (b"t0", b"t1", b"t2")
        assert np.array_equal(new[word], old[word]) == (kept or "freeze" in then), word
        assert np.array_equal(again[word], old[word]) == kept, word


def test_a_view_that_cannot_apply_is_named(old_vectors):
    said = run("-train", "new.txt", *flags(init="old.bin", output="v", center=1, iter=1)).errors
    assert "warning: -center 1 does not apply" in said


def test_a_checkpoint_hands_on_its_model_but_not_its_schedule():
    model = {"tokenize": 1, "cbow": 0, "negative": 3, "window": 2, "vectors": "sum", "center": 1}
    own = {"alpha": 0.01, "decay": 0.25, "max_vocab": 30, "iter": 2, "threads": 7}
    train(saved("old.txt", topic_text(40, 2, 2000)), checkpoint="state", **model | own)
    corpus = saved("new.txt", topic_text(60, 2, 2000).upper())
    run("-train", corpus, *flags(init="state", checkpoint="next"))
    state = load_checkpoint("next")
    assert all(getattr(state.settings, name) == value for name, value in model.items())
    assert not any(getattr(state.settings, name) == value for name, value in own.items())
    assert state.settings.size == 16 and len(state.words) == 61


def test_the_flags_that_choose_words_are_obeyed(old_vectors):
    capped = list(parse_binary(train("new.txt", init="old.bin", max_vocab=125)))
    assert capped[:121] == list(old_vectors) and len(capped) == 126
    listed = [b"t3w25", b"t4w0", b"t0w0", b"t3w0"]
    words = saved("list", b"\n".join(listed))
    new = parse_binary(train("new.txt", init="old.bin", read_vocab=words, freeze=1, sample=0))
    assert list(new) == [b"</s>", *listed] and np.abs(new[b"t3w25"]).max() > 0.01
    assert all(np.array_equal(new[word], old_vectors[word]) for word in listed[1:])


def test_a_continued_run_stopped_within_an_epoch_resumes_to_the_same_bytes():
    train(
        saved("old.txt", topic_text(400, 10, 20_000)),
        size=600,
        negative=100,
        checkpoint="old",
        center=1,
    )
    corpus = saved("c.txt", topic_text(500, 10, 200_000))
    settings = flags(
        init="old", iter=1, threads=1, binary=1, output="v", window=300, negative=100, log="log"
    )
    run("-train", corpus, *settings)
    unbroken = Path("v").read_bytes()
    Path("log").unlink()
    with subprocess.Popen([WORD2VEC, "-train", corpus, *settings, "-checkpoint", "state"]) as job:
        wait_for(Path("log").exists)
        time.sleep(0.1)
        job.send_signal(signal.SIGINT)
    assert load_checkpoint("state").history.anchors.size
    run("-train", corpus, *settings, "-resume", "state")
    assert Path("v").read_bytes() == unbroken


def test_only_a_missing_output_matrix_is_warmed_up(old_vectors):
    for source, more, warms in (
        ("old.bin", {}, True),
        ("state", {}, False),
        ("state", {"hs": 1}, True),
    ):
        said = run("-train", "new.txt", *flags(init=source, output="v", iter=1, **more)).errors
        assert ("Warm-up" in said) == warms


def test_a_checkpoint_adds_up_the_counts_of_every_text(old_vectors):
    train("new.txt", init="state", checkpoint="next")
    state, text = (
        load_checkpoint("next"),
        Path("old.txt").read_bytes() + Path("new.txt").read_bytes(),
    )
    counts = Counter(text.split())
    assert state.history.all_counts[1:].tolist() == [counts[word] for word in list(state.words)[1:]]


def test_an_old_word_moves_only_by_the_share_of_its_new_occurrences():
    old = parse_binary(train(saved("old.txt", topic_text(120, 6, 200_000)), checkpoint="state"))
    misleading = b"t0w0 t1w0 t1w1 t1w2\nt2w0 t2w1 t2w2\n" * 20
    new = continued(saved("new.txt", misleading), init="state", sample=0)
    assert unit(new[b"t0w0"]) @ unit(old[b"t0w0"]) > 0.99


def test_the_scale_of_old_vectors_changes_only_the_scale_of_the_result(old_vectors):
    saved("small.bin", binary_file(old_vectors, np.array(list(old_vectors.values())) / 1024))
    usual, small = (parse_binary(train("new.txt", init=name)) for name in ("old.bin", "small.bin"))
    assert all(np.array_equal(small[word] * 1024, usual[word]) for word in usual)
