"""Writes vector files, a block of rows at a time."""

from array import array
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, NamedTuple

from word2vec_cli.errors import UserError
from word2vec_cli.files.output import compression_of, is_stream, open_output
from word2vec_cli.machine import Threads, io_threads
from word2vec_cli.vectors._format import first_word_with, format_rows
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.read import word_list_path
from word2vec_cli.words import quoted

BLOCK_VALUES = 1 << 16


class Style(NamedTuple):
    header: str | None  # "counts" or "npy"
    with_words: bool  # if not, they go in a list beside the file
    numbers: str  # "raw" floats, "fixed" six decimals, or "exact" digits
    separator: bytes
    ending: bytes


STYLES = {
    "binary": Style("counts", True, "raw", b" ", b"\n"),
    "text": Style("counts", True, "exact", b" ", b"\n"),
    "glove": Style(None, True, "exact", b" ", b"\n"),
    "npy": Style("npy", False, "raw", b" ", b""),
    "projector": Style(None, False, "exact", b"\t", b"\n"),
}
ORIGINAL_TEXT = Style("counts", True, "fixed", b" ", b" \n")


def output_paths(path: str, style: Style) -> list[str]:
    if style.with_words:
        return [path]
    if is_stream(path):
        raise UserError("this format is two files, so it cannot go to a pipe; name a file")
    if style.header == "npy" and compression_of(path):
        raise UserError(f"NumPy cannot map a compressed file such as {path}; name it .npy")
    return [path, word_list_path(path)]


def _write_header(file: IO[bytes], style: Style, rows: int, size: int) -> None:
    if style.header == "counts":
        file.write(b"%d %d\n" % (rows, size))
    elif style.header == "npy":
        from numpy.lib.format import write_array_header_1_0

        write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (rows, size)}
        )


def write_vectors(
    vectors: Vectors, path: str, style: Style, chosen_rows: Iterable[int] | None = None
) -> None:
    rows = array("q", range(len(vectors)) if chosen_rows is None else chosen_rows)
    forbidden = b"\t\n\r " if style.with_words else b"\t\n\r"
    if (word := first_word_with(vectors, rows, forbidden)) is not None:
        raise UserError(
            f"this format cannot carry the word {quoted(word)}, which is empty or holds a space, "
            "tab or line end; leave it out with --words, or use --to npy"
        )
    step = max(1, BLOCK_VALUES // vectors.size)
    with ExitStack() as stack:
        file, *word_lists = [
            stack.enter_context(open_output(each)) for each in output_paths(path, style)
        ]
        threads = stack.enter_context(Threads(io_threads()))
        _write_header(file, style, len(rows), vectors.size)
        for block in threads.stream(
            lambda first: format_rows(vectors, rows[first : first + step], style),
            range(0, len(rows), step),
        ):
            file.write(block)
        file.flush()  # so that a full disk is met before either file of a pair is replaced
        for word_list in word_lists:
            word_list.writelines(vectors.word(row) + b"\n" for row in rows)
