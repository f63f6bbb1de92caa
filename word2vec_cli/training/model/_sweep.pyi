import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

def sweep_slice(
    starts: NDArray[np.int64],
    entries: NDArray[np.uint32],
    rules: _Floats,
    weights: _Floats,
    ngrams: _Floats,
    anchors: _Floats,
    seen: _Floats,
    part: int,
    first: int,
    end: int,
) -> None: ...
def subtract_rows(
    totals: NDArray[np.float64], starts: NDArray[np.int64], rows: NDArray[np.int32], values: _Floats
) -> None: ...
def keep_standing(
    buckets: NDArray[np.uint32], starts: NDArray[np.int64], row_of: NDArray[np.int32]
) -> None: ...
def fill_gains(
    starts: NDArray[np.int64],
    entries: NDArray[np.uint32],
    gains: _Floats,
    zeros: NDArray[np.uint32],
    echoes: NDArray[np.float64],
) -> None: ...
