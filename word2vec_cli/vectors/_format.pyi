from array import array
from collections.abc import Callable

from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.write import Style

def format_rows(vectors: Vectors, rows: array[int], style: Style) -> memoryview: ...
def first_word_with(vectors: Vectors, rows: array[int], forbidden: bytes) -> bytes | None: ...
def scored_lines(
    prefix: bytes, matches: list[tuple[int, float]], spell: Callable[[int], bytes]
) -> bytes: ...
