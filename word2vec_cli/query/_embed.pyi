from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.matrix import Matrix

def average_lines(
    vectors: Vectors, text: bytes, weights: Matrix | None, means: Matrix
) -> tuple[int, int, int]: ...
