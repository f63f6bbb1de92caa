"""Small inputs that are read a line at a time: word lists, questions, scored pairs."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from word2vec_cli.errors import UserError
from word2vec_cli.files.text import open_text

MAX_LINE_BYTES = 1 << 20


def split_lines(blocks: Iterable[bytes], name: str) -> Iterator[list[bytes]]:
    """The lines that each block completes."""
    partial, skipped = b"", codecs.BOM_UTF8
    for block in blocks:
        lines = (partial + block).removeprefix(skipped).splitlines()
        partial = b"" if block.endswith((b"\n", b"\r")) or not lines else lines.pop()
        skipped = b"\n" if block.endswith(b"\r") else b""  # the other half of a CRLF
        if len(partial) > MAX_LINE_BYTES:
            raise UserError(f"{name} has a line too long to be an entry or a query")
        yield lines
    yield [partial] if partial else []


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


def read_word_list(path: str) -> list[bytes]:
    return [line for _number, line in numbered_lines(path)]


def without_count(entry: bytes) -> bytes:
    """The word of a `word count` line, as `-save-vocab` writes it, or else the whole entry."""
    parts = fields(entry)
    return parts[0] if len(parts) == 2 and parts[1].isdigit() else entry
