"""Tables from pandas, R or a spreadsheet: CSV, or any rows under a heading. They are only read."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.content import Content
from word2vec_cli.files.lines import cells
from word2vec_cli.vectors._parse import is_number
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Reader, Sample
from word2vec_cli.vectors.rows import (
    are_values,
    check_not_a_list,
    read_numbers,
    warn_of_nameless,
    whole_lines,
)

MOST_TITLE_LINES = 4
_WORD_COLUMN = b"word words token tokens term id index key label name item node".split()

Row = list[bytes]


class _Table(NamedTuple):
    delimiter: bytes
    skipped: int  # lines of titles and heading
    width: int
    word_column: int
    value_columns: list[int]


def _is_value(cell: bytes) -> bool:
    return is_number(cell.strip().replace(b",", b"."))


def _is_empty(line: bytes) -> bool:
    return not line.strip(b" \t,;")


def _counts_up(cells: Sequence[bytes]) -> bool:
    whole = len(cells) > 1 and all(cell.isdigit() and len(cell) < 19 for cell in cells)
    return whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _row(line: bytes, delimiter: bytes) -> Row:
    return [cell.strip(b" ") or cell for cell in cells(line, delimiter)]


def _is_heading(line: Row, row: Row) -> bool:
    """Names, or the columns' numbers. R and pandas give the words' column none."""
    if len(row) - len(line) not in (0, 1) or len(row) < 2:
        return False
    names = line[1 - len(row) :]
    if not any(map(_is_value, names)):
        return all(names[:-1]) and any(names)
    named = len(line) < len(row) or line[-1 if line[0].isdigit() else 0].lower() in (
        b"",
        *_WORD_COLUMN,
    )
    numbers = [number for cell in line if (number := cell.removesuffix(b".0" * named)).isdigit()]
    return (
        len(numbers) >= len(row) - 2
        and _counts_up(numbers)
        and numbers[0] in (b"0", b"1")
        and (named or len(numbers) >= (4 if numbers[0] == b"0" else 8))
        and any(re.search(rb"\d[.,]\d", cell) for cell in row)
    )


def _lines_above_the_rows(rows: Sequence[Row]) -> int:
    """A heading, with any titles over it. A line that is mostly numbers is no title."""
    for count, (line, row) in enumerate(pairwise(rows[: MOST_TITLE_LINES + 2]), 1):
        if any(map(_is_value, row)) and _is_heading(line, row):
            return count
        if 2 * sum(map(_is_value, line)) > max(len(line), 2):
            break
    return 0


def _word_column(columns: Sequence[Sequence[bytes]], has_index: bool) -> int | None:
    """The one column of text. Without one, the first holds ids, unless they follow an index."""
    texts = [
        at
        for at, each in enumerate(columns)
        if 2 * sum(map(_is_value, each)) < sum(map(bool, each))
    ]
    if texts:
        return texts[0] if len(texts) == 1 else None
    are_ids = [all(cell.removesuffix(b".0").isdigit() for cell in each) for each in columns]
    return int(has_index and are_ids[1] and not all(are_ids))


def _table_in(lines: Sequence[bytes], delimiter: bytes) -> tuple[_Table, list[Row]] | None:
    rows = [_row(line, delimiter) for line in lines]
    skipped = _lines_above_the_rows(rows)
    width = len(rows[skipped])
    # Without a heading, spaces and tabs are left to the faster formats, and commas may be words.
    if width < 2 or (not skipped and (delimiter.isspace() or b" " in rows[0][-1].strip())):
        return None
    rows = [row for row in rows[skipped:] if len(row) == width]
    columns = [*zip(*rows, strict=True)]
    has_index = skipped > 0 and _counts_up(columns[0])
    if (word := _word_column(columns, has_index)) is None:
        return None
    values = [at for at in range(has_index, width) if at != word and any(columns[at])]
    return (_Table(delimiter, skipped, width, word, values), rows) if values else None


def _reader_for(sample: Sample) -> Reader | None:
    lines = [line for line in sample.lines if not _is_empty(line)]
    for delimiter in (b"\t", b";", b",", b" ") if lines else ():
        if delimiter in lines[-1] and (found := _table_in(lines, delimiter)):
            table, rows = found
            if are_values([row[table.word_column] for row in rows]):
                raise UserError(f"{sample.name} holds numbers but no words; add a column of them")
            check_not_a_list(
                sample.name,
                len(table.value_columns),
                [[row[table.value_columns[0]]] for row in rows],
            )
            return partial(_read, table)
    return None


def _numbers(table: _Table, content: Content, words: list[bytes]) -> Iterator[bytes]:
    """Each block's lines without their words, which go to `words`."""
    number, to_skip = 0, table.skipped
    for block in whole_lines(content):
        lines = []
        for line in block.splitlines():
            number += 1
            if to_skip or _is_empty(line):
                to_skip -= not _is_empty(line)
                lines.append(b"")
                continue
            row = _row(line, table.delimiter)
            if len(row) == table.width + 1 and row[:2] == [b"", b""]:  # the delimiter, as a word
                row[:2] = [table.delimiter]
            if len(row) != table.width:
                raise UserError(
                    f"{content.name}, line {number}: expected {table.width} cells, but found "
                    f"{len(row)}; quote any word that holds the separator"
                )
            words.append(row[table.word_column])
            values = [row[at].strip() or b"nan" for at in table.value_columns]
            lines.append(b" ".join(values).replace(b",", b".") if words[-1] else b"")
        yield b"\n".join([*lines, b""])


def _read(table: _Table, content: Content, most: int) -> Vectors:
    vectors, words = Vectors(content.name, "table", len(table.value_columns)), list[bytes]()
    count = read_numbers(vectors, _numbers(table, content, words), most)
    warn_of_nameless(content.name, words.count(b""))
    vectors.add_words(islice(filter(None, words), count), 0, 4 * vectors.size)
    return vectors


FORMAT = Format("table", _reader_for)
