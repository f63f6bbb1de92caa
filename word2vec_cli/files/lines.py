"""Small inputs that are read a line at a time: word lists, questions, scored pairs."""

from collections.abc import Iterator
from itertools import chain

from word2vec_cli.errors import UserError
from word2vec_cli.files.text import open_text, text_blocks

MAX_LINE_BYTES = 1 << 20


def line_batches(path: str) -> Iterator[list[bytes]]:
    partial = b""
    with open_text(path) as content:
        for block in text_blocks(content):
            lines = (partial + block).splitlines()
            partial = b"" if block.endswith((b"\n", b"\r")) else lines.pop()
            if len(partial) > MAX_LINE_BYTES:
                raise UserError(f"{content.name} has a line too long to be an entry or a query")
            yield lines


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number and without the spaces around it."""
    for number, line in enumerate(chain.from_iterable(line_batches(path)), 1):
        if stripped := line.strip(b" \t"):
            yield number, stripped


def fields(line: bytes) -> list[bytes]:
    """Splits at spaces and tabs only: every other byte can be part of a word."""
    return [field for field in line.replace(b"\t", b" ").split(b" ") if field]


def read_word_list(path: str) -> list[bytes]:
    """A word a line. A count after the word, as `-save-vocab` writes it, is passed over."""
    words = []
    for _number, line in numbered_lines(path):
        parts = fields(line)
        words.append(parts[0] if len(parts) == 2 and parts[1].isdigit() else line)
    return words
