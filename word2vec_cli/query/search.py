"""Nearest rows, for many queries at once and on all cores."""

import math
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.errors import counted, warn
from word2vec_cli.core.machine import Threads, usable_cpus, usable_memory
from word2vec_cli.core.words import LINE_END, quoted
from word2vec_cli.query._matches import Heaps, Matches
from word2vec_cli.query._search import PANEL, Candidates, Panels, Ranking
from word2vec_cli.vectors._vectors import Vectors

# Bounds on one pass over the rows: the queries stay in the cache, and the heaps stay small.
BATCH_VALUES = 1 << 17
BATCH_MATCHES = 1 << 21
LEAST_BATCH = 8 * PANEL
THREAD_WORK = 1 << 20  # multiply-adds that are worth a thread of their own

type Vector = memoryview[float]  # or any other buffer of float32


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
        self._threads = Threads(usable_cpus())
        self._scanned = False

    def nearest(
        self, queries: Sequence[Query], top: int, multiply: bool = False, least: float = -math.inf
    ) -> Iterator[Matches]:
        """Each query's best rows, by cosine to the sum of its terms or else by 3CosMul."""
        top = min(top, self._candidates)
        # Threads that share a batch each fill a heap for every query, so batches of their own are
        # less work, as long as those are worth a pass over the rows.
        threads, most = self._threads.count, self._batch(top)
        wanted = threads * math.ceil(len(queries) / (threads * most)) or 1
        step = min(max(PANEL * math.ceil(len(queries) / (wanted * PANEL)), LEAST_BATCH), most)
        batches = [queries[block] for block in blocks(len(queries), step)]

        def rankings(batch: Sequence[Query]) -> Callable[[], Ranking]:
            kept = max(1, top + max(len(query.excluded) for query in batch))
            panels = Panels([query.terms for query in batch], self.vectors.size, multiply)
            return partial(Ranking, panels, kept, least)

        parts = self._parts(self._candidates * min(len(queries), step), len(batches))
        heaps = self._scan(map(rankings, batches), parts, self._among)
        for batch, found in zip(batches, heaps, strict=True):
            found.sort()
            yield from (found.best(i, query.excluded, top) for i, query in enumerate(batch))

    def all_nearest(self, top: int, least: float = -math.inf) -> Iterator[tuple[int, Matches]]:
        """Each candidate, in order, with the best of the others. A cosine serves both of its rows,
        so a batch meets only itself and the later rows, which keep what they gain from it."""
        vectors, hidden = self.vectors, self.vectors.rows_of(LINE_END)
        listed = range(len(vectors)) if self._among is None else self._among
        rows = array("q", self._rows.with_direction(row for row in listed if row not in hidden))
        kept, step = min(top, len(rows)) + 1, self._batch(top)
        earlier = (
            Heaps(len(rows), kept, least) if len(rows) * kept < usable_memory() // 32 else None
        )
        for block in blocks(len(rows), step):
            batch, first = rows[block], block.start
            panels = Panels([[(vectors.vector(row), 1)] for row in batch], vectors.size, False)
            ranking = partial(Ranking, panels, kept, least, earlier, first)
            start = first if earlier else 0
            [found] = self._scan(
                [ranking], self._parts((len(rows) - start) * len(batch)), rows, start
            )
            if earlier:
                found.absorb(earlier, first)
            found.sort()
            yield from ((row, found.best(i, [row], kept - 1)) for i, row in enumerate(batch))

    def nearest_to_rows(
        self, other: Vectors, top: int, least: float
    ) -> Iterator[tuple[int, Matches]]:
        """The same for each row of another file, against all the candidates."""
        rows, hidden, step = Candidates(other), other.rows_of(LINE_END), self._batch(top)
        for block in blocks(len(other), step):
            listed = range(len(other))[block]
            batch = rows.with_direction(row for row in listed if row not in hidden)
            queries = [Query([(other.vector(row), 1)]) for row in batch]
            yield from zip(batch, self.nearest(queries, top, least=least), strict=True)

    def _batch(self, top: int) -> int:
        queries = max(1, min(BATCH_VALUES // self.vectors.size, BATCH_MATCHES // max(top, 1)))
        return queries // PANEL * PANEL or queries

    def _parts(self, pairs: int, batches: int = 1) -> int:
        """The threads that share the rows for a batch of so many pairs."""
        # With few batches, some threads would wait for the last.
        threads = self._threads.count
        threads = 1 if batches > 4 * threads else threads // math.gcd(threads, batches)
        return min(threads, pairs * self.vectors.size // THREAD_WORK + 1)

    def _scan(
        self,
        batches: Iterable[Callable[[], Ranking]],
        parts: int,
        among: array[int] | None,
        start: int = 0,
    ) -> Iterator[Heaps]:
        count = len(self.vectors if among is None else among) - start

        def scan(task: tuple[Callable[[], Ranking], int]) -> Heaps:
            new_ranking, part = task
            ranking = new_ranking()
            first, end = (start + count * each // parts for each in (part, part + 1))
            ranking.scan(self._rows, first, end, among)
            return ranking.heaps

        heaps = self._threads.stream(scan, ((each, n) for each in batches for n in range(parts)))
        for best in heaps:
            for other in islice(heaps, parts - 1):
                best.absorb(other)
            self._report_unranked()
            yield best

    def _report_unranked(self) -> None:
        if self._scanned:
            return
        self._scanned = True
        words = map(self.vectors.word, self._rows.without_direction())
        if unranked := [word for word in words if word != LINE_END]:
            warn(
                f"{self.vectors.name} has {counted(len(unranked), 'row')}, such as "
                f"{quoted(unranked[0])}, with NaN, infinity or only zeros; those are never ranked"
            )
