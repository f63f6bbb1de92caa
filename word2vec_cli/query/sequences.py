"""Judges item vectors: is what comes next in a sequence among an item's nearest?"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from word2vec_cli.core.words import LINE_END
from word2vec_cli.query._search import has_direction
from word2vec_cli.query.search import Query, Searcher

NEAREST = 10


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
    is_asked = (ids[:-1] != ids[1:]) & (ids[:-1] != 0) & (ids[1:] != 0)
    before = ids[:-1][is_asked].astype(np.int64)
    after = np.array([vectors.find(word) for word in words])[ids[1:][is_asked]]
    line_end, asking, queries = vectors.rows_of(LINE_END), [], []
    for number in np.unique(before).tolist():
        if (vector := vectors.vector_of(words[number])) and has_direction(vector):
            asking.append(number)
            queries.append(Query([(vector, 1)], [*line_end, *vectors.rows_of(words[number])]))
    nearest = zip(asking, searcher.nearest(queries, top), strict=True)
    named = np.fromiter((word << 32 | row for word, found in nearest for row, _ in found), np.int64)
    first_rows = [
        *islice((row for row in range(len(vectors)) if row not in line_end), min(top, len(vectors)))
    ]
    counted = (
        np.isin(before, asking) & (after >= 0),
        np.isin(before << 32 | after, named),
        np.isin(after, first_rows),
    )
    known, hits, baseline_hits = (int(each.sum()) for each in counted)
    return NextScore(len(before), known, hits, baseline_hits, top)
