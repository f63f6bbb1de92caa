"""Vectors to and from NumPy, for the commands that work on a whole file."""

from array import array
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.vectors._render import format_rows
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format
from word2vec_cli.vectors.write import write_parts

Floats = NDArray[np.float32]


def vectors_of(words: Iterable[bytes], matrix: Floats, name: str) -> Vectors:
    """The values are not copied."""
    vectors = Vectors(name, "", matrix.shape[1])
    vectors.add_words(words, 0, matrix.strides[0])
    vectors.attach(matrix)
    return vectors


def matrix_of(vectors: Vectors, rows: Iterable[int]) -> Floats:
    values = format_rows(vectors, array("q", rows), False, "raw", b" ", b"")
    return np.frombuffer(values, np.float32).reshape(-1, vectors.size)


def write_changed(
    vectors: Vectors,
    rows: Sequence[int],
    change: Callable[[Floats], Floats],
    path: str,
    format: Format,
) -> None:
    def changed(block: Sequence[int]) -> Vectors:
        with np.errstate(all="ignore"):  # NaN stays NaN
            return vectors_of(map(vectors.word, block), change(matrix_of(vectors, block)), path)

    parts = (rows[block] for block in blocks(len(rows)))
    with Threads(usable_cpus()) as threads:
        write_parts(threads.stream(changed, parts), (len(rows), vectors.size), path, format)


def unit_rows(matrix: Floats) -> Floats:
    """A row that has no direction becomes zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))[:, None]
    units = np.zeros(matrix.shape, np.float32)
    np.divide(
        matrix, lengths, out=units, where=np.isfinite(lengths) & (lengths > 0), casting="same_kind"
    )
    return units
