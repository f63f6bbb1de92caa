import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from in_process import make_data
from support import (
    DEMO,
    MODES,
    QUESTIONS,
    flags,
    parse_binary,
    run,
    saved,
    topic_score,
    topic_text,
    train,
    unit,
)

every_mode = pytest.mark.parametrize("mode", MODES)


def untrained_loss(corpus, settings):
    return make_data(Path(corpus).read_bytes(), **settings)[0].untrained_loss


@pytest.mark.parametrize(
    "mode",
    [*MODES.values(), {"hs": 1}, {"preset": "fast"}, {"preset": "best", "sample": 0.001}],
    ids=str,
)
def test_the_demo_corpus_teaches_its_analogies(mode):
    run("-train", DEMO, *flags(output="v.txt", threads=2, **mode))
    report = json.loads(
        run("accuracy", "v.txt", "--questions", QUESTIONS, "--format", "json").stdout
    )
    assert report["seen"] == report["total"] and report["accuracy"] > 0.85


@every_mode
@pytest.mark.parametrize(
    ("words", "stress"),
    [
        (4, {"window": 15}),
        (4, {"window": 50, "negative": 25}),
        (20, {"window": 30}),
        (20, {"window": 0}),
        (200, {"window": 50}),
        (200, {"window": 15, "negative": 25}),
        (8, {"sample": 1e-3}),
    ],
    ids=str,
)
def test_tiny_vocabularies_and_wide_windows_still_learn(mode, words, stress):
    corpus = saved("c.txt", topic_text(words, 2, 30_000, line=100))
    settings = {"sample": 0, "size": 32, "threads": 2, "iter": 3} | stress | MODES[mode]
    vectors = parse_binary(train(corpus, log="log", **settings))
    assert json.loads(Path("log").read_text().splitlines()[-1])["loss"] < 0.9 * untrained_loss(
        corpus, settings
    )
    # With four words the original's CBOW, too, tells a word from its topic's other one instead.
    # With whole lines as contexts, gensim's hierarchical CBOW scores 0.65 to 0.7.
    least = 0.7 if (mode, stress) == ("cbow-hs", {"window": 0}) else 0.85
    assert topic_score(vectors) >= least or (words == 4 and mode.startswith("cbow"))
    assert np.abs(list(vectors.values())).max() < 20


@every_mode
def test_a_word_repeated_thousands_of_times_does_no_harm(mode):
    text = topic_text(200, 10, 30_000)
    corpus = saved("c.txt", text + b"again " * 5000 + b"\n" + text)
    vectors = parse_binary(train(corpus, sample=0, window=30, size=32, **MODES[mode]))
    assert topic_score(vectors) > 0.97
    assert np.abs(list(vectors.values())).max() < 20


def test_one_thread_and_one_seed_give_the_same_bytes():
    assert train(seed=7) == train(seed=7) != train(seed=8)


@every_mode
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
@pytest.mark.parametrize("threads", [2, 8])
def test_deterministic_runs_give_the_same_bytes_on_any_number_of_cores(mode, threads):
    corpus = saved("c.txt", topic_text(9000, 10, 200_000))
    command = (
        "-train",
        corpus,
        *flags(output="-", size=8, deterministic=1, min_count=1, **MODES[mode]),
    )
    one_core = partial(os.sched_setaffinity, 0, [min(os.sched_getaffinity(0))])
    expected = run(*command, "-threads", threads, preexec_fn=one_core).stdout
    assert run(*command, "-threads", threads).stdout == expected
    assert run(*command, "-threads", 1).stdout != expected


def test_which_matrix_is_written():
    inputs, outputs, both, centred = (
        np.array(list(parse_binary(train(**choice)).values()))
        for choice in ({}, {"vectors": "output"}, {"vectors": "sum"}, {"center": 1})
    )
    assert np.array_equal(inputs + outputs, both) and not np.allclose(inputs, outputs)
    np.testing.assert_allclose(centred, inputs - inputs[1:].mean(axis=0), atol=1e-5)


def test_classes_follow_the_topics():
    corpus = saved("c.txt", topic_text(60, 3, 60_000))
    lines = [line.split() for line in train(corpus, classes=6, sample=0).splitlines()]
    assert lines[0][0] == b"</s>" and len(lines) == 61
    topics_in_class = {}
    for word, number in lines[1:]:
        topics_in_class.setdefault(int(number), set()).add(word[:2])
    assert set(topics_in_class) <= set(range(6))
    assert all(len(topics) == 1 for topics in topics_in_class.values())


def test_the_log_holds_a_falling_loss_that_threads_do_not_change():
    logs = []
    for threads in (1, 2):
        train(log="log.jsonl", iter=4, threads=threads)
        logs.append([json.loads(line) for line in Path("log.jsonl").read_text().splitlines()])
    assert [list(entry) for entry in logs[0]] == [
        ["epoch", "loss", "alpha", "words_per_second"]
    ] * 4
    assert [entry["epoch"] for entry in logs[0]] == [1, 2, 3, 4]
    assert logs[0][-1]["alpha"] == pytest.approx(0.05e-4)
    one, two = ([entry["loss"] for entry in log] for log in logs)
    assert 6 * np.log(2) > one[0] > one[1] > one[3]
    assert two[-1] == pytest.approx(one[-1], rel=0.06)


def test_decay_shrinks_rows_as_the_formula_says():
    """At a rate too low to learn anything, output rows keep their start values."""
    plain, decayed = (
        parse_binary(train(iter=2, alpha=1e-7, decay=share, vectors="output")) for share in (0, 0.5)
    )
    np.testing.assert_allclose(decayed[b"king"], plain[b"king"] * (1 - 0.5) * (1 - 0.25), rtol=1e-3)


def test_a_flag_beside_a_preset_wins():
    assert train(preset="best", size=12, iter=1).split(b"\n")[0].endswith(b" 12")


def test_whole_line_windows_reach_what_narrow_ones_cannot():
    chance = np.random.default_rng(0)
    lines = (
        f"t{topic}w{chance.integers(5)} " + "x " * 8 + f"cue{topic}\n"
        for topic in chance.integers(6, size=6000)
    )
    corpus = saved("c.txt", "".join(lines).encode())
    narrow, whole = (parse_binary(train(corpus, sample=0, cbow=0, window=w)) for w in (5, 0))
    assert topic_score(narrow) < 0.6 and topic_score(whole) == 1
    assert unit(whole[b"t0w0"]) @ unit(whole[b"t0w1"]) > 0.9
