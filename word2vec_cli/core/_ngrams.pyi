import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.words import NgramScheme

def buckets_of_words(
    words: WordTable, scheme: NgramScheme
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
