import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData

_Indices = NDArray[np.intp]

def repeats(words: NDArray[np.uint32]) -> float: ...

class Windows:
    def __init__(self, data: TrainingData, schedule: Schedule) -> None: ...
    def at_place(
        self, epoch: Epoch, place: int
    ) -> tuple[_Indices, _Indices, _Indices, _Indices, NDArray[np.float64]]: ...
