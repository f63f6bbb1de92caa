"""Reads analogy questions, word pairs that people have scored, and dictionaries."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import quoted, to_text
from word2vec_cli.files.lines import cells, fields, numbered_lines
from word2vec_cli.files.streams import display_name
from word2vec_cli.vectors._parse import is_number

Questions = list[tuple[str, list[list[str]]]]
Pairs = list[tuple[str, str, float]]
_QUESTION_HEADING = re.compile(rb"(?:(?:word|w|term)[ _]?[1-4a-d],?){4}", re.IGNORECASE)
_WORD_HEADING = re.compile(rb"(?:word|w|term)[ _]?[12ab]", re.IGNORECASE)
_SCORE_HEADING = re.compile(rb"score|similarity|relatedness|rating|mean|average", re.IGNORECASE)


def folded(word: bytes) -> str:
    """Lower case, with a Turkish İ as a plain i."""
    return to_text(word).lower().replace("i\N{COMBINING DOT ABOVE}", "i")


def _row(line: bytes, least_cells: int) -> list[bytes]:
    """A line of a table, separated by tabs, semicolons, commas or else spaces."""
    marks = (mark for mark in (b"\t", b";", b",") if line.count(mark) >= least_cells - 1)
    mark = next(marks, None)
    row = [cell.strip(b" ") for cell in cells(line, mark)] if mark else fields(line)
    while row and not row[-1]:
        row.pop()
    return [cell for cell in row if cell] if mark == b"\t" and len(fields(line)) == 3 else row


def read_questions(path: str) -> Questions:
    """Sections that start at a `: name` line, with four words a question."""
    sections: Questions = []
    for number, line in numbered_lines(path):
        row = _row(line, 4)
        words = fields(line) if len(fields(line)) == 4 and not (len(row) == 4 and all(row)) else row
        if words and words[0].startswith(b":") and (len(words) != 4 or words[0] == b":"):
            sections.append((to_text(b" ".join(words)[1:].strip()), []))
        elif len(words) == 4 and not _QUESTION_HEADING.fullmatch(b",".join(words)):
            if not sections:
                sections.append(("questions", []))
            sections[-1][1].append([folded(word) for word in words])
        elif line == b"EXIT":
            break
        elif len(words) not in (0, 4) and not line.startswith(b"#"):
            raise UserError(
                f"{display_name(path)}, line {number}: expected four words or ': section', "
                f"not {quoted(line)}"
            )
    if not any(questions for _name, questions in sections):
        raise UserError(f"{display_name(path)} holds no questions; each is a line of four words")
    return sections


def _score(cell: bytes) -> float:
    cell = cell.replace(b",", b".")
    return float(cell) if is_number(cell) and not re.search(rb"[nN#]", cell) else math.nan


def _is_score(cell: bytes) -> bool:
    return math.isfinite(_score(cell))


def _are_tags(column: Sequence[bytes], other: Sequence[bytes]) -> bool:
    """A few short labels, such as parts of speech, beside a column with more values."""
    return max(map(len, column)) < 5 and len(set(column)) < min(len(set(other)), 12)


def _columns(heading: Sequence[bytes], rows: Sequence[Sequence[bytes]]) -> tuple[int, int, int]:
    """Of the two words and the score: the one that is named so, or else the first after them."""
    columns = [*zip(*rows, strict=True)]
    scored = [at for at, each in enumerate(columns) if 2 * sum(map(_is_score, each)) > len(each)]
    words = [at for at in range(len(columns)) if at not in scored]
    indexes = [
        at for at in scored if all(_score(a) + 1 == _score(b) for a, b in pairwise(columns[at]))
    ]
    names = [b""] * (len(columns) - len(heading)) + [*heading]
    if len(headed := [at for at in range(len(columns)) if _WORD_HEADING.fullmatch(names[at])]) == 2:
        words = headed
    elif len(words) > 2 and _are_tags(columns[words[0]], columns[words[2]]):
        del words[0]
    elif len(words) < 2:  # ids, perhaps after an index
        words = [1, 2] if len(columns) > 3 and 0 in indexes else [0, 1]
    scored = [at for at in scored if at not in indexes] or scored
    named = [at for at in scored if _SCORE_HEADING.search(names[at])]
    later = [at for at in scored if at > words[1]]
    return words[0], words[1], [*named, *later, *(scored if words[0] else ()), 2][0]


def read_pairs(path: str) -> Pairs:
    """Two words and a score on each line, under any comments, a title and one heading."""
    lines = [
        (number, line, row)
        for number, line in numbered_lines(path)
        if not line.startswith(b"#") and (row := _row(line, 3))
    ]
    while lines and len(lines[0][2]) < 3:
        del lines[0]
    # A heading has fewer numbers than a row. It may have some: raters' columns are numbered.
    numbers = [sum(map(_is_score, row)) for _, _, row in lines[:2]]
    is_heading = numbers and numbers[0] < max(numbers[-1], 1) and not _is_score(lines[0][2][2])
    heading = lines.pop(0)[2] if is_heading else []
    if not lines:
        raise UserError(f"{display_name(path)} holds no pairs; each is two words and a score")
    width = Counter(len(row) for _, _, row in lines).most_common(1)[0][0]
    a, b, score = _columns(heading, [row for _, _, row in lines if len(row) == width])
    for number, line, row in lines:
        spaced = len(row) != width and row == fields(line) and b"\t" not in line
        if spaced or len(row) <= max(b, score) or not _is_score(row[score]):
            raise UserError(
                f"{display_name(path)}, line {number}: expected two words and a score, "
                f"not {quoted(line)}"
            )
    return [(folded(row[a]), folded(row[b]), _score(row[score])) for _, _, row in lines]


def read_dictionary(path: str) -> list[tuple[bytes, bytes]]:
    """A word and its counterpart on each line. A heading is a pair like any other."""
    pairs = []
    for number, line in numbered_lines(path):
        is_plain = len(fields(line)) == 2 and not re.search(rb'[,;] |^".*"$', line)
        row = fields(line) if is_plain else _row(line, 2)
        if len(row) == 2 or (len(row) > 2 and (row != fields(line) or b"\t" in line)):
            pairs.append((row[0], row[1]))
        elif not line.startswith(b"#"):
            raise UserError(
                f"{display_name(path)}, line {number}: expected two words, not {quoted(line)}"
            )
    if not pairs:
        raise UserError(f"{display_name(path)} holds no pairs; each is a line of two words")
    return pairs
