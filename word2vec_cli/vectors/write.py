"""Writes a vector file in any format, with its list of words if it has one."""

from array import array
from collections.abc import Iterable
from contextlib import ExitStack

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.output import compression_of, is_stream, open_output
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format
from word2vec_cli.vectors.formats import FORMATS
from word2vec_cli.vectors.word_list import word_list_path

_BY_EXTENSION = {"txt": "text", "vec": "text", "bin": "binary", "npy": "npy"}


def format_for(path: str, asked: str | None, like: Vectors | None = None) -> Format:
    """The one that was asked for, or that the name suggests, or the input's, or else binary."""
    extension = path.removesuffix(f".{compression_of(path)}").rpartition(".")[2]
    names = asked or "", _BY_EXTENSION.get(extension, ""), like.format if like else "", "binary"
    return next(FORMATS[name] for name in names if name in FORMATS and FORMATS[name].write)


def output_paths(path: str, format: Format) -> list[str]:
    if compression_of(path) and not format.compresses:
        raise UserError(
            f"a compressed file such as {path} cannot be mapped; name it .{format.name}"
        )
    if format.has_word_list and is_stream(path):
        raise UserError("this format is two files, so it cannot go to a pipe; name a file")
    return [path, word_list_path(path)] if format.has_word_list else [path]


def write_vectors(
    vectors: Vectors, path: str, format: Format, chosen_rows: Iterable[int] | None = None
) -> None:
    rows = array("q", range(len(vectors)) if chosen_rows is None else chosen_rows)
    _write([(vectors, rows)], (len(rows), vectors.size), path, format)


def write_parts(
    parts: Iterable[Vectors], shape: tuple[int, int], path: str, format: Format
) -> None:
    """For vectors that are worked out a few at a time."""
    _write(((part, array("q", range(len(part)))) for part in parts), shape, path, format)


def _write(
    parts: Iterable[tuple[Vectors, array[int]]], shape: tuple[int, int], path: str, format: Format
) -> None:
    assert format.write
    with ExitStack() as stack:
        file, *word_lists = [
            stack.enter_context(open_output(each)) for each in output_paths(path, format)
        ]
        header = format.header(*shape)
        for vectors, rows in parts:
            format.write(vectors, rows, file, header)
            header = b""
            for word_list in word_lists:
                word_list.writelines(vectors.word(row) + b"\n" for row in rows)
        file.write(header)  # if there were no parts
        file.flush()  # so that a full disk is met before either file of a pair is replaced
