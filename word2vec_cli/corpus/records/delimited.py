"""Fields of CSV and TSV, under a heading. Every value is text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_UNBROKEN_BYTES
from word2vec_cli.core.words import to_text
from word2vec_cli.corpus.records.columns import BATCH_RECORDS, Columns, no_such_field
from word2vec_cli.files.content import Content, as_stream

TITLE_LINES = 3  # that may stand above the heading
BATCH_BYTES = 1 << 20
_LINE_END = re.compile(r"\r\n|\r|\n")
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]|"")*+(?:"(?![^\t\r\n])|\Z)')


def _heading(name: str, head: str, fields: Sequence[str]) -> tuple[int, str, list[str]]:
    """The lines above it, its delimiter and its names."""
    readings = [
        (
            above,
            mark,
            [
                cell.strip()
                for cell in next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
            ],
        )
        for above, line in enumerate(_LINE_END.split(head, TITLE_LINES + 1)[: TITLE_LINES + 1])
        for mark in "\t,;|"
    ]
    above, mark, names = max(
        readings,
        key=lambda each: (
            len(set(fields) & set(each[2])),
            sum(map(bool, each[2])) > 1,
            -each[0],
            len(each[2]),
        ),
    )
    for field in fields:
        if field not in names:
            raise no_such_field(name, field, [each[:40] for each in names])
        if names.count(field) > 1:
            raise UserError(f"{name} has several columns named '{field}'; rename all but one")
    return above, mark if len(names) > 1 else ",", names


def read_columns(content: Content, fields: Sequence[str]) -> Iterator[Columns]:
    csv.field_size_limit(MAX_UNBROKEN_BYTES)
    name, head = content.name, to_text(content.head)
    above, mark, names = _heading(name, head, fields)
    # Some TSV is quoted as CSV is. In the rest, a quote is just part of the text.
    is_plain = mark == "\t" and '"' in _QUOTED_CELL.sub("", head)
    text = io.TextIOWrapper(as_stream(content.blocks()), "utf-8", "surrogateescape", newline="")
    reader = csv.reader(
        islice(text, above + 1, None),
        delimiter=mark,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    getters = [itemgetter(names.index(field)) for field in fields]
    batch = min(BATCH_BYTES * (head.count("\n") + 1) // len(head), BATCH_RECORDS)
    while True:
        first_line, rows, failure = above + 2 + reader.line_num, list[list[str]](), ""
        try:
            rows.extend(islice(reader, batch))
        except csv.Error as error:
            failure = f"malformed CSV ({error})"
        if failure or set(map(len, rows)) - {len(names)}:
            rows = _checked(name, rows, len(names), first_line, failure)
        elif not rows:
            return
        yield [list(map(getter, rows)) for getter in getters]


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
