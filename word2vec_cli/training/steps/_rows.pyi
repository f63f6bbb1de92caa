import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.steps.sharing import Damping, Sharing

_Matrix = NDArray[np.float32]

class Rows:
    def __init__(
        self, model: Model, weights: _Matrix, is_fixed: bool, sharing: Sharing, parts: int
    ) -> None: ...

def merge_round(workers: list[Rows], rate: float, part: int) -> None: ...
def damped_changes(
    weights: _Matrix,
    agreed: _Matrix,
    rows: NDArray[np.int64],
    own: NDArray[np.uint32],
    total: NDArray[np.uint32],
    damping: Damping,
    rate: float,
    changes: _Matrix,
) -> None: ...
def scale_rows(weights: _Matrix, rows: NDArray[np.int64], factor: float) -> None: ...
def apply_changes(
    weights: _Matrix, agreed: _Matrix, rows: NDArray[np.int64], changes: _Matrix
) -> None: ...
