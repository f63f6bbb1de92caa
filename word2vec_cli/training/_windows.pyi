import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.schedule import Epoch, Schedule
from word2vec_cli.training.task import Task

_Indices = NDArray[np.intp]

def repeats(words: NDArray[np.uint32]) -> float: ...

class Windows:
    def __init__(self, task: Task, schedule: Schedule) -> None: ...
    def of_visit(
        self, epoch: Epoch, visit: int
    ) -> tuple[_Indices, _Indices, _Indices, _Indices, NDArray[np.float64]]: ...
