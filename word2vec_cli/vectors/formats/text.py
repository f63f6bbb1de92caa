"""The original's text format, and fastText's .vec: a header, then a word and its numbers a line."""

import re
from array import array
from functools import partial
from typing import IO

from word2vec_cli.errors import UserError
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.format import Format, Reader, Sample
from word2vec_cli.vectors.rows import read_lines, trailing_numbers, write_rows
from word2vec_cli.words import to_text

# Control bytes, and bytes that are not UTF-8.
_NEVER_IN_TEXT = re.compile("[\0-\x08\x0e-\x1f\udc80-\udcff]")


def _reader_for(sample: Sample) -> Reader | None:
    if not (header := sample.header):
        return None
    size, counts = header.size, [trailing_numbers(line) for line in sample.lines]
    if len(counts) >= 3 and min(counts) == max(counts) > size:
        raise UserError(
            f"{sample.name}: the header gives size {size}, but the rows hold {counts[0]} numbers; "
            "correct the first line"
        )
    # Damaged text is still text: it should get an error with its line, not be read as floats.
    textual = len(sample.body) > 8 and not _NEVER_IN_TEXT.search(to_text(sample.body[:4096])[:-3])
    if textual or all(count >= size for count in counts) or counts[0] >= max(size // 2, 3):
        return partial(read_lines, "text", size, header=header)
    return None


def _write(vectors: Vectors, rows: "array[int]", file: IO[bytes]) -> None:
    write_rows(vectors, rows, file, header=True)


def _write_as_the_original(vectors: Vectors, rows: "array[int]", file: IO[bytes]) -> None:
    write_rows(vectors, rows, file, header=True, numbers="fixed", ending=b" \n")


FORMAT = Format("text", _reader_for, _write)
AS_THE_ORIGINAL = FORMAT._replace(write=_write_as_the_original)
