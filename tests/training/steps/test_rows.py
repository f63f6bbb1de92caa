"""Private rows: where a worker finds them, and how its changes to them are merged."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from in_process import make_data
from support import MODES, topic_text

from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.model.weights import Model, aligned_rows
from word2vec_cli.training.steps._rows import damped_changes
from word2vec_cli.training.steps.sharing import Damping
from word2vec_cli.training.trainers.threads import Hogwild, LockStep


def after_a_stretch(data, schedule, end, rate=0.02, copy_all=False):
    data = replace(data, settings=replace(data.settings, deterministic=copy_all))
    model = Model(data.layout)
    model.randomize(1, data.start_length)
    with closing((LockStep if copy_all else Hogwild)(data, model, schedule)) as trainer:
        trainer.train(schedule.epoch([1], (rate, rate), False), 0, end)
    return model


@pytest.mark.parametrize("copy_all", [False, True], ids=["hot rows", "all rows"])
@pytest.mark.parametrize("mode", MODES)
def test_a_lone_turn_on_private_rows_ends_as_one_on_shared_rows_does(
    isa, mode, copy_all, monkeypatch
):
    data, _ = make_data(topic_text(3000, 10, 20_000) + topic_text(30, 3, 20_000), **MODES[mode])
    alone = Schedule(64, data.tokens // 64, turn_chunks=60, workers=1)
    shared = after_a_stretch(data, alone, 60)
    # With no damping, a merge takes the whole change.
    monkeypatch.setattr(Damping, "of", lambda data, apart: Damping(0, 0, 0, 1))
    private = after_a_stretch(data, replace(alone, workers=2), 60, copy_all=copy_all)
    assert private.touches.any() and not shared.touches.any()
    np.testing.assert_allclose(private.weights, shared.weights, atol=1e-6)


def test_a_sample_of_paths_counts_the_touches_of_hot_nodes_fairly():
    # Pairs, in chunks of whole lines: a regular sample would see one column only.
    text = b"".join(b"user%d item%d\n" % (i % 16, i % 7) for i in range(20_000))
    data, _ = make_data(text, sample=0, **MODES["skip-gram-hs"])
    schedule = Schedule(96, data.tokens // 96, turn_chunks=300, workers=2)
    sampled, exact = (
        after_a_stretch(data, schedule, 600, copy_all=copy_all).touches
        for copy_all in (False, True)
    )
    nodes = slice(data.layout.first_rows[2], data.layout.first_rows[2] + 10)
    assert exact[nodes].min() > 1000
    np.testing.assert_allclose(sampled[nodes], exact[nodes], rtol=0.15)


def test_late_turns_are_longer_and_early_ones_are_not():
    data, _ = make_data(topic_text(200, 10, 200_000), size=8, deterministic=True, threads=2)
    schedule = replace(Schedule.of(data, 2), turn_chunks=32)
    short = replace(schedule, late_turns=1)
    long = replace(short, turn_chunks=schedule.turn_chunks * schedule.late_turns)

    def weights(schedule, rate):
        return after_a_stretch(data, schedule, 500, rate, copy_all=True).weights.tobytes()

    assert weights(schedule, 0.045) == weights(short, 0.045) != weights(long, 0.045)
    assert weights(schedule, 0.03) == weights(long, 0.03)


def test_changes_are_weighted_as_the_formula_says():
    random, count, rate = np.random.default_rng(0), 500, 0.04
    weights, agreed, changes = (aligned_rows(count, 16) for _ in range(3))
    weights[:], agreed[:] = random.normal(size=(2, count, 16))
    own, others = (10 ** random.uniform(0, 5, (2, count))).astype(np.uint32)
    damping = Damping(input_pull=0.5, output_pull=0.01, first_output=200, overshoot=1)
    rows = random.permutation(count)
    damped_changes(weights, agreed, rows, own, own + others, damping, rate, changes)

    def f(x):
        return -np.expm1(-x) / x

    pull = np.where(rows < 200, 0.5, 0.01) * np.sqrt(rate)
    expected = (f(pull * (own + others)) / f(pull * own))[:, None] * (weights - agreed)[rows]
    np.testing.assert_allclose(changes, expected, rtol=0.006)
