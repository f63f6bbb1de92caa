"""Judges item vectors: is what comes next in a sequence among an item's nearest?"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from word2vec_cli.core.words import LINE_END
from word2vec_cli.query._search import has_direction
from word2vec_cli.query.search import Query, Searcher

NEAREST = 10
PART_TOKENS = 1 << 20


class NextScore(NamedTuple):
    asked: int
    known: int  # of those, with a vector for both words
    hits: int
    baseline_hits: int  # of always naming the first rows, which are the most frequent
    top: int

    @property
    def hit_rate(self) -> float | None:
        return self.hits / self.asked if self.asked else None

    @property
    def baseline(self) -> float | None:
        return self.baseline_hits / self.asked if self.asked else None


def next_item_score(searcher: Searcher, blocks: Iterable[bytes], top: int = NEAREST) -> NextScore:
    """Each line is a sequence. A word that follows itself is not asked for."""
    import numpy as np

    from word2vec_cli.corpus.encode import encode_text

    vectors, (words, ids) = searcher.vectors, encode_text(blocks)
    parts = []  # each distinct pair of a part of the text, and how often it is there
    for first in range(0, len(ids) + 1, PART_TOKENS):
        part = ids[first : first + PART_TOKENS + 1]
        a, b = part[:-1], part[1:]
        pairs = (a.astype(np.int64) << 32 | b)[(a != b) & (a != 0) & (b != 0)]
        parts.append(np.unique(pairs, return_counts=True))
    row_of, is_asked = np.array([vectors.find(word) for word in words]), np.zeros(len(words), bool)
    for pairs, _ in parts:
        is_asked[pairs >> 32] = True
    line_end, asking, queries = vectors.rows_of(LINE_END), [], []
    for number in np.flatnonzero(is_asked).tolist():
        if (vector := vectors.vector_of(words[number])) and has_direction(vector):
            asking.append(number)
            queries.append(Query([(vector, 1)], [*line_end, *vectors.rows_of(words[number])]))
    nearest = zip(asking, searcher.nearest(queries, top), strict=True)
    named = np.fromiter((word << 32 | row for word, found in nearest for row, _ in found), np.int64)
    first_rows = [
        *islice((row for row in range(len(vectors)) if row not in line_end), min(top, len(vectors)))
    ]
    named, totals = np.sort(np.append(named, np.iinfo(np.int64).max)), np.zeros(4, np.int64)
    for pairs, counts in parts:
        before, after = pairs >> 32, row_of[pairs & 0xFFFFFFFF]
        is_known, wanted = np.isin(before, asking) & (after >= 0), before << 32 | after
        is_hit = named[np.searchsorted(named, wanted)] == wanted
        totals += [
            counts[which].sum() for which in (..., is_known, is_hit, np.isin(after, first_rows))
        ]
    asked, known, hits, baseline_hits = totals.tolist()
    return NextScore(asked, known, hits, baseline_hits, top)
