"""The default path with more workers than this machine has cores. See many_cores.py."""

import json
import sys
from functools import cache
from pathlib import Path

import many_cores
import numpy as np
import pytest
from in_process import make_data
from support import MODES, flags, parse_binary, run, saved, topic_score, topic_text

from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.steps.sharing import Sharing

TEXT = topic_text(400, 10, 200_000)


@cache
def outcome(schedule, threads, mode, epochs):
    """The number of workers, the last loss, and the share of words that found their topic."""
    settings = flags(output="-", binary=1, size=16, log="log", iter=epochs, **MODES[mode])
    command = many_cores.__file__, schedule, "-train", saved("c.txt", TEXT), *settings
    result = run(*command, "-threads", threads, "-debug", 0, program=sys.executable)
    loss = json.loads(Path("log").read_text().splitlines()[-1])["loss"]
    return int(result.errors.split()[0]), loss, topic_score(parse_binary(result.stdout))


@pytest.mark.parametrize("schedule", many_cores.SCHEDULES)
@pytest.mark.parametrize(
    ("mode", "threads", "epochs"),
    [
        *((mode, 16, 4) for mode in MODES),
        ("cbow", 128, 30),
        ("skip-gram", 32, 30),
        ("cbow", 16, 100),
    ],
)
def test_many_workers_learn_what_one_does(schedule, mode, threads, epochs):
    workers, loss, score = outcome(schedule, threads, mode, epochs)
    assert workers == threads and score > 0.99
    assert loss < 1.03 * outcome("together", 1, mode, epochs)[1]


@pytest.mark.parametrize("workers", [16, 64, 256])
def test_no_shared_row_is_busy_all_the_time(workers):
    data, _ = make_data(topic_text(20_000, 1, 200_000), iter=400)
    schedule = Schedule.of(data, workers)
    inputs, outputs, _ = Sharing.of(data, schedule).hot
    shared = (
        data.touch_rates[inputs + 1 : data.layout.words],
        data.touch_rates[data.layout.words + outputs + 1 :],
    )
    # Moving a row between cores takes about as long as training a token.
    assert schedule.workers == workers and max(map(max, shared)) * workers < 1


@pytest.mark.parametrize("mode", MODES)
def test_many_deterministic_workers_learn_what_one_does(mode):
    settings = flags(output="-", binary=1, size=16, log="log", iter=30, **MODES[mode])
    result = run("-train", saved("c.txt", TEXT), *settings, "-deterministic", 1, "-threads", 16)
    loss = json.loads(Path("log").read_text().splitlines()[-1])["loss"]
    assert topic_score(parse_binary(result.stdout)) == 1
    assert loss < 1.03 * outcome("together", 1, mode, 30)[1]


def test_workers_that_finish_together_do_not_each_add_their_whole_change():
    """Where few words take most of the touches, that sum diverges."""
    corpus = saved("c.txt", topic_text(3000, 1, 400_000, line=50) + TEXT)
    settings = flags(output="-", binary=1, size=32, iter=12, threads=64, sample=0)
    result = run(
        many_cores.__file__, "together", "-train", corpus, *settings, program=sys.executable
    )
    assert "64 workers" in result.errors
    assert np.abs(list(parse_binary(result.stdout).values())).max() < 20
