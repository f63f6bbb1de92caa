"""Rotates one set of vectors onto another: orthogonal Procrustes, on unit vectors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.core.words import LINE_END
from word2vec_cli.query._search import has_direction
from word2vec_cli.query.lookup import check_same_size
from word2vec_cli.query.search import Query, Searcher
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.matrix import Floats, matrix_of, unit_rows

HELD_SHARE, MOST_HELD = 0.1, 1000
Rows = NDArray[np.int64]  # a pair of rows in each of its own


class Fit(NamedTuple):
    """Of a rotation that was fitted without the pairs that it is judged on."""

    pairs: int
    held_out: int
    cosine: float | None  # their mean
    precision: float | None  # how often the nearest row of all is the word's counterpart


def paired_rows(
    source: Vectors, target: Vectors, dictionary: Sequence[tuple[bytes, bytes]] | None
) -> Rows:
    """Without a dictionary, each word that both have is paired with itself."""
    check_same_size(source, target)
    if dictionary:
        source.add_composed(word for word, _ in dictionary)
        target.add_composed(word for _, word in dictionary)
    words = dictionary or ((word, word) for word in source.words if word != LINE_END)
    found = ((source.find(a), target.find(b)) for a, b in words)
    pairs = [
        (a, b)
        for a, b in dict.fromkeys(found)
        if min(a, b) >= 0 and has_direction(source.vector(a)) and has_direction(target.vector(b))
    ]
    if not pairs:
        cause = "no pair of the dictionary has" if dictionary else "no word has"
        raise UserError(f"{cause} a vector in both {source.name} and {target.name}")
    if len(pairs) < source.size:
        warn(
            f"found vectors for only {counted(len(pairs), 'pair')}, too few for a rotation of "
            f"size {source.size}"
        )
    return np.array(pairs, np.int64)


def unit_pairs(source: Vectors, target: Vectors, pairs: Rows) -> tuple[Floats, Floats]:
    left, right = pairs.T.tolist()
    return unit_rows(matrix_of(source, left)), unit_rows(matrix_of(target, right))


def in_blocks(pairs: Rows) -> Iterator[Rows]:
    return (pairs[block] for block in blocks(len(pairs)))


def products(source: Vectors, target: Vectors, pairs: Rows) -> NDArray[np.float64]:
    def of_block(block: Rows) -> NDArray[np.float64]:
        left, right = unit_pairs(source, target, block)
        return np.asarray(left.T @ right, np.float64)

    with Threads(usable_cpus()) as threads:
        return sum(threads.stream(of_block, in_blocks(pairs)), np.zeros((source.size, source.size)))


def rotation_from(summed_products: NDArray[np.float64]) -> Floats:
    """U V', where U S V' is source' target"""
    u, _, v = np.linalg.svd(summed_products)
    return np.asarray(u @ v, np.float32)


def align(source: Vectors, target: Vectors, pairs: Rows) -> tuple[Floats, Fit]:
    """The rotation that all the pairs give, and how well one from most of them fits the rest."""
    words = np.unique(pairs[:, 0])  # a word's several translations are held out together
    count = min(int(HELD_SHARE * len(words)), MOST_HELD)
    is_held = np.isin(
        pairs[:, 0], words[(np.arange(count) * 2 + 1) * len(words) // (2 * count or 1)]
    )
    held, kept = pairs[is_held], products(source, target, pairs[~is_held])
    fit = Fit(len(pairs), len(held), None, None)
    if count:
        left, right = unit_pairs(source, target, held)
        left = left @ rotation_from(kept)
        line_end = target.rows_of(LINE_END)
        nearest = Searcher(target).nearest([Query([(row.data, 1)], line_end) for row in left], 1)
        answers = {
            (a, row)
            for a, best in zip(held[:, 0].tolist(), nearest, strict=True)
            for row, _ in best
        }
        right_answers = len(answers & set(map(tuple, held.tolist())))
        fit = fit._replace(
            cosine=float((left * right).sum(axis=1).mean()), precision=right_answers / count
        )
    return rotation_from(kept + products(source, target, held)), fit
