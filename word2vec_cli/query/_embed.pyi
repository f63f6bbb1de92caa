from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.matrix import Floats

def average_lines(
    vectors: Vectors, text: bytes, weights: Floats | None, means: Floats
) -> tuple[int, int, int]: ...
