"""The original's binary format: a header, then each word, a space and its float32 values.

Nothing in it marks where a row ends, so the reader must prove that its reading is the right one.
"""

import math
import re
import struct
from functools import partial
from typing import NamedTuple

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_STORED_WORD_BYTES
from word2vec_cli.files.content import Content, CutShort
from word2vec_cli.files.mapped import watched_mapping, with_pages_mapped_ahead
from word2vec_cli.files.scratch import ScratchFile
from word2vec_cli.vectors._binary import BinaryRows, is_sane, is_wordlike
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Header, Reader, Sample, cut_short, header_line
from word2vec_cli.vectors.rows import write_rows

SAMPLE_ROWS, SAMPLE_VALUES = 50, 16
USUAL = "<f"
OTHER_NUMBERS = {
    ">f": "the big-endian byte order",
    "<d": "a width of 64 bits",
    "<e": "a width of 16 bits",
    ">d": "a width of 64 bits and the big-endian byte order",
}
_LINE_END = re.compile(rb"\r?\n|")


class _Reading(NamedTuple):
    doubt: float  # 0 if the sampled rows are all plausible, and about 1 if none is
    ending: bytes  # of each row


def _try_reading(sample: Sample, header: Header, number: str) -> _Reading:
    body, row_bytes = sample.body, header.size * struct.calcsize(number)
    first_values = struct.Struct(f"{number[0]}{min(header.size, SAMPLE_VALUES)}{number[1]}")
    at, doubts, endings = 0, list[float](), list[bytes]()
    while (
        len(doubts) < SAMPLE_ROWS
        and 0 < (start := body.find(b" ", at) + 1) <= len(body) - row_bytes
    ):
        values = first_values.unpack_from(body, start)
        odd_values = 1 - sum(map(is_sane, values)) / len(values)
        doubts.append(odd_values + (not is_wordlike(body[at : start - 1])))
        endings += _LINE_END.findall(body, start + row_bytes, start + row_bytes + 2)[:1]
        at = start + row_bytes + len(endings[-1])
    if not doubts:
        return _Reading(math.inf, b"")
    all_seen = sample.complete and len(doubts) < SAMPLE_ROWS
    miscounted = all_seen and (len(doubts) != header.rows or bool(body[at:].strip()))
    # Without line ends, a value's byte now and then looks like one.
    return _Reading(sum(doubts) / len(doubts) + miscounted, max(endings, key=endings.count))


def _reader_for(sample: Sample) -> Reader | None:
    if not (header := sample.header):
        return None
    usual = _try_reading(sample, header, USUAL)
    for number, oddity in OTHER_NUMBERS.items() if usual.doubt else ():
        if _try_reading(sample, header, number).doubt < min(usual.doubt - 0.2, 0.2):
            raise UserError(
                f"{sample.name}: its numbers have {oddity}; write them as little-endian float32, "
                "or as text"
            )
    return partial(_read, header, usual)


def _read(header: Header, reading: _Reading, content: Content, most: int) -> Vectors:
    vectors = Vectors(content.name, "binary", header.size)
    rows = BinaryRows(vectors, reading.ending, sane=reading.doubt < 0.2, most=most)
    longest_row = MAX_STORED_WORD_BYTES + 4 * header.size + 3
    if content.in_place:
        data = watched_mapping(content.rest.fileno(), content.name)
        vectors.expect(min(most, header.rows, len(data) // (4 * header.size)))
        vectors.attach(data)
        scan = partial(rows.scan, data, header.end, 0, last=True)
        end = scan() if most < header.rows else with_pages_mapped_ahead(data, scan)
        rest = data[end : end + longest_row]
    else:
        try:
            rest = _copy_rows(content.after(header.end), rows, vectors, longest_row)
        except CutShort:
            raise cut_short(vectors, header) from None
    if len(vectors) < most and (len(vectors) < header.rows or rest.strip()):
        raise cut_short(vectors, header)
    header.check_count(vectors, len(vectors), most)
    return vectors


def _copy_rows(body: Content, rows: BinaryRows, vectors: Vectors, longest_row: int) -> bytes:
    """Into a scratch file, which is mapped in the file's place. Returns what is left over."""
    with ScratchFile() as scratch:
        rest, blocks, last = b"", body.blocks(), False
        while not (last or len(vectors) == rows.most or len(rest) > 3 * longest_row):
            block = next(blocks, None)
            rest, last = rest + (block or b""), block is None
            end = rows.scan(rest, 0, scratch.size, last)
            scratch.append(memoryview(rest)[:end])
            rest = rest[end:]
        vectors.attach(scratch.mapped())
    return rest


FORMAT = Format("binary", _reader_for, partial(write_rows, numbers="raw"), header=header_line)
