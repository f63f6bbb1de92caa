"""Which words changed between two sets of vectors."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.machine import Threads, io_threads
from word2vec_cli.query.align import (
    Rows,
    in_blocks,
    paired_rows,
    products,
    rotation_from,
    unit_pairs,
)
from word2vec_cli.query.search import Query, Searcher
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.matrix import Matrix

FEWEST_PEERS, PEER_SHARE = 200, 0.1
LEAST_SPREAD = 0.01  # or rounding would stand out, between files that are nearly the same


class Change(NamedTuple):
    word: bytes
    cosine: float  # with itself, after aligning
    kept: float  # the share of its neighbours that are the same in both
    score: float


def against_peers(distances: NDArray[np.floating], ranks: NDArray[np.int64]) -> NDArray[np.float64]:
    """How far each word moved beyond what is usual for words that are about as frequent.

    Two runs on the same text disagree most about rare words, so the raw distance finds only those.

        score = (distance - the peers' median) / (their 90th percentile - their median)
    """
    order, places, levels, first = np.argsort(ranks, kind="stable"), [], [], 0
    while first < len(order):
        size = max(FEWEST_PEERS, int(PEER_SHARE * first))
        end = first + size if first + 2 * size <= len(order) else len(order)
        places.append(np.median(ranks[order[first:end]]))
        levels.append(np.percentile(distances[order[first:end]], [50, 90]))
        first = end
    usual, high = (np.interp(ranks, places, level) for level in np.transpose(levels))
    return np.asarray((distances - usual) / (high - usual + LEAST_SPREAD))


class Comparison:
    """Only the words that both have take part, also as neighbours."""

    def __init__(self, first: Vectors, second: Vectors) -> None:
        self.pairs = pairs = paired_rows(first, second, None)
        self.rotation = rotation_from(products(first, second, pairs))
        self.searchers = (
            Searcher(first, pairs[:, 0].tolist()),
            Searcher(second, pairs[:, 1].tolist()),
        )

        def cosines_of(block: Rows) -> Matrix:
            left, right = unit_pairs(first, second, block)
            cosines: Matrix = np.einsum("ij,ij->i", left @ self.rotation, right)
            return cosines

        with Threads(io_threads()) as threads:
            self.cosines = np.concatenate(threads.map(cosines_of, in_blocks(pairs)))
        # A word is as noisy as it is in the text where it is rarer.
        ranks = pairs.argsort(axis=0).argsort(axis=0).max(axis=1)
        self.scores = against_peers(1 - self.cosines, ranks)

    def change_of(self, word: bytes, top: int) -> tuple[Change, list[list[bytes]]] | None:
        """With its neighbours on each side. None unless it is shared."""
        for pair in np.flatnonzero(self.pairs[:, 0] == self.searchers[0].vectors.find(word)):
            both = []
            for searcher, row in zip(self.searchers, self.pairs[pair].tolist(), strict=True):
                [found] = searcher.nearest([Query([(searcher.vectors.vector(row), 1)], [row])], top)
                both.append([searcher.vectors.word(near) for near, _ in found])
            kept = len({*both[0]} & {*both[1]}) / max(len(both[0]), 1)
            return Change(word, float(self.cosines[pair]), kept, float(self.scores[pair])), both
        return None

    def _neighbours(
        self, side: int, top: int, counted: Callable[[int], object]
    ) -> NDArray[np.int32]:
        """By pair: the pairs that are nearest to it on that side."""
        pair_of = np.zeros(len(self.searchers[side].vectors), np.int32)
        pair_of[self.pairs[:, side]] = np.arange(len(self.pairs))
        rows, found = [], bytearray()
        for row, matches in self.searchers[side].all_nearest(top):
            rows.append(row)
            found += matches.rows()
            counted(1)
        nearest = np.empty((len(rows), top), np.int32)
        nearest[pair_of[rows]] = pair_of[np.frombuffer(found, np.int32)].reshape(nearest.shape)
        return nearest

    def changes(self, top: int, counted: Callable[[int], object]) -> Iterator[Change]:
        """The most changed first."""
        top = min(top, len(self.pairs) - 1)
        both = np.sort(np.hstack([self._neighbours(side, top, counted) for side in (0, 1)]))
        kept = (both[:, 1:] == both[:, :-1]).sum(axis=1) / max(top, 1)
        order = np.argsort(-self.scores, kind="stable")
        words = map(self.searchers[0].vectors.word, self.pairs[order, 0].tolist())
        columns = (each[order].tolist() for each in (self.cosines, kept, self.scores))
        return map(Change, words, *columns)
