"""Opens any vector file. A plain binary one is mapped where it lies; the values of every other
kind go to a scratch file, which is mapped in its place."""

import os
import sys
from collections.abc import Iterator

from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.lines import read_word_list
from word2vec_cli.files.scratch import ScratchFile, map_file
from word2vec_cli.files.streams import HEAD_BYTES, Content, CutShort, open_content
from word2vec_cli.files.text import last_line_end
from word2vec_cli.limits import MAX_STORED_SIZE, MAX_STORED_WORD_BYTES
from word2vec_cli.machine import Threads, io_threads
from word2vec_cli.vectors._parse import TextRows, scan_binary
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.detect import Shape, describe_bad_row, detect
from word2vec_cli.words import quoted

MAX_LINE_BYTES = MAX_STORED_WORD_BYTES + 64 * MAX_STORED_SIZE


def word_list_path(path: str) -> str:
    """Where the words are for a format that holds only numbers."""
    return path + ".words"


def open_vectors(path: str, limit: int | None = None) -> Vectors:
    """Reads the file's first `limit` rows, or all of them."""
    most = limit or sys.maxsize
    with open_content(path) as content:
        content = _with_first_rows(content)
        has_list = os.path.exists(word_list_path(path))
        shape = detect(content.name, content.head, len(content.head) < HEAD_BYTES, has_list)
        if shape.format == "npy":
            vectors = _read_npy(content, most)
        else:
            vectors = Vectors(content.name, shape.format, shape.size)
            read_rows = _read_binary if shape.format == "binary" else _read_text
            try:
                read_rows(content, shape, vectors, most)
            except CutShort:
                raise _cut_short(vectors, shape) from None
    _report_oddities(vectors, shape, most)
    return vectors


def _with_first_rows(content: Content) -> Content:
    """Lengthens the head until it holds a few rows, however long they are."""
    blocks, head = content.blocks(), b""
    for block in blocks:
        head += block
        if len(head.splitlines()) > 3 or len(head) > MAX_LINE_BYTES:
            break
    return content._replace(head=head)


def _cut_short(vectors: Vectors, shape: Shape) -> UserError:
    expected = "more" if shape.rows is None else f"{shape.rows:,}"
    return UserError(
        f"{vectors.name} is cut short or damaged: expected {expected} rows and found "
        f"{len(vectors):,}; fetch or copy it again"
    )


def _report_oddities(vectors: Vectors, shape: Shape, most: int) -> None:
    if not len(vectors):
        raise UserError(f"{vectors.name} holds no vectors")
    if shape.rows is not None and len(vectors) not in (shape.rows, most):
        warn(f"{vectors.name}: the header counts {shape.rows:,} rows, but {len(vectors):,} follow")
    if vectors.repeats:
        warn(
            f"{vectors.name}: {len(vectors) - len(vectors.words):,} rows repeat an earlier word, "
            f"such as {quoted(vectors.words[next(iter(vectors.repeats))])}; queries use the first"
        )


def _read_binary(content: Content, shape: Shape, vectors: Vectors, most: int) -> None:
    longest_row = MAX_STORED_WORD_BYTES + 4 * shape.size + 2
    if content.in_place:
        data = map_file(content.rest.fileno(), all_needed=most >= (shape.rows or 0))
        vectors.expect(min(most, shape.rows or 0, len(data) // (4 * shape.size)))
        vectors.attach(data)
        end = scan_binary(vectors, data, shape.header_bytes, 0, most)
        rest = data[end : end + longest_row]
    else:
        with ScratchFile() as scratch:
            rest = b""
            for block in _body(content, shape):
                rest += block
                end = scan_binary(vectors, rest, 0, scratch.size, most)
                scratch.append(memoryview(rest)[:end])
                rest = rest[end:]
                if len(vectors) == most or len(rest) > longest_row:
                    break
            vectors.attach(scratch.mapped())
    if len(vectors) < most and (len(vectors) < (shape.rows or 0) or rest.strip()):
        raise _cut_short(vectors, shape)


def _body(content: Content, shape: Shape) -> Iterator[bytes]:
    return content._replace(head=content.head[shape.header_bytes :]).blocks()


def _whole_lines(content: Content, shape: Shape) -> Iterator[bytes]:
    rest = b""
    for block in _body(content, shape):
        if cut := last_line_end(block):
            yield b"".join([rest, memoryview(block)[:cut]])
            rest = b""
        rest += block[cut:]
        if len(rest) > MAX_LINE_BYTES:
            raise UserError(f"{content.name} has a line too long to be a word and its vector")
    yield rest


def _read_text(content: Content, shape: Shape, vectors: Vectors, most: int) -> None:
    with_words = shape.format != "projector"
    lines, rows, spaced = len(content.head[: shape.header_bytes].splitlines()), 0, 0
    with ScratchFile() as scratch, Threads(io_threads()) as threads:
        for parsed in threads.stream(
            lambda block: TextRows(block, shape.size, with_words), _whole_lines(content, shape)
        ):
            if with_words:
                parsed.add_to(vectors, scratch.size, most - rows)
            scratch.append(parsed.values(most - rows))
            lines, rows = lines + parsed.lines, min(rows + parsed.count, most)
            spaced += parsed.spaced
            if rows == most:
                break
            if parsed.bad_line is not None:
                row = parsed.bad_line if with_words else b"word " + parsed.bad_line
                cause = describe_bad_row(row, shape.size)
                raise UserError(f"{content.name}, line {lines + 1}: {cause}")
        vectors.attach(scratch.mapped())
    if not with_words:
        vectors.add_words(_listed_words(content.name, rows, most), 0, 4 * shape.size)
    if spaced:
        warn(
            f"{content.name}: {spaced:,} rows have more than a word and {shape.size} numbers; "
            f"all before the last {shape.size} was taken as the word"
        )


def _listed_words(name: str, rows: int, most: int) -> list[bytes]:
    path = word_list_path(name)
    if not os.path.exists(path):
        raise UserError(f"{name} holds numbers but no words; list them, one a line, in {path}")
    words = read_word_list(path)[:most]
    if len(words) != rows:
        raise UserError(f"{path} lists {len(words):,} words for the {rows:,} rows of {name}")
    return words


def _read_npy(content: Content, most: int) -> Vectors:
    import numpy as np

    if not content.in_place or not os.path.isfile(content.name):
        raise UserError(f"{content.name}: a .npy file cannot be read compressed or from a pipe")
    try:
        matrix = np.load(content.name, mmap_mode="r", allow_pickle=False)
    except Exception as error:  # NumPy's header parser raises many kinds
        raise UserError(f"{content.name} is not a usable .npy matrix: {error}") from None
    if matrix.ndim != 2 or matrix.dtype.kind != "f" or not 0 < matrix.shape[1] <= MAX_STORED_SIZE:
        raise UserError(f"{content.name} must hold floats in two dimensions, a row for each word")
    with np.errstate(all="ignore"):
        matrix = np.ascontiguousarray(matrix[:most], "<f4")
    vectors = Vectors(content.name, "npy", matrix.shape[1])
    vectors.add_words(_listed_words(content.name, len(matrix), most), 0, 4 * vectors.size)
    vectors.attach(matrix)
    return vectors
