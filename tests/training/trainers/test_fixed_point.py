"""Training on 16-bit integers, against the oracle's doubles."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from in_process import make_data, recorded_epoch, replay
from support import MODES, parse_binary, saved, topic_text, train, unit

from word2vec_cli.core._kernels import has_fixed_point
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.model import fixed_point
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.steps.sharing import Damping
from word2vec_cli.training.trainers.fixed_point import FixedPointHogwild


@pytest.fixture(autouse=True)
def however_short_the_run(monkeypatch):
    monkeypatch.setattr(fixed_point, "LEAST_RUN_UPDATES", 0)


def prepared(text, spread=None, **flags):
    """The data, and a model of random values that its integers can hold exactly."""
    if not has_fixed_point():
        pytest.skip("this instruction set trains floats")
    data, _ = make_data(text, fixed_point=True, sample=0, **flags)
    assert data.point
    model, spread = Model(data.layout), spread or 0.75 / data.layout.size**0.25
    values = np.random.default_rng(0).normal(0, spread, model.values.shape)
    model.values[:] = np.ldexp(np.round(np.ldexp(values, data.point)), -data.point)
    return data, model


def changes(data, model, rate):
    """What an epoch did to the weights, and what the oracle's replay of its plans does."""
    before, expected = model.values.copy(), model.values.astype(np.float64)
    loss, plans = recorded_epoch(data, model, rate=rate)
    assert loss.total == pytest.approx(replay(data, expected, plans), 1e-3)
    assert not model.weights[:, data.layout.size :].any(), "the padding must stay zero"
    return model.values - before, expected - before


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [48, 65, 100, 200, 300, 700])
def test_every_kernel_matches_the_oracle_but_for_rounding(isa, mode, size):
    data, model = prepared(topic_text(60, 2, 140, line=14), size=size, **MODES[mode])
    found, expected = changes(data, model, rate=0.05)
    assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)
    assert np.abs(found - expected).max() < 0.015


@pytest.mark.parametrize("mode", MODES)
def test_steps_far_below_the_unit_add_up_without_bias(isa, mode):
    data, model = prepared(topic_text(60, 2, 2000), size=200, **MODES[mode])
    found, expected = changes(data, model, rate=2e-4)
    assert (found * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.05)
    assert abs((found - expected).mean()) < 2.0**-data.point


@pytest.mark.parametrize("mode", MODES)
def test_a_value_stays_at_the_end_of_the_range(isa, mode):
    data, model = prepared(topic_text(60, 2, 600), size=64, **MODES[mode])
    model.inputs[:, :2] = [100, -100]
    model.values[data.layout.words :, :2] = 0
    recorded_epoch(data, model, rate=0.001)
    assert 7.5 < model.inputs[:, 0].min() <= model.inputs[:, 0].max() < 8
    assert -8 <= model.inputs[:, 1].min() <= model.inputs[:, 1].max() < -7.5


@pytest.mark.parametrize("size", [48, 49, 100, 128])
def test_packing_in_place_loses_nothing_and_decay_is_fair_to_small_values(size):
    text = b" ".join(b"w%d" % word for word in range(9000)) + b"\n"
    data, model = prepared(text, spread=0.01, size=size)
    before, rows = model.weights.copy(), np.arange(5, data.layout.rows, 2)
    with closing(FixedPointHogwild(data, model, Schedule(64, 100, 1, workers=3))) as trainer:
        trainer.decay(rows, 0.999)
        trainer.settle()
    assert np.array_equal(np.delete(model.weights, rows, 0), np.delete(before, rows, 0))
    np.testing.assert_allclose(model.weights[rows], 0.999 * before[rows], atol=2.0**-data.point)
    shrunk = np.abs(model.weights[rows]).sum() / np.abs(before[rows]).sum()
    assert shrunk == pytest.approx(0.999, abs=1e-4)


@pytest.mark.parametrize("mode", MODES)
def test_a_lone_turn_on_private_rows_ends_as_one_on_shared_rows_does(isa, mode, monkeypatch):
    monkeypatch.setattr(Damping, "of", lambda data, apart: Damping(0, 0, 0, 1))
    models = []
    for workers in (1, 2):
        data, model = prepared(topic_text(300, 3, 20_000), **MODES[mode])
        schedule = replace(Schedule.of(data, 1), turn_chunks=60, workers=workers)
        with closing(FixedPointHogwild(data, model, schedule)) as trainer:
            trainer.train(schedule.epoch([1], (0.02, 0.02), False), 0, 60)
            trainer.settle()
        models.append(model)
    shared, private = models
    assert private.touches.any() and not shared.touches.any()
    np.testing.assert_array_equal(private.weights, shared.weights)


@pytest.mark.parametrize("rare_items", [0, 300])
def test_the_few_items_of_a_long_log_do_not_wander(rare_items):
    """Those of a group are interchangeable, so their vectors must end up the same."""
    chance = np.random.default_rng(0)
    items = 3 * chance.integers(3, size=(10_000, 1)) + chance.integers(3, size=(10_000, 20))
    lines = [*items.tolist(), *([100 + item, 100 + item // 2] for item in range(rare_items))]
    log = saved("log", "".join(" ".join(map(str, line)) + "\n" for line in lines).encode())
    vectors = parse_binary(train(log, size=100, cbow=0, iter=20, sample=0, min_count=1))
    first, *others = unit(np.array([vectors[item] for item in (b"0", b"1", b"2")]))
    assert (others @ first).min() > 0.985


@pytest.mark.parametrize(
    ("more", "is_fixed"),
    [
        ({}, True),
        ({"iter": 2}, False),
        ({"size": 32}, False),
        ({"alpha": 0.005}, False),
        ({"deterministic": 1}, False),
    ],
    ids=str,
)
def test_the_command_trains_integers_only_where_they_suit(more, is_fixed):
    corpus = saved("c.txt", topic_text(4000, 10, 200_000))
    vectors = parse_binary(train(corpus, **{"size": 64, "iter": 12} | more))
    units = np.ldexp(list(vectors.values())[1:], fixed_point.POINT)
    assert np.array_equal(units, units.round()) == (is_fixed and has_fixed_point())
