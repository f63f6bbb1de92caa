"""The weights: input vectors, output vectors and tree nodes, as rows of one matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import ROW_ALIGNMENT
from word2vec_cli.core.blocks import BLOCK_ROWS, blocks
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.training.settings import Settings


def stride_for(floats: int) -> int:
    return -(-floats // ROW_ALIGNMENT) * ROW_ALIGNMENT


def aligned_rows(count: int, stride: int) -> NDArray[np.float32]:
    """Zeros, with every row on a cache line. NumPy asks for huge pages by itself."""
    floats = np.zeros(count * stride + ROW_ALIGNMENT, np.float32)
    skip = -(floats.ctypes.data // 4) % ROW_ALIGNMENT
    return floats[skip : skip + count * stride].reshape(count, stride)


def by_blocks[Result](
    work: Callable[[NDArray[np.float32]], Result], matrix: NDArray[np.float32]
) -> list[Result]:
    """On all cores."""
    with Threads(usable_cpus()) as threads:
        return threads.map(work, (matrix[rows] for rows in blocks(len(matrix), 4 * BLOCK_ROWS)))


@dataclass(frozen=True)
class Layout:
    """Where each kind of row lies. Inputs come first, so a word's id is its input row."""

    words: int
    size: int
    first_output: int
    first_node: int
    rows: int

    @classmethod
    def of(cls, words: int, settings: Settings) -> Layout:
        first_node = words * (1 + settings.has_output_vectors)
        return cls(words, settings.size, words, first_node, first_node + words * settings.hs)

    @property
    def first_rows(self) -> tuple[int, int, int]:
        return 0, self.first_output, self.first_node

    @property
    def stride(self) -> int:
        return stride_for(self.size)


class Model:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.weights = aligned_rows(layout.rows, layout.stride)
        # How often each row has been updated, modulo 2^32, where merging needs to know.
        self.touches = np.zeros(layout.rows, np.uint32)
        # Within a lock-step merge, the summed weights of each row's changes; otherwise zero.
        self.merge_weights = np.zeros(layout.rows, np.float32)
        self.is_old = np.zeros(layout.words, np.uint8)  # by word: whether it came from -init
        self.values = self.weights[:, : layout.size]
        self.inputs = self.values[: layout.words]
        self.outputs = self.values[layout.first_output : layout.first_node]

    def randomize(self, seed: int, length: float) -> None:
        """Only the rows that words predict start at random, about so long. An input vector starts
        at zero, so it holds nothing but what was learned, however rare its word is."""
        width, predicted = (
            length * math.sqrt(12 / self.layout.size),
            self.values[self.layout.words :],
        )

        def fill(rows: slice) -> None:
            block = predicted[rows]
            uniform = np.random.default_rng([seed, rows.start]).random(block.shape, np.float32)
            block[:] = (uniform - 0.5) * width

        with Threads(usable_cpus()) as threads:
            threads.map(fill, blocks(len(predicted)))
        # The line end is never trained. Other tools expect its vector to have a direction.
        self.inputs[0] = predicted[0]
        predicted[0] *= not len(self.outputs)
