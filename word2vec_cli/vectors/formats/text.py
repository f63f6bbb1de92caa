"""The original's text format, and fastText's .vec: a header, then a word and its numbers a line."""

from functools import partial

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import to_text
from word2vec_cli.vectors.contract import Format, Reader, Sample, header_line
from word2vec_cli.vectors.rows import read_lines, trailing_numbers, write_rows

# Control bytes, and bytes that are not UTF-8.
_NEVER_IN_TEXT = frozenset(map(chr, [*range(9), *range(0x0E, 0x20), *range(0xDC80, 0xDD00)]))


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
    textual = len(sample.body) > 8 and _NEVER_IN_TEXT.isdisjoint(to_text(sample.body[:4096])[:-3])
    if textual or all(count >= size for count in counts) or counts[0] >= max(size // 2, 3):
        return partial(read_lines, "text", size, header=header)
    return None


FORMAT = Format("text", _reader_for, write_rows, header=header_line)
AS_THE_ORIGINAL = FORMAT._replace(write=partial(write_rows, numbers="fixed", ending=b" \n"))
