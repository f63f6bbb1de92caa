from array import array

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
