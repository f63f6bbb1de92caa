import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable

def count_pairs(
    pairs: WordTable, ids: NDArray[np.uint32], eligible: NDArray[np.uint8], part: int, parts: int
) -> None: ...
def join_phrases(
    words: WordTable,
    phrases: WordTable,
    starts_phrase: NDArray[np.uint8],
    ids: NDArray[np.uint32],
    at: int,
    end: int,
) -> tuple[memoryview, int]: ...
