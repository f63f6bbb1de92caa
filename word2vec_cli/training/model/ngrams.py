"""The rows of the character n-grams, and which words have which.

Only buckets that are in use get a row. Buckets that belong to exactly the same words always get the
same changes, so they share one, which holds their sum. A word's own row is never stored: it is
whatever the word's vector has beyond the mean of its n-grams.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import ROW_ALIGNMENT
from word2vec_cli.core._ngrams import buckets_of_words
from word2vec_cli.core._table import WordTable
from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.words import NgramScheme
from word2vec_cli.training.model.weights import aligned_rows
from word2vec_cli.vectors.matrix import Floats


class Buckets(NamedTuple):
    """Trained n-grams, as a file holds them or as they go to one."""

    ids: NDArray[np.uint32]  # ascending; any other bucket is zeros
    rows: NDArray[np.uint32]  # of `values`, for each of those
    values: Floats


def _sliced(rows: int, stride: int) -> Floats:
    """[cache line, row, value]. Each line is swept by itself, and then fits the cache."""
    lines = stride // ROW_ALIGNMENT
    return aligned_rows(lines * rows, ROW_ALIGNMENT).reshape(lines, rows, ROW_ALIGNMENT)


class Grouping(NamedTuple):
    ids: NDArray[np.uint32]  # the buckets in use, ascending
    rows: NDArray[np.uint32]  # the row of each

    @classmethod
    def of(cls, words: WordTable, scheme: NgramScheme, old: Buckets | None) -> Self:
        buckets, starts = buckets_of_words(words, scheme)
        owners = np.repeat(np.arange(len(words), dtype=np.uint32), np.diff(starts))
        # Buckets with equal sums of their words' random numbers have the same words.
        tags = np.random.default_rng(0).integers(1, 2**64, len(words), np.uint64)
        signatures = np.zeros(scheme.bucket, np.uint64)
        np.add.at(signatures, buckets, tags[owners])
        if old:
            signatures[old.ids] += old.rows + np.uint64(1)
        ids = np.flatnonzero(signatures).astype(np.uint32)
        _, firsts, groups = np.unique(signatures[ids], return_index=True, return_inverse=True)
        # In the order that a sweep meets them, so that it reads memory in order.
        first_owners = np.full(scheme.bucket, len(words), np.uint32)
        np.minimum.at(first_owners, buckets, owners)
        order = np.argsort(first_owners[ids[firsts]], kind="stable")
        return cls(ids, np.argsort(order).astype(np.uint32)[groups])

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.rows, minlength=1)


@dataclass
class NgramState:
    """What a checkpoint holds of them."""

    grouping: Grouping
    freedom: Floats  # by row: 1, or less as far as old text outweighs the new
    sums: Floats
    anchors: Floats  # by word: its vector after its last sweep
    seen: Floats  # and the mean of its n-grams then

    @classmethod
    def empty(cls, grouping: Grouping, words: int, stride: int) -> Self:
        rows = len(grouping.sizes)
        sliced = (_sliced(count, stride) for count in (rows, words, words))
        return cls(grouping, np.ones(rows, np.float32), *sliced)

    @property
    def arrays(self) -> list[NDArray[np.generic]]:
        return [*self.grouping, self.freedom, self.sums, self.anchors, self.seen]

    def load(self, old: Buckets, scale: float) -> None:
        rows, sizes = (
            self.grouping.rows[np.searchsorted(self.grouping.ids, old.ids)],
            self.grouping.sizes,
        )
        for some in blocks(len(rows)):
            part = rows[some]
            block = aligned_rows(len(part), len(self.sums) * ROW_ALIGNMENT)
            values = old.values[old.rows[some]]
            block[:, : values.shape[1]] = values * (sizes[part, None] / scale)
            self.sums[:, part] = block.reshape(len(part), -1, ROW_ALIGNMENT).swapaxes(0, 1)

    def buckets(self, size: int) -> Buckets:
        values = unsliced(self.sums, size)
        values /= np.maximum(self.grouping.sizes, 1).astype(np.float32)[:, None]
        return Buckets(*self.grouping, values)


def unsliced(sliced: Floats, size: int) -> Floats:
    return np.concatenate([*sliced], axis=1)[:, :size]
