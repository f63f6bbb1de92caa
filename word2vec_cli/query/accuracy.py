"""Scores vectors on analogy questions and on word pairs that people have rated."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from word2vec_cli.errors import UserError
from word2vec_cli.files.lines import fields, numbered_lines
from word2vec_cli.files.streams import display_name
from word2vec_cli.query.search import Query, Searcher
from word2vec_cli.vectors._parse import is_number
from word2vec_cli.words import quoted, to_text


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
    def of(cls, sections: Sequence[Section]) -> "Totals":
        def added(name: str, parts: Sequence[Section]) -> Section:
            return Section(name, *(sum(part[field] for part in parts) for field in (1, 2, 3)))  # type: ignore[misc]

        return cls(
            added("total", sections),
            added("semantic", [section for section in sections if not section.syntactic]),
            added("syntactic", [section for section in sections if section.syntactic]),
        )


Questions = list[tuple[str, list[list[str]]]]
Pairs = list[tuple[str, str, float]]


def _folded(word: bytes) -> str:
    return to_text(word).lower()


def read_questions(path: str) -> Questions:
    """Sections that start at a `: name` line, with four words a question."""
    sections: Questions = []
    for number, line in numbered_lines(path):
        words = fields(line)
        if line.startswith(b":") and (len(words) != 4 or words[0] == b":"):
            sections.append((to_text(line[1:].strip()), []))
        elif len(words) == 4:
            if not sections:
                sections.append(("questions", []))
            sections[-1][1].append([_folded(word) for word in words])
        elif line == b"EXIT":
            break
        elif not line.startswith(b"#"):
            raise UserError(
                f"{display_name(path)}, line {number}: expected four words or ': section', "
                f"not {quoted(line)}"
            )
    if not any(questions for _name, questions in sections):
        raise UserError(f"{display_name(path)} holds no questions; each is a line of four words")
    return sections


def _cells(line: bytes) -> list[bytes]:
    """A line of a table, separated by tabs, semicolons, commas or else spaces."""
    import csv

    delimiter = next((mark for mark in "\t;," if line.count(mark.encode()) > 1), None)
    if delimiter is None:
        return fields(line)
    text = line.decode("latin-1")[: csv.field_size_limit()]
    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip(" ").encode("latin-1") for cell in cells if cell.strip(" ")]


def read_pairs(path: str) -> Pairs:
    """Two words and a score on each line, under any comments, a title and one heading."""
    pairs: Pairs = []
    started = False
    for number, line in numbered_lines(path):
        if line.startswith(b"#") or not (cells := _cells(line)):
            continue
        score = re.sub(rb"^([-+]?\d+),(\d+)$", rb"\1.\2", cells[-1])
        if len(cells) == 3 and is_number(score) and math.isfinite(float(score)):
            pairs.append((_folded(cells[0]), _folded(cells[1]), float(score)))
        elif started:
            raise UserError(
                f"{display_name(path)}, line {number}: expected two words and a score, "
                f"not {quoted(line)}"
            )
        started = started or len(cells) >= 3
    if not pairs:
        raise UserError(f"{display_name(path)} holds no pairs; each is two words and a score")
    return pairs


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

    def _find_rows(self, words: Iterable[str]) -> None:
        wanted = set(words) - self._rows.keys()
        for word in self._vectors.words:
            if (key := _folded(word)) in wanted:
                wanted.remove(key)
                row = self._vectors.find(word)
                if self._searcher.directions.has_direction(row):
                    self._rows[key] = row

    def analogies(self, sections: Questions, multiply: bool = False) -> list[Section]:
        self._find_rows(word for _name, asked in sections for words in asked for word in words)
        rows = self._rows
        seen = [
            [words for words in asked if all(map(rows.__contains__, words))]
            for _name, asked in sections
        ]
        queries = [
            Query([(rows[a], -1), (rows[b], 1), (rows[c], 1)], (rows[a], rows[b], rows[c]))
            for asked in seen
            for a, b, c, _d in asked
        ]
        best = self._searcher.nearest(queries, 1, multiply)
        results = []
        for (name, asked), answerable in zip(sections, seen, strict=True):
            right = sum(
                score > 0 and _folded(self._vectors.word(row)) == words[3]
                for words, matches in zip(answerable, best, strict=False)
                for row, score in matches
            )
            results.append(Section(name, right, len(answerable), len(asked)))
        return results

    def pairs(self, name: str, pairs: Pairs) -> PairScore:
        self._find_rows(word for a, b, _score in pairs for word in (a, b))
        rows, cosine = self._rows, self._searcher.directions.cosine
        seen = [(rows[a], rows[b], score) for a, b, score in pairs if a in rows and b in rows]
        ours, theirs = [cosine(a, b) for a, b, _ in seen], [score for _, _, score in seen]
        return PairScore(name, spearman(ours, theirs), len(seen), len(pairs))
