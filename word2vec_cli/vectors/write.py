"""Writes a vector file in any format, with its list of words if it has one."""

from array import array
from collections.abc import Iterable
from contextlib import ExitStack

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.output import compression_of, is_stream, open_output
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format
from word2vec_cli.vectors.word_list import word_list_path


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
    assert format.write
    rows = array("q", range(len(vectors)) if chosen_rows is None else chosen_rows)
    with ExitStack() as stack:
        file, *word_lists = [
            stack.enter_context(open_output(each)) for each in output_paths(path, format)
        ]
        format.write(vectors, rows, file)
        file.flush()  # so that a full disk is met before either file of a pair is replaced
        for word_list in word_lists:
            word_list.writelines(vectors.word(row) + b"\n" for row in rows)
