"""The file of words that lies beside a format that holds only numbers."""

import os

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.lines import all_counted, read_word_list, without_count
from word2vec_cli.vectors._vectors import Vectors


def word_list_path(path: str) -> str:
    return path + ".words"


def files_of(path: str | None) -> list[str]:
    """Every file that reading the vectors at `path` may open."""
    return [] if path is None else [path, *filter(os.path.exists, [word_list_path(path)])]


def add_listed_words(vectors: Vectors, rows: int, most: int) -> None:
    """A list may have more columns, such as counts, and then a heading. It must match all
    the file's `rows`, of which the first `most` are kept."""
    path = word_list_path(vectors.name)
    if not os.path.exists(path):
        raise UserError(
            f"{vectors.name} holds numbers but no words; list them, one a line, in {path}"
        )
    words = read_word_list(path)
    has_columns = all(b"\t" in line for line in words)
    if has_columns and len(words) == rows + 1:
        del words[:1]
    if has_columns:
        words = [line.partition(b"\t")[0] for line in words]
    elif all_counted(words):
        words = list(map(without_count, words))
    if len(words) != rows:
        raise UserError(
            f"{path} lists {len(words):,} words for the {rows:,} rows of {vectors.name}"
        )
    vectors.add_words(words[:most], 0, 4 * vectors.size)
