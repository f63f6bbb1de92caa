"""What the loop over epochs asks of any way to train."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.steps._rows import scale_rows


class Loss(NamedTuple):
    total: float = 0
    predictions: int = 0

    @classmethod
    def of(cls, parts: Iterable[tuple[float, int]]) -> Loss:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        return self.total / max(self.predictions, 1)


class Trainer(ABC):
    """An epoch has `length` places. Stopping between rounds never changes the result."""

    model: Model
    schedule: Schedule
    length: int
    round_length: int  # in places
    bytes_exchanged = 0  # with other ranks
    copies: tuple[NDArray[np.float32], ...] = ()  # of the whole model, kept between calls

    @abstractmethod
    def train(self, epoch: Epoch, first: int, end: int) -> Loss: ...

    def decay(self, rows: NDArray[np.int64], factor: float) -> None:
        for matrix in (self.model.weights, *self.copies):
            scale_rows(matrix, rows, factor)

    def settle(self) -> None:  # noqa: B027
        """Makes the model hold everything that has been learned so far."""

    def close(self) -> None:  # noqa: B027
        """Ends the trainer's threads."""
