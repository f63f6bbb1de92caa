"""Which words changed between two sets of vectors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.blocks import BLOCK_ROWS
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import Threads, usable_cpus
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
from word2vec_cli.vectors.matrix import Floats, matrix_of, unit_rows

COMMON_WORDS = 5000
FEWEST_PEERS, PEER_SHARE = 200, 0.1
LEAST_SPREAD = 0.01  # or rounding would stand out, between files that are nearly the same


class Change(NamedTuple):
    word: bytes
    cosine: float  # with itself, after aligning
    kept: float  # the share of its neighbours that are the same in both
    score: float | None  # only where all the words are ranked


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
    """Only the words that both have take part, also as neighbours. A place is one in `pairs`."""

    def __init__(self, first: Vectors, second: Vectors) -> None:
        self.pairs = pairs = paired_rows(first, second, None)
        self.searchers = (
            Searcher(first, pairs[:, 0].tolist()),
            Searcher(second, pairs[:, 1].tolist()),
        )
        self._rotation = rotation_from(products(first, second, pairs))

    def _cosines(self, pairs: Rows) -> Floats:
        left, right = unit_pairs(self.searchers[0].vectors, self.searchers[1].vectors, pairs)
        cosines: Floats = np.einsum("ij,ij->i", left @ self._rotation, right)
        return cosines

    def change_of(self, word: bytes, top: int) -> tuple[Change, list[list[bytes]]] | None:
        """With its neighbours on each side. None unless it is shared."""
        pair = self.pairs[self.pairs[:, 0] == self.searchers[0].vectors.find(word)]
        if not len(pair):
            return None
        both = []
        for searcher, row in zip(self.searchers, pair[0].tolist(), strict=True):
            [found] = searcher.nearest([Query([(searcher.vectors.vector(row), 1)], [row])], top)
            both.append([searcher.vectors.word(near) for near, _ in found])
        kept = len({*both[0]} & {*both[1]}) / max(len(both[0]), 1)
        return Change(word, float(self._cosines(pair)[0]), kept, None), both

    def _neighbours(self, side: int, top: int, counted: Callable[[int], object]) -> Rows:
        """By place: the places that are nearest to it on that side."""
        place_of = np.zeros(len(self.searchers[side].vectors), np.int64)
        place_of[self.pairs[:, side]] = np.arange(len(self.pairs))
        rows, found = [], bytearray()
        for row, matches in self.searchers[side].all_nearest(top):
            rows.append(row)
            found += matches.rows()
            counted(1)
        nearest = np.empty((len(rows), top), np.int64)
        nearest[place_of[rows]] = place_of[np.frombuffer(found, np.int32)].reshape(nearest.shape)
        return nearest

    def _estrangement(self, nearest: list[Rows], places: Rows) -> Floats:
        """How much nearer a word is to each side's neighbours on that side than on the other."""
        total = np.zeros(len(places), np.float32)
        for side, searcher in enumerate(self.searchers):
            listed = np.column_stack([places, nearest[side][places], nearest[1 - side][places]])
            units = unit_rows(
                matrix_of(searcher.vectors, self.pairs[listed.ravel(), side].tolist())
            )
            units = units.reshape(*listed.shape, -1)
            own, others = np.hsplit(np.einsum("id,ikd->ik", units[:, 0], units[:, 1:]), 2)
            total += (own - others).mean(axis=1)
        return total

    def changes(self, top: int, counted: Callable[[int], object]) -> Iterator[Change]:
        """The most changed first. Each part of the score finds more planted changes in real text:
        adverbs, for one, all move between any two runs, but they move together."""
        count, top = len(self.pairs), min(top, len(self.pairs) - 1)
        if not top:
            raise UserError("the files share only one word, so it has no neighbours to compare")
        nearest = [self._neighbours(side, top, counted) for side in (0, 1)]
        with Threads(usable_cpus()) as threads:
            cosines = np.concatenate(threads.map(self._cosines, in_blocks(self.pairs)))
            blocks = np.array_split(np.arange(count), min(count * top // BLOCK_ROWS + 1, count))
            estranged = np.concatenate(threads.map(partial(self._estrangement, nearest), blocks))
        # A word is as noisy as it is in the text where it is rarer.
        ranks = self.pairs.argsort(axis=0).argsort(axis=0).max(axis=1)
        both, moved = np.sort(np.hstack(nearest)), against_peers(1 - cosines, ranks)
        scores = moved - np.median(moved[both], axis=1) + against_peers(estranged, ranks)
        scores /= np.sqrt(
            1 + ranks / COMMON_WORDS
        )  # among many rare words, some are far out by chance
        kept, order = (
            (both[:, 1:] == both[:, :-1]).sum(axis=1) / top,
            np.argsort(-scores, kind="stable"),
        )
        words = map(self.searchers[0].vectors.word, self.pairs[order, 0].tolist())
        return map(
            Change, words, *(each[order].tolist() for each in (cosines, kept, scores)), strict=True
        )
