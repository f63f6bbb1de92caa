"""Writes what a run has learned."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli._table import WordTable
from word2vec_cli.files.output import open_output
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.write import ORIGINAL_TEXT, STYLES, write_vectors


def save_vectors(words: WordTable, matrix: NDArray[np.float32], path: str, binary: bool) -> None:
    vectors = Vectors(path, "trained", matrix.shape[1])
    vectors.add_words(words, 0, matrix.strides[0])
    vectors.attach(matrix)
    write_vectors(vectors, path, STYLES["binary"] if binary else ORIGINAL_TEXT)


def save_classes(words: WordTable, classes: NDArray[np.intp], path: str) -> None:
    with open_output(path) as file:
        file.writelines(b"%b %d\n" % entry for entry in zip(words, classes.tolist(), strict=True))
