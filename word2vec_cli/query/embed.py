"""A vector for each document, from its words'."""

import struct
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.core.words import LINE_END
from word2vec_cli.corpus.documents import Documents
from word2vec_cli.files.scratch import ScratchFile
from word2vec_cli.query._embed import average_lines
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.matrix import Floats

SIF_SMOOTHING = 1e-3
FEWEST_WITH_A_COMMON_PART = 3  # of fewer documents, taking it away would leave next to nothing
_LENGTHS = struct.Struct("<qq")


class Embedded(NamedTuple):
    ids: Sequence[bytes]
    matrix: Floats


def _sif_weights(vectors: Vectors) -> Floats:
    """a / (a + p), where p is a word's share of the text: by its count, or else by Zipf's law."""
    is_word = np.ones(len(vectors))
    is_word[vectors.rows_of(LINE_END)] = 0
    known = vectors.counts()
    counts = is_word * (
        1 / np.maximum(is_word.cumsum(), 1) if known is None else np.maximum(known, 0)
    )
    shares = counts / (counts.sum() or 1)
    return np.asarray(SIF_SMOOTHING / (SIF_SMOOTHING + shares), np.float32)


class Embedder:
    def __init__(self, vectors: Vectors, sif: bool) -> None:
        self._vectors, self._weights = vectors, _sif_weights(vectors) if sif else None
        self.seen = Counter[str]()  # of `lines`, `words`, `unknown` words and `empty` lines

    def _average(self, documents: Documents) -> tuple[Documents, Floats, tuple[int, int, int]]:
        means = np.zeros((len(documents.lines) + 1, self._vectors.size), np.float32)
        text = b"\n".join([*documents.lines, b""])
        return documents, means[:-1], average_lines(self._vectors, text, self._weights, means)

    def _averages(
        self, batches: Iterable[Documents], counted: Callable[[int], object]
    ) -> Iterator[Embedded]:
        with Threads(usable_cpus()) as threads:
            for documents, means, (words, unknown, empty) in threads.stream(self._average, batches):
                first = self.seen["lines"] + 1
                self.seen.update(lines=len(means), words=words, unknown=unknown, empty=empty)
                counted(len(means))
                ids = documents.ids or [b"%d" % line for line in range(first, first + len(means))]
                yield Embedded(ids, means)

    def embed(
        self, batches: Iterable[Documents], counted: Callable[[int], object], all_first: bool
    ) -> Iterator[Embedded]:
        """With `all_first`, `seen` is complete when this returns. The vectors wait on the disk."""
        size, parts = self._vectors.size, self._averages(batches, counted)
        if self._weights is None and not all_first:
            return parts
        scratch, products = (
            ScratchFile(),
            np.zeros((size, size) if self._weights is not None else 0),
        )
        for ids, matrix in parts:
            names = b"\n".join(ids)
            for data in (_LENGTHS.pack(len(names), matrix.nbytes), names, matrix.data):
                scratch.append(data)
            if products.size:
                products += matrix.T @ matrix
        common = None
        if products.size and self.seen["lines"] - self.seen["empty"] >= FEWEST_WITH_A_COMMON_PART:
            common = np.linalg.eigh(products)[1][:, -1].astype(np.float32)
        return _read_back(scratch, size, common)


def _read_back(scratch: ScratchFile, size: int, common: Floats | None) -> Iterator[Embedded]:
    """vector -= its part along `common`, the documents' first singular vector"""
    with scratch:
        at = 0
        while at < scratch.size:
            name_bytes, value_bytes = _LENGTHS.unpack(scratch.read_at(at, _LENGTHS.size))
            at += _LENGTHS.size
            ids = scratch.read_at(at, name_bytes).split(b"\n")
            values = scratch.read_at(at + name_bytes, value_bytes)
            matrix = np.frombuffer(values, np.float32).reshape(-1, size)
            at += name_bytes + value_bytes
            if common is not None:
                matrix = np.subtract(matrix, np.outer(matrix @ common, common), dtype=np.float32)
            yield Embedded(ids, matrix)
