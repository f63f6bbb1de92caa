"""Small inputs that are read a line at a time: word lists, questions, scored pairs."""

from collections.abc import Iterator

from word2vec_cli.errors import UserError
from word2vec_cli.files.text import open_text, text_blocks


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number and without the spaces around it."""
    number, partial = 0, b""
    with open_text(path) as content:
        for block in text_blocks(content):
            lines = (partial + block).splitlines()
            partial = b"" if block.endswith((b"\n", b"\r")) else lines.pop()
            if len(partial) > 1 << 24:
                raise UserError(f"{content.name}, line {number + 1}: too long to be a list entry")
            for line in lines:
                number += 1
                if line := line.strip(b" \t"):
                    yield number, line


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
