from array import array
from collections.abc import Callable

from word2vec_cli.vectors._vectors import Vectors

def format_rows(
    vectors: Vectors,
    rows: array[int],
    with_words: bool,
    numbers: str,
    between: bytes,
    ending: bytes,
) -> memoryview: ...
def exact_digits(vector: memoryview[float]) -> list[bytes]: ...
def first_word_with(vectors: Vectors, rows: array[int], forbidden: bytes) -> bytes | None: ...
def scored_lines(
    prefix: bytes, matches: list[tuple[int, float]], spell: Callable[[int], bytes]
) -> bytes: ...
