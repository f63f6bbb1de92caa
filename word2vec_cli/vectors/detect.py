"""Tells a vector file's format from its first bytes."""

import re
from collections import Counter
from typing import NamedTuple

from word2vec_cli.errors import UserError
from word2vec_cli.files.kinds import known_kind, looks_binary
from word2vec_cli.files.lines import fields
from word2vec_cli.limits import MAX_DISTINCT_WORDS, MAX_STORED_SIZE
from word2vec_cli.vectors._parse import is_number
from word2vec_cli.words import to_text

SAMPLE_LINES = 20
_HEADER = re.compile(rb"\s*([-+]?\d{1,30})[ \t]+([-+]?\d{1,30})[ \t]*(?:\r\n|\r|\n|\Z)")
_DECIMAL_COMMA = re.compile(rb"[-+]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)
# Control bytes, and bytes that are not UTF-8.
_NEVER_IN_TEXT = re.compile("[\0-\x08\x0e-\x1f\udc80-\udcff]")


class Shape(NamedTuple):
    format: str  # binary, text, glove, npy or projector
    size: int = 0
    rows: int | None = None  # as the header claims
    header_bytes: int = 0


def _trailing_numbers(line: bytes) -> int:
    """How many numbers end the line, after a first field that is taken as the word."""
    values = fields(line)[:0:-1]
    return next((i for i, value in enumerate(values) if not is_number(value)), len(values))


def _sample(head: bytes, whole: bool) -> list[bytes]:
    lines = head.splitlines()
    complete = lines if whole or len(lines) == 1 else lines[:-1]
    return [line for line in complete if line.strip(b" \t")][:SAMPLE_LINES]


def describe_bad_row(line: bytes, size: int) -> str:
    values = fields(line)[1:]
    if comma := next(filter(_DECIMAL_COMMA.fullmatch, values), None):
        return f"'{to_text(comma)}' has a decimal comma; write the numbers with points"
    if len(values) < size:
        return f"expected a word and {size} numbers, but found {len(values)} after the first field"
    if text := next((value for value in values[-size:] if not is_number(value)), None):
        return f"'{to_text(text[:40])}' is not a number"
    return f"expected a word of a usual length and {size} numbers"


def _with_header(name: str, header: re.Match[bytes], body: bytes, whole: bool) -> Shape:
    rows, size = int(header[1]), int(header[2])
    if not (0 <= rows <= MAX_DISTINCT_WORDS and 0 < size <= MAX_STORED_SIZE):
        raise UserError(
            f"{name}: the header claims {rows:,} rows of size {size:,}; a vector file has up to "
            f"{MAX_DISTINCT_WORDS:,} rows of size 1 to {MAX_STORED_SIZE:,}"
        )
    lines = _sample(body, whole)
    counts = [_trailing_numbers(line) for line in lines]
    if len(counts) >= 3 and min(counts) == max(counts) > size:
        raise UserError(
            f"{name}: the header gives size {size}, but the rows hold {counts[0]} numbers; "
            "correct the first line"
        )
    all_rows = all(count >= size for count in counts)
    # Damaged text is still text: it should get an error with its line, not be read as floats.
    textual = len(body) > 8 and not _NEVER_IN_TEXT.search(to_text(body[:4096])[:-3])
    is_text = all_rows or textual or counts[0] >= max(size // 2, 3)
    return Shape("text" if is_text else "binary", size, rows, header.end())


def detect(name: str, head: bytes, whole: bool, has_word_list: bool) -> Shape:
    """`whole` says that `head` is the entire file."""
    if not head.strip():
        raise UserError(f"{name} is empty; if it was downloaded, fetch it again")
    if head.startswith(b"\x93NUMPY"):
        return Shape("npy")
    if kind := known_kind(head):
        raise UserError(f"{name} is not a vector file: it is {kind}")
    if re.match(rb"\s*<(!doctype|html|head|\?xml)", head, re.IGNORECASE):
        raise UserError(f"{name} is a web page, not a vector file; download the file it links to")
    if header := _HEADER.match(head):
        return _with_header(name, header, head[header.end() :], whole)

    lines = _sample(head, whole)
    if looks_binary(head) or not lines:
        raise UserError(f"{name} is not a vector file: it holds binary data with no header")
    size = Counter(map(_trailing_numbers, lines)).most_common(1)[0][0]
    if any(_DECIMAL_COMMA.fullmatch(value) for value in fields(lines[0])[-1:]):
        raise UserError(f"{name}, line 1: {describe_bad_row(lines[0], size)}")
    if not size:
        raise UserError(
            f"{name} is not a vector file: its lines do not end in numbers set apart by spaces "
            f"or tabs; if it is a corpus, make vectors with: word2vec -train {name} -output FILE"
        )
    if size > MAX_STORED_SIZE:
        raise UserError(f"{name}: rows of over {MAX_STORED_SIZE:,} numbers are past the limit")
    first_fields = [fields(line)[0] for line in lines]
    like_values = b"\t" in lines[0] and all(b"." in field for field in first_fields)
    if all(map(is_number, first_fields)) and (has_word_list or like_values):
        return Shape("projector", size + 1)
    return Shape("glove", size)
