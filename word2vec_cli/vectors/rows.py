"""What the formats share: reading lines of numbers, and writing rows a block at a time."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.limits import MAX_STORED_SIZE, MAX_STORED_WORD_BYTES
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.core.words import quoted, to_text
from word2vec_cli.files.content import Content, CutShort
from word2vec_cli.files.lines import fields, last_line_end, recut
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.files.scratch import ScratchFile
from word2vec_cli.vectors._parse import TextRows, is_number, to_number
from word2vec_cli.vectors._render import first_word_with, format_rows
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Header, Sample, cut_short

MAX_LINE_BYTES = MAX_STORED_WORD_BYTES + 64 * MAX_STORED_SIZE
BLOCK_VALUES = 1 << 16
_DECIMAL_COMMA = re.compile(rb"[-+]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)


def trailing_numbers(line: bytes) -> int:
    """How many numbers end the line, after a first field that is taken as the word."""
    values = fields(line)[:0:-1]
    return next((i for i, value in enumerate(values) if not is_number(value)), len(values))


def usual_size(sample: Sample) -> int:
    size = Counter(map(trailing_numbers, sample.lines)).most_common(1)[0][0]
    if _DECIMAL_COMMA.fullmatch(fields(sample.lines[0])[-1]):
        raise UserError(f"{sample.name}, line 1: {_describe_bad_row(sample.lines[0], size)}")
    if size > MAX_STORED_SIZE:
        raise UserError(
            f"{sample.name}: rows of over {MAX_STORED_SIZE:,} numbers are past the limit"
        )
    return size


def are_values(column: Sequence[bytes]) -> bool:
    """Whole numbers may be ids, however they are written. Fractions are not."""
    return all(map(is_number, column)) and 2 * sum(
        to_number(cell) % 1 > 0 for cell in column
    ) > len(column)


def check_not_a_list(name: str, size: int, rows: Sequence[Sequence[bytes]]) -> None:
    if size == 1 and all(row[-1].isdigit() or len(row) > 2 for row in rows):
        raise UserError(
            f"{name} is not a vector file: it is a vocabulary, classes or another list with one "
            "number a line"
        )


def warn_of_nameless(name: str, rows: int) -> None:
    if rows:
        warn(f"{name}: left out {counted(rows, 'row')} whose word is empty")


def _describe_bad_row(line: bytes, size: int) -> str:
    values = fields(line)[1:]
    if comma := next(filter(_DECIMAL_COMMA.fullmatch, values), None):
        return f"'{to_text(comma)}' has a decimal comma; write the numbers with points"
    if len(values) < size:
        return f"expected a word and {size} numbers, but found {len(values)} after the first field"
    if text := next((value for value in values[-size:] if not is_number(value)), None):
        return f"'{to_text(text[:40])}' is not a number"
    return f"expected a word of a usual length and {size} numbers"


def whole_lines(content: Content) -> Iterator[bytes]:
    too_long = f"{content.name} has a line too long to be a word and its vector"
    return recut(content.blocks(), last_line_end, MAX_LINE_BYTES, too_long)


def _parse(
    vectors: Vectors, blocks: Iterable[bytes], most: int, with_words: bool, lines: int = 0
) -> Counter[str]:
    """Into a scratch file, which is mapped. Counts the `rows`, and the `spaced` and `nameless`."""
    size, seen = vectors.size, Counter(lines=lines)
    with ScratchFile() as scratch, Threads(usable_cpus()) as threads:
        for parsed in threads.stream(lambda block: TextRows(block, size, with_words), blocks):
            wanted = min(parsed.count, most - seen["rows"])
            if with_words:
                parsed.add_to(vectors, scratch.size, wanted)
            scratch.append(parsed.values(wanted))
            seen.update(
                lines=parsed.lines, rows=wanted, spaced=parsed.spaced, nameless=parsed.nameless
            )
            if seen["rows"] == most:
                break
            if parsed.bad_line is not None:
                cause = _describe_bad_row(b"word " * (not with_words) + parsed.bad_line, size)
                raise UserError(f"{vectors.name}, line {seen['lines'] + 1}: {cause}")
        vectors.attach(scratch.mapped())
    return seen


def read_numbers(vectors: Vectors, blocks: Iterable[bytes], most: int) -> int:
    """Lines without words. Returns how many there were; the caller adds their words."""
    return _parse(vectors, blocks, most, with_words=False)["rows"]


def read_lines(
    format_name: str,
    size: int,
    content: Content,
    most: int,
    header: Header | None = None,
    respell: Callable[[Vectors], Sequence[bytes] | None] = lambda _: None,
) -> Vectors:
    """A word and its numbers a line. `respell` may give other words for the rows."""
    vectors, start = Vectors(content.name, format_name, size), header.end if header else 0
    try:
        blocks, lines = whole_lines(content.after(start)), len(content.head[:start].splitlines())
        seen = _parse(vectors, blocks, most, True, lines)
    except CutShort:
        raise cut_short(vectors, header) from None
    if words := respell(vectors):
        storage, vectors = vectors.storage, Vectors(content.name, format_name, size)
        vectors.add_words(words, 0, 4 * size)
        vectors.attach(storage)
    elif seen["spaced"]:
        warn(
            f"{content.name} has {counted(seen['spaced'], 'row')} with more than a word and {size} "
            f"numbers; all before the last {size} was taken as the word"
        )
    warn_of_nameless(content.name, seen["nameless"])
    if header and len(vectors):
        header.check_count(vectors, len(vectors) + seen["nameless"], most)
    return vectors


def write_rows(
    vectors: Vectors,
    rows: array[int],
    file: IO[bytes],
    header: bytes,
    with_words: bool = True,
    numbers: str = "exact",  # digits that lose no bit, "fixed" six decimals, or "raw" floats
    separator: bytes = b" ",
    ending: bytes = b"\n",
) -> None:
    if (word := first_word_with(vectors, rows, b"\t\n\r" + b" " * with_words)) is not None:
        raise UserError(
            f"this format cannot carry the word {quoted(word)}, which is empty or holds a space, "
            "tab or line end; leave it out with --words, or use --to npy"
        )
    file.write(header)
    step = max(1, BLOCK_VALUES // vectors.size)
    parts = (rows[block] for block in blocks(len(rows), step))
    with Threads(usable_cpus()) as threads:
        for block in threads.stream(
            lambda part: format_rows(vectors, part, with_words, numbers, separator, ending), parts
        ):
            check_watched()
            file.write(block)
