import numpy as np
import oracle
import pytest
from in_process import make_data, recorded_epoch, replay
from support import MODES, topic_text

from word2vec_cli.training.model.weights import Model

ALL_MODES = MODES | {"cbow-both": {"hs": 1}, "skip-gram-both": {"hs": 1, "cbow": 0}}


def check_against_oracle(text, frozen=0, **flags):
    data, _ = make_data(text, sample=0, **flags)
    model = Model(data.layout)
    scale = 1.5 / data.layout.size**0.25 / 2
    model.values[:] = np.random.default_rng(0).normal(0, scale, model.values.shape)
    before, expected = model.values.copy(), model.values.astype(np.float64)

    loss, plans = recorded_epoch(data, model, frozen, rate=0.01)

    expected_loss = replay(data, expected, plans, frozen)
    assert np.abs(expected - before).max() > 1e-3
    np.testing.assert_allclose(model.values, expected, atol=3e-5)
    assert loss.total == pytest.approx(expected_loss, rel=1e-5)
    assert not model.weights[:, data.layout.size :].any(), "the padding must stay zero"
    assert np.array_equal(model.values[:frozen], before[:frozen])


@pytest.mark.parametrize("mode", ALL_MODES)
@pytest.mark.parametrize("size", [1, 7, 16, 33, 100, 129, 300])
def test_every_kernel_matches_the_oracle(isa, mode, size):
    check_against_oracle(topic_text(60, 2, 140, line=14), size=size, **ALL_MODES[mode])


@pytest.mark.parametrize("mode", ALL_MODES)
def test_rows_repeated_in_a_step_get_every_change(isa, mode):
    check_against_oracle(b"a a b a a a c b a a b b a\n" * 6, size=20, **ALL_MODES[mode])


@pytest.mark.parametrize("cbow", [0, 1])
@pytest.mark.parametrize(("window", "negative"), [(1, 1), (17, 2), (3, 25), (12, 70), (0, 4)])
def test_any_window_and_number_of_negatives(isa, cbow, window, negative):
    text = topic_text(200, 2, 80, line=40)
    check_against_oracle(text, size=24, cbow=cbow, window=window, negative=negative)


@pytest.mark.parametrize("mode", MODES)
def test_frozen_words_do_not_move(isa, mode):
    check_against_oracle(topic_text(40, 2, 100), frozen=9, size=12, **MODES[mode])


@pytest.mark.parametrize(
    ("kernel", "batch", "context_weight"),
    [
        (oracle.skip_gram, ([], [([0, 1, 0], [3, 4, 5, 4], [1, 0, 0, 0])]), 1),
        (
            oracle.cbow,
            ([([0, 1, 0], [3], [1]), ([1, 2, 0], [5], [1])], [([0, 1], [4, 4], [0, 0])]),
            3,
        ),
    ],
)
def test_the_oracle_descends_its_own_loss(kernel, batch, context_weight):
    weights = np.random.default_rng(1).normal(size=(6, 4))
    rate = 1e-7
    gradient = oracle.numeric_gradient(lambda at: kernel(at.copy(), 0, [batch], 2), weights)
    gradient[:3] *= context_weight  # in CBOW each context word gets the whole error, not a third
    moved = weights.copy()
    kernel(moved, rate, [batch], 2)
    np.testing.assert_allclose((weights - moved) / rate, gradient, atol=1e-5)
