"""What a vector format is: a test of content that gives a reader, and a writer."""

import re
from array import array
from collections.abc import Callable
from functools import cached_property
from typing import IO, NamedTuple

from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.limits import MAX_DISTINCT_WORDS, MAX_STORED_SIZE
from word2vec_cli.files.content import Content
from word2vec_cli.files.kinds import looks_binary
from word2vec_cli.vectors._vectors import Vectors

SAMPLE_LINES = 20
_HEADER = re.compile(rb"\s*([-+]?\d{1,30})[ \t]+([-+]?\d{1,30})[ \t]*(?:\r\n|\r|\n|\Z)")


class Header(NamedTuple):
    """The `rows size` line that starts the original's two formats."""

    rows: int
    size: int
    end: int

    def check_count(self, vectors: Vectors, found: int, most: int) -> None:
        if found != self.rows and len(vectors) < most:
            warn(f"{vectors.name} has {counted(found, 'row')}, but its header says {self.rows:,}")


class Sample:
    """The start of a file, as the tests of content look at it."""

    def __init__(self, path: str, content: Content) -> None:
        self.path, self.name, self.head = path, content.name, content.head
        self.complete = content.complete

    @cached_property
    def header(self) -> Header | None:
        found = _HEADER.match(self.head)
        if not found or found[0].startswith((b" 0", b"\t0")):  # pandas' heading of two columns
            return None
        rows, size = int(found[1]), int(found[2])
        if not (0 <= rows <= MAX_DISTINCT_WORDS and 0 < size <= MAX_STORED_SIZE):
            raise UserError(
                f"{self.name}: the header claims {rows:,} rows of size {size:,}; a vector file has "
                f"up to {MAX_DISTINCT_WORDS:,} rows of size 1 to {MAX_STORED_SIZE:,}"
            )
        return Header(rows, size, found.end())

    @cached_property
    def body(self) -> bytes:
        return self.head[self.header.end :] if self.header else self.head

    @cached_property
    def lines(self) -> list[bytes]:
        """The first whole lines after any header, without blank ones. Binary data has none."""
        if not self.header and looks_binary(self.head):
            return []
        lines = self.body.splitlines()
        whole = lines if self.complete or len(lines) == 1 else lines[:-1]
        return [line for line in whole if line.strip(b" \t")][:SAMPLE_LINES]


Reader = Callable[[Content, int], Vectors]  # reads up to so many rows
# It writes the header that it is given only once it has accepted the words.
Writer = Callable[[Vectors, "array[int]", IO[bytes], bytes], None]  # writes those rows


class Format(NamedTuple):
    name: str
    reader_for: Callable[[Sample], Reader | None]  # nothing, if the content is not of this format
    write: Writer | None = None
    has_word_list: bool = False  # the file holds only numbers, and its words lie beside it
    compresses: bool = True
    header: Callable[[int, int], bytes] = lambda _rows, _size: b""  # what precedes the rows


def header_line(rows: int, size: int) -> bytes:
    return b"%d %d\n" % (rows, size)


def cut_short(vectors: Vectors, header: Header | None) -> UserError:
    expected = f"{header.rows:,}" if header else "more"
    return UserError(
        f"{vectors.name} is cut short or damaged: expected {expected} rows and found "
        f"{len(vectors):,}; fetch or copy it again"
    )
