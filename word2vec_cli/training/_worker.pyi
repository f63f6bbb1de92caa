import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training._rows import Rows
from word2vec_cli.training.schedule import Epoch, Schedule
from word2vec_cli.training.task import Task
from word2vec_cli.training.tuning import Tuning

class Worker:
    rows: Rows
    loss: float
    predictions: int
    def __init__(self, task: Task, schedule: Schedule, rows: Rows, tuning: Tuning) -> None: ...
    def run_hogwild(self, epoch: Epoch, next_visit: NDArray[np.int64], end: int) -> None: ...
    def run_turn(self, epoch: Epoch, first: int, end: int) -> None: ...
    def reset_loss(self) -> None: ...
