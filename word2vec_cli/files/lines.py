"""Inputs that are read a line at a time: word lists, questions, scored pairs, queries."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.content import Content
from word2vec_cli.files.kinds import check_is_text
from word2vec_cli.files.streams import open_content

MAX_LINE_BYTES = 1 << 20
_COUNTED = re.compile(rb"([^ \t]+)[ \t]+\d+")


def last_line_end(block: bytes) -> int:
    """Where the block's last whole line ends, or 0. A CR at the very end may be half of a CRLF."""
    return block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1


def recut(
    blocks: Iterable[bytes], last_cut: Callable[[bytes], int], most: int, too_long: str
) -> Iterator[bytes]:
    """Carries what follows each block's last cut over to the next, up to `most` bytes of it."""
    carried: list[bytes] = []
    for block in blocks:
        if cut := last_cut(block):
            yield b"".join([*carried, memoryview(block)[:cut]])
            carried = []
        carried.append(block[cut:])
        if sum(map(len, carried)) > most:
            raise UserError(too_long)
    if rest := b"".join(carried):
        yield rest


def split_lines(blocks: Iterable[bytes], name: str) -> Iterator[list[bytes]]:
    """The lines that each block completes. Not even a lone CR waits for the next block."""
    too_long, skipped = f"{name} has a line too long to be an entry or a query", codecs.BOM_UTF8
    for block in recut(
        blocks, lambda block: max(map(block.rfind, b"\n\r")) + 1, MAX_LINE_BYTES, too_long
    ):
        yield block.removeprefix(skipped).splitlines()
        skipped = b"\n" if block.endswith(b"\r") else b""  # the other half of a CRLF


@contextmanager
def open_text(path: str) -> Iterator[Content]:
    with open_content(path) as content:
        check_is_text(content.name, content.head)
        yield content


def line_batches(path: str) -> Iterator[list[bytes]]:
    with open_text(path) as content:
        yield from split_lines(content.blocks(), content.name)


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number and without the spaces around it."""
    for number, line in enumerate(chain.from_iterable(line_batches(path)), 1):
        if stripped := line.strip(b" \t"):
            yield number, stripped


def fields(line: bytes) -> list[bytes]:
    """Splits at spaces and tabs only: every other byte can be part of a word."""
    return [field for field in line.replace(b"\t", b" ").split(b" ") if field]


def cells(line: bytes, delimiter: bytes) -> list[bytes]:
    """A row of a table. Where its quotes are not CSV's, they belong to the words."""
    if b'"' in line:
        import csv

        rows = csv.reader(
            [line.decode("latin-1")],
            delimiter=delimiter.decode(),
            strict=True,
            skipinitialspace=True,
        )
        try:
            return [cell.encode("latin-1") for cell in next(rows)]
        except csv.Error:
            pass
    return fields(line) if delimiter == b" " else line.split(delimiter)


def read_word_list(path: str) -> list[bytes]:
    return [line for _number, line in numbered_lines(path)]


def without_count(entry: bytes) -> bytes:
    """The word of a `word count` line, as `-save-vocab` writes it, or else the whole entry."""
    return counted[1] if (counted := _COUNTED.fullmatch(entry)) else entry


def all_counted(entries: Sequence[bytes]) -> bool:
    return len(entries) > 1 and all(map(_COUNTED.fullmatch, entries))
