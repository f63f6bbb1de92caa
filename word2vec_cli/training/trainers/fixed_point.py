"""Hogwild on 16-bit integers, which halve the memory that a step moves and double its arithmetic.

The model's floats are packed when training starts, and unpacked when anything else needs them.
Units are powers of two, so that going to and fro changes nothing. csrc/cells.h has the arithmetic.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.blocks import blocks
from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model._packing import pack, scale_packed, unpack
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.trainers.threads import Hogwild
from word2vec_cli.training.trainers.trainer import Loss

FIRST_WAVE_ROWS = 1024


class FixedPointHogwild(Hogwild):
    """The packed rows lie at the start of the floats' own memory."""

    def __init__(self, data: TrainingData, model: Model, schedule: Schedule) -> None:
        rows, stride = data.layout.rows, data.trained_stride
        storage = model.weights.reshape(-1)[: rows * stride].reshape(rows, stride)
        super().__init__(data, model, schedule, storage=storage)
        self._packed, self._is_packed = storage.view(np.int16), False
        self._point = data.point
        # Rows move in waves, each into room that the ones before it have left.
        self._waves = [range(min(FIRST_WAVE_ROWS, rows))]
        while (done := self._waves[-1].stop) < rows:
            self._waves.append(range(done, min(done * data.layout.stride // stride, rows)))

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        self._pack()
        return super().train(epoch, first, end)

    def decay(self, rows: NDArray[np.int64], factor: float) -> None:
        self._pack()
        parts = np.array_split(rows, self.threads.count)
        self.threads.map(lambda part: scale_packed(self._packed, part, factor), parts)

    def settle(self) -> None:
        if self._is_packed:
            self._move(unpack, self._packed, self.model.weights, self._waves[::-1])

    def _pack(self) -> None:
        if not self._is_packed:
            self._move(pack, self.model.weights, self._packed, self._waves)

    def _move(
        self,
        convert: Callable[..., None],
        source: NDArray[Any],
        target: NDArray[Any],
        waves: list[range],
    ) -> None:
        def move(rows: slice) -> None:
            convert(source[rows], target[rows], self._point)

        for wave in waves:
            if wave.start:
                share = -(-len(wave) // self.threads.count)
                self.threads.map(move, blocks(wave.stop, share, wave.start))
            else:  # the first moves onto itself
                convert(source[: wave.stop].copy(), target, self._point)
        self._is_packed = not self._is_packed
