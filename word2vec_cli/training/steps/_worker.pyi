import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.steps._rows import Rows
from word2vec_cli.training.steps.batching import Batching

class Worker:
    rows: Rows
    def __init__(
        self, data: TrainingData, schedule: Schedule, rows: Rows, batching: Batching
    ) -> None: ...
    def run_hogwild(self, epoch: Epoch, next_place: NDArray[np.int64], end: int) -> None: ...
    def run_turn(self, epoch: Epoch, first: int, end: int) -> None: ...
    def take_loss(self) -> tuple[float, int]: ...
