"""Fields of CSV and TSV, under a heading. Every value is text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_UNBROKEN_BYTES
from word2vec_cli.corpus.records.columns import Columns, no_such_field
from word2vec_cli.files.content import Content, as_stream

TITLE_LINES = 3  # that may stand above the heading
BATCH_BYTES = 1 << 16  # a larger batch's strings would leave the cache, and be paged in anew
SAMPLE_BYTES = 1 << 19  # from which the way of quoting is judged
Quoting = dict[str, Any]
DOUBLED: Quoting = {}
BACKSLASHED: Quoting = {"escapechar": "\\"}  # as Spark writes
UNQUOTED: Quoting = {"quoting": csv.QUOTE_NONE}  # a quote is just part of the text
_QUOTING_MARK = re.compile(r'"+|\\[\\"]?')
_LINE_END = re.compile(r"\r\n|\r|\n")


def _with_plain_backslashes_doubled(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """The reader takes every backslash for an escape. Spark writes one only before a quote or,
    between quotes, before another backslash."""
    in_quotes = False

    def respelled(mark: re.Match[str]) -> str:
        nonlocal in_quotes
        if mark[0][0] == '"' and len(mark[0]) % 2:
            # Only a quote that begins a value opens one, so not the one in: 5" nail
            at = mark.start()
            while at and mark.string[at - 1] == " ":
                at -= 1
            in_quotes = not in_quotes and (at == 0 or mark.string[at - 1] == delimiter)
        is_plain = mark[0] == "\\" or (mark[0] == "\\\\" and not in_quotes)
        return 2 * mark[0] if is_plain else mark[0]

    # Most lines have no backslash, and quotes in pairs whose second cannot begin a value.
    is_simple = re.compile(rf'(?:[^"\\]*+"[^"\\]*+(?<![ {delimiter}])")*+[^"\\]*+').fullmatch
    for line in lines:
        yield line if not in_quotes and is_simple(line) else _QUOTING_MARK.sub(respelled, line)


class Heading(NamedTuple):
    names: list[str]
    delimiter: str
    end: int  # in lines

    def rows(self, lines: Iterable[str], quoting: Quoting) -> Any:
        if quoting is BACKSLASHED:
            lines = _with_plain_backslashes_doubled(lines, self.delimiter)
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=True, strict=True, **quoting
        )


def _heading(name: str, lines: list[str], fields: Sequence[str]) -> Heading:
    readings = []
    for above in range(TITLE_LINES + 1):
        for mark in ",\t;|":
            reader = csv.reader(lines[above:], delimiter=mark, skipinitialspace=True)
            names = [cell.strip() for cell in next(reader, [])]
            merit = len(set(fields) & set(names)), sum(map(bool, names)) > 1, -above, len(names)
            readings.append((merit, Heading(names, mark, above + reader.line_num)))
    heading = max(readings, key=itemgetter(0))[1]
    for field in fields:
        if field not in heading.names:
            raise no_such_field(name, field, [each[:40] for each in heading.names])
        if heading.names.count(field) > 1:
            raise UserError(f"{name} has several columns named '{field}'; rename all but one")
    return heading


def _quoting(heading: Heading, lines: list[str]) -> Quoting:
    """The way of quoting under which the most of these lines make sound rows."""

    def merit(quoting: Quoting) -> tuple[int, int]:
        reader, sound_lines, rows = heading.rows(lines, quoting), 0, 0
        with suppress(csv.Error):
            for row in reader:
                if row and len(row) != len(heading.names):
                    break
                sound_lines, rows = reader.line_num, rows + 1
        return sound_lines, rows

    ways = [DOUBLED, *[UNQUOTED] * (heading.delimiter == "\t")]
    return max(ways + [BACKSLASHED] * ('\\"' in "".join(lines)), key=merit)


def read_columns(content: Content, fields: Sequence[str]) -> Iterator[Columns]:
    csv.field_size_limit(MAX_UNBROKEN_BYTES)
    text = io.TextIOWrapper(as_stream(content.blocks()), "utf-8", "surrogateescape", newline="")
    lines = text.readlines(BATCH_BYTES)
    heading = _heading(content.name, lines, fields)
    getters = [itemgetter(heading.names.index(field)) for field in fields]
    lines, done = lines[heading.end :] or text.readlines(BATCH_BYTES), heading.end
    quoting = None  # until the first quote, every way gives the same
    while lines:
        if quoting is None and '"' in "".join(lines):
            lines += text.readlines(SAMPLE_BYTES)
            quoting = _quoting(heading, lines)
        # Rows of several lines make it read on into the text.
        reader = heading.rows(chain(lines, text), quoting or DOUBLED)
        rows, failure = list[list[str]](), ""
        try:
            rows.extend(islice(reader, len(lines)))
        except csv.Error as error:
            failure = f"malformed CSV ({error})"
        if failure or set(map(len, rows)) != {len(heading.names)}:
            rows = _checked(content.name, rows, len(heading.names), done + 1, failure)
        yield [list(map(getter, rows)) for getter in getters]
        lines, done = text.readlines(BATCH_BYTES), done + reader.line_num


def _checked(
    name: str, rows: list[list[str]], width: int, line: int, failure: str
) -> list[list[str]]:
    """Without blank lines, unless they are the empty values of a single column."""
    for row in rows:
        if len(row) != width and (len(row) > 1 or "".join(row).strip()):
            failure = f"expected {width} fields, as in the heading, but found {len(row)}"
            break
        line += 1 + sum(len(_LINE_END.findall(cell)) for cell in row)
    if failure:
        raise UserError(f"{name}, line {line}: {failure}")
    return [row or [""] for row in rows if width in (1, len(row))]
