"""Carries changes between words and their n-grams. trainers/subwords.py says why this way."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import ROW_ALIGNMENT
from word2vec_cli.core._ngrams import buckets_of_words
from word2vec_cli.core._table import WordTable
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.core.words import NgramScheme
from word2vec_cli.training.model._sweep import fill_gains, keep_standing, sweep_slice
from word2vec_cli.training.model.history import History
from word2vec_cli.training.model.ngrams import NgramState
from word2vec_cli.training.model.weights import aligned_rows
from word2vec_cli.vectors.matrix import Floats

ByWord = float | NDArray[np.floating] | NDArray[np.bool_]
PUSH = 0.65  # of a word's change, what each of its n-grams gets; fastText's 1 scores lower
FITTING_PUSHES = (0.3, 0.2, 0.1, 0.05)
ENTRIES_AHEAD = 32  # the kernel reads this many past the last


class Sweeper:
    """Goes through the words in turn. csrc/subwords.h has the update."""

    def __init__(self, words: WordTable, scheme: NgramScheme, state: NgramState) -> None:
        self.state, (ids, rows) = state, state.grouping
        listed, self._starts = buckets_of_words(words, scheme)
        self._shares = 1 / (np.diff(self._starts) + 1.0)  # of each row in a word's mean
        # One bucket stands for all that share its row.
        row_of = np.full(scheme.bucket, -1, np.int32)
        standing, firsts = np.unique(rows, return_index=True)
        row_of[ids[firsts]] = standing
        keep_standing(listed, self._starts, row_of)
        self._entries = np.zeros((self._starts[-1] + ENTRIES_AHEAD, 2), np.uint32)
        self._entries[:-ENTRIES_AHEAD, 0] = listed[: self._starts[-1]]
        self._set_gains()

    def _by_row(self, by_word: NDArray[np.int64]) -> NDArray[np.float64]:
        """The sum over each row's words."""
        totals = np.zeros(len(self.state.freedom))
        np.add.at(totals, self._entries[:-ENTRIES_AHEAD, 0], by_word.repeat(np.diff(self._starts)))
        return totals

    def _set_gains(self) -> None:
        gains = (self.state.freedom * self.state.grouping.sizes).astype(np.float32)
        self._echoes = np.zeros(len(self._shares))  # how far a push moves the word's own mean
        fill_gains(
            self._starts, self._entries, gains, np.zeros(len(gains), np.uint32), self._echoes
        )
        self._echoes *= self._shares

    def sweep(
        self,
        weights: Floats,
        threads: Threads,
        push: ByWord = 0,
        resist: ByWord = 0,
        follow: ByWord = 0,
        repeatable: bool = True,
    ) -> None:
        """Threads take a cache line of every row each. Any more can only share the words out,
        without locks, and then the result is not `repeatable`."""
        state, rules = self.state, np.empty((len(self._shares), 5), np.float32)
        # A word that has the same n-gram many times must not hear its push back any louder.
        push = np.minimum(push, 1 / np.maximum(self._echoes, 1e-6))
        for column, values in enumerate([self._shares, self._echoes, push, resist, follow]):
            rules[:, column] = values
        arrays = self._starts, self._entries, rules, weights, state.sums, state.anchors, state.seen
        parts = 1 if repeatable else max(threads.count // len(state.sums), 1)
        ends = [len(rules) * part // parts for part in range(parts + 1)]
        tasks = [(line, *span) for span in pairwise(ends) for line in range(len(state.sums))]
        threads.map(lambda task: sweep_slice(*arrays, *task), tasks)

    def fit(self, vectors: Floats, chosen: ByWord) -> None:
        """Moves the n-grams until their means are near the `chosen` words' vectors."""
        weights = aligned_rows(len(vectors), len(self.state.sums) * ROW_ALIGNMENT)
        weights[:, : vectors.shape[1]] = vectors
        with Threads(usable_cpus()) as threads:
            for push in FITTING_PUSHES:
                self.state.anchors[:] = self.state.seen[:] = 0  # so the step is vector - mean
                self.sweep(weights, threads, push * chosen, resist=1)

    def start_beside_old(self, weights: Floats, history: History, frozen: bool) -> None:
        """New words start at the mean of their n-grams, and those move only as far as the new
        text outweighs the old."""
        old, new = self._by_row(history.old_counts), self._by_row(history.counts)
        self.state.freedom[:] = np.where(old > 0, new * (not frozen) / (old + new + 1), new > 0)
        self._set_gains()
        self.state.seen[:] = 0
        with Threads(usable_cpus()) as threads:
            self.sweep(weights, threads, follow=history.old_counts == 0)
