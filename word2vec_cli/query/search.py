"""Nearest rows, for many queries at once and on all cores."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from word2vec_cli.core.errors import warn
from word2vec_cli.core.machine import Threads, io_threads
from word2vec_cli.core.words import LINE_END, quoted
from word2vec_cli.query._search import Candidates, Panels, Ranking
from word2vec_cli.vectors._vectors import Vectors

# Bounds on one pass over the rows: the queries stay in the cache, and the heaps stay small.
BATCH_VALUES = 1 << 17
BATCH_MATCHES = 1 << 21
THREAD_WORK = 1 << 20  # multiply-adds that are worth a thread of their own

Vector: TypeAlias = "memoryview[float]"  # or any other buffer of float32
Matches = list[tuple[int, float]]  # (row, score)


class Query(NamedTuple):
    """Its vectors may come from anywhere: this file, another, or arithmetic."""

    terms: Sequence[tuple[Vector, int]]  # each with its sign, 1 or -1
    excluded: Collection[int] = ()  # rows


class Searcher:
    def __init__(self, vectors: Vectors, among: Collection[int] | None = None) -> None:
        self.vectors = vectors
        self._rows = Candidates(vectors)
        self._among = None if among is None else array("q", sorted(among))
        self._candidates = len(vectors if among is None else among)
        self._threads = Threads(io_threads())
        self._scanned = False

    def nearest(
        self, queries: Sequence[Query], top: int, multiply: bool = False
    ) -> Iterator[Matches]:
        """Each query's best rows, by cosine to the sum of its terms or else by 3CosMul."""
        top = min(top, self._candidates)
        step = max(1, min(BATCH_VALUES // self.vectors.size, BATCH_MATCHES // max(top, 1)))
        for first in range(0, len(queries), step):
            yield from self._search(queries[first : first + step], top, multiply)

    def _search(self, queries: Sequence[Query], top: int, multiply: bool) -> list[Matches]:
        panels = Panels([query.terms for query in queries], self.vectors.size, multiply)
        kept = max(1, top + max(len(query.excluded) for query in queries))
        work = self._candidates * self.vectors.size * len(queries)
        parts = min(self._threads.count, work // THREAD_WORK + 1)

        def scan(part: int) -> Ranking:
            ranking = Ranking(panels, kept)
            first, end = (self._candidates * each // parts for each in (part, part + 1))
            ranking.scan(self._rows, first, end, self._among)
            return ranking

        best, *others = self._threads.map(scan, range(parts))
        for other in others:
            best.absorb(other)
        self._report_unranked()
        return [best.take_best(i, query.excluded, top) for i, query in enumerate(queries)]

    def _report_unranked(self) -> None:
        if self._scanned:
            return
        self._scanned = True
        words = map(self.vectors.word, self._rows.without_direction())
        if unranked := [word for word in words if word != LINE_END]:
            warn(
                f"{self.vectors.name}: {len(unranked):,} rows, such as {quoted(unranked[0])}, are "
                "all zeros or hold NaN or infinity; they are never ranked"
            )
