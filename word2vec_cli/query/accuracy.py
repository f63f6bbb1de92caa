"""Scores vectors on analogy questions and on word pairs that people have rated."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from word2vec_cli.core.words import to_bytes
from word2vec_cli.query._search import cosine, has_direction
from word2vec_cli.query.question_files import Pairs, Questions, folded
from word2vec_cli.query.search import Query, Searcher, Vector


class Section(NamedTuple):
    name: str
    right: int
    seen: int  # questions whose four words all have vectors
    total: int

    @property
    def fraction(self) -> float | None:
        return self.right / self.seen if self.seen else None

    @property
    def syntactic(self) -> bool:
        return self.name.startswith("gram")


class PairScore(NamedTuple):
    name: str
    spearman: float | None
    seen: int
    total: int


class Totals(NamedTuple):
    overall: Section
    semantic: Section
    syntactic: Section

    @classmethod
    def of(cls, sections: Sequence[Section]) -> Totals:
        def added(name: str, parts: Sequence[Section]) -> Section:
            return Section(name, *(sum(part[field] for part in parts) for field in (1, 2, 3)))  # type: ignore[misc]

        return cls(
            added("total", sections),
            added("semantic", [section for section in sections if not section.syntactic]),
            added("syntactic", [section for section in sections if section.syntactic]),
        )


def has_kinds(sections: Sequence[Section]) -> bool:
    """Only a file that names its syntactic sections says that the others are semantic."""
    return any(section.syntactic for section in sections)


def _ranks(values: Sequence[float]) -> list[float]:
    """Ties share the mean of their ranks."""
    ranks, below = [0.0] * len(values), 0
    order = sorted(range(len(values)), key=values.__getitem__)
    for _value, group in groupby(order, values.__getitem__):
        tied = list(group)
        for index in tied:
            ranks[index] = below + (len(tied) - 1) / 2
        below += len(tied)
    return ranks


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    from statistics import StatisticsError, correlation

    try:
        return correlation(_ranks(first), _ranks(second))
    except StatisticsError:  # too few values, or all the same
        return None


class Examiner:
    """As in the original, case is folded and a word's first row wins."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self._vectors = searcher, searcher.vectors
        self._rows: dict[str, int] = {}
        self._found: dict[str, Vector] = {}

    def _find(self, words: Iterable[str]) -> None:
        wanted = set(words) - self._found.keys()
        for word in self._vectors.words:
            if (key := folded(word)) in wanted:
                wanted.remove(key)
                if (vector := self._vectors.vector_of(word)) and has_direction(vector):
                    self._rows[key], self._found[key] = self._vectors.find(word), vector
        for key in wanted if self._vectors.composes else ():
            if (vector := self._vectors.vector_of(to_bytes(key))) and has_direction(vector):
                self._found[key] = vector

    @property
    def composed(self) -> int:
        """How many of the words so far had no row, and were made from their subwords."""
        return len(self._found) - len(self._rows)

    def analogies(self, sections: Questions, multiply: bool = False) -> list[Section]:
        self._find(word for _name, asked in sections for words in asked for word in words)
        rows, found = self._rows, self._found
        seen = [  # the answer must be a row, or it could not be found
            [words for words in asked if all(map(found.get, words)) and words[3] in rows]
            for _, asked in sections
        ]
        queries = [
            Query(
                [(found[a], -1), (found[b], 1), (found[c], 1)],
                [rows[w] for w in (a, b, c) if w in rows],
            )
            for asked in seen
            for a, b, c, _d in asked
        ]
        best = self._searcher.nearest(queries, 1, multiply)
        results = []
        for (name, asked), answerable in zip(sections, seen, strict=True):
            right = sum(
                score > 0 and folded(self._vectors.word(row)) == words[3]
                for words, matches in zip(answerable, best, strict=False)
                for row, score in matches
            )
            results.append(Section(name, right, len(answerable), len(asked)))
        return results

    def pairs(self, name: str, pairs: Pairs) -> PairScore:
        self._find(word for a, b, _score in pairs for word in (a, b))
        found = self._found
        seen = [(found[a], found[b], score) for a, b, score in pairs if a in found and b in found]
        ours, theirs = [cosine(a, b) for a, b, _ in seen], [score for _, _, score in seen]
        return PairScore(name, spearman(ours, theirs), len(seen), len(pairs))
