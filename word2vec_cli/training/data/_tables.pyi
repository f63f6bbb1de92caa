import numpy as np
from numpy.typing import NDArray

def alias_table(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]: ...
def huffman_paths(
    counts: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.uint64]]: ...
