"""What the loop over epochs asks of any way to train."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.data.schedule import Epoch, Schedule


class Loss(NamedTuple):
    total: float = 0
    predictions: int = 0

    @classmethod
    def of(cls, parts: Iterable[tuple[float, int]]) -> "Loss":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        return self.total / max(self.predictions, 1)


class Trainer(ABC):
    """An epoch has `length` places. Stopping between rounds never changes the result."""

    schedule: Schedule
    length: int
    round_length: int  # in places
    bytes_exchanged = 0  # with other ranks
    copies: tuple[NDArray[np.float32], ...] = ()  # of the whole model, kept between calls

    @abstractmethod
    def train(self, epoch: Epoch, first: int, end: int) -> Loss: ...

    def decay(self, factor: float) -> None:  # noqa: B027
        """Shrinks any weights of its own, as the model's have just been."""

    def settle(self) -> None:  # noqa: B027
        """Makes the model hold everything that has been learned so far."""

    def close(self) -> None:  # noqa: B027
        """Ends the trainer's threads."""
