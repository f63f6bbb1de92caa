"""Subwords, at nearly the speed of plain words.

In fastText a word's vector is the mean of a score of rows, and every step changes them all. Here
any other trainer works on the means themselves, and now and then a sweep passes each word's change
on to its n-grams, and so to the words that share them.

Summing those changes would overshoot: all the words that end in -ing have corrected the same error.
Had a word heard of the others' change (its drift) at once, it would have taken back a share of it,
which grows with the word's occurrences since the last sweep. So each word in turn does that:

    step = its own change - resist * drift,    resist = x / (1 + x),  x = pull * occurrences

This is a Gauss-Seidel pass over an implicit Euler step, which is stable however long the step is.
"""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.machine import Threads
from word2vec_cli.training.data.schedule import Epoch
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model.sweeper import PUSH, ByWord, Sweeper
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.steps.sharing import Damping
from word2vec_cli.training.trainers.trainer import Loss, Trainer

SWEEPS = 200  # in a run; more gain under a point of accuracy
# Of the pull that merges assume. That is for the stiffest direction, and most are far softer.
PULL = 0.6


class WithSubwords(Trainer):
    def __init__(
        self, inner: Trainer, data: TrainingData, model: Model, sweeper: Sweeper, threads: int
    ) -> None:
        self._inner, self.model, self._sweeper = inner, model, sweeper
        self.schedule, self.copies = inner.schedule, inner.copies
        self.length, self.round_length = inner.length, inner.round_length
        touches = data.touch_rates[: data.layout.words] * data.tokens  # in an epoch
        # Sweeps that find most words unchanged are wasted.
        in_an_epoch = min(SWEEPS / data.settings.iter, 2 * touches.mean())
        rounds = self.length / self.round_length / max(in_an_epoch, 1)
        self._period = max(round(rounds), 1) * self.round_length
        self._pulls = PULL * Damping.of(data, 1).input_pull * touches * self._period / self.length
        self._is_trained, self._threads = touches > 0, Threads(threads)
        self._repeatable = data.settings.deterministic or bool(inner.copies)

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        if not first:  # between epochs rows are decayed and restrained, which is no step
            self._sweep()
        # Old words that this epoch does not train stay as they are.
        follow = (self.model.is_old == 0) | (self._is_trained & (not epoch.frozen))
        losses = []
        while first < end:
            due = min((first // self._period + 1) * self._period, self.length)
            losses.append(self._inner.train(epoch, first, min(due, end)))
            first = min(due, end)
            if first == due:
                x = self._pulls * epoch.rate_at(max(due - self._period / 2, 0) / self.length) ** 0.5
                self._sweep(PUSH, x / (1 + x), follow)
            if first == self.length:  # the first words have yet to hear from the last
                self._sweep(follow=follow)
        self.bytes_exchanged = self._inner.bytes_exchanged
        return Loss.of(losses)

    def _sweep(self, push: float = 0, resist: ByWord = 0, follow: ByWord = 0) -> None:
        self._inner.settle()
        weights, words = self.model.weights, self.model.layout.words
        self._sweeper.sweep(weights, self._threads, push, resist, follow, self._repeatable)
        for copy in self.copies:
            copy[:words] = weights[:words]

    def decay(self, rows: NDArray[np.int64], factor: float) -> None:
        self._inner.decay(rows, factor)
        state = self._sweeper.state
        state.sums *= (1 - (1 - factor) * state.freedom)[:, None]

    def settle(self) -> None:
        self._inner.settle()

    def close(self) -> None:
        self._threads.__exit__()
        self._inner.close()
