"""The weights: input vectors, output vectors and tree nodes, as rows of one matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from word2vec_cli._kernels import ROW_ALIGNMENT
from word2vec_cli.errors import UserError
from word2vec_cli.machine import Threads, io_threads, usable_memory
from word2vec_cli.training.settings import Settings

BLOCK_ROWS = 4096
# Start values are uniform within +-START_SPREAD / size. The original's 0.5 spends much of the
# first epoch growing away from zero.
START_SPREAD = 4.0


def aligned_rows(count: int, stride: int) -> NDArray[np.float32]:
    """Zeros, with every row on a cache line. NumPy asks for huge pages by itself."""
    floats = np.zeros(count * stride + ROW_ALIGNMENT, np.float32)
    skip = -(floats.ctypes.data // 4) % ROW_ALIGNMENT
    return floats[skip : skip + count * stride].reshape(count, stride)


@dataclass(frozen=True)
class Layout:
    """Where each kind of row lies. Inputs come first, so a word's id is its input row."""

    words: int
    size: int
    first_output: int
    first_node: int
    rows: int

    @classmethod
    def of(cls, words: int, settings: Settings) -> "Layout":
        first_node = words * (1 + settings.has_output_vectors)
        return cls(words, settings.size, words, first_node, first_node + words * settings.hs)

    @property
    def first_rows(self) -> tuple[int, int, int]:
        return 0, self.first_output, self.first_node

    @property
    def stride(self) -> int:
        return -(-self.size // ROW_ALIGNMENT) * ROW_ALIGNMENT

    def check_fits(self, copies: int = 1) -> None:
        needed, memory = 4 * self.rows * self.stride * copies, usable_memory()
        if needed > 0.9 * memory:
            raise UserError(
                f"{self.words:,} words of size {self.size} need {needed >> 20:,} MB, and only "
                f"{memory >> 20:,} MB of memory are available; lower -size, raise -min-count "
                "or set -max-vocab"
            )


class Model:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.weights = aligned_rows(layout.rows, layout.stride)
        # How often each row has been updated, modulo 2^32, where merging needs to know.
        self.touches = np.zeros(layout.rows, np.uint32)
        # Within a lock-step merge, the summed weights of each row's changes; otherwise zero.
        self.merge_weights = np.zeros(layout.rows, np.float32)
        self.values = self.weights[:, : layout.size]
        self.inputs = self.values[: layout.words]
        self.outputs = self.values[layout.first_output : layout.first_node]

    def randomize(self, seed: int) -> None:
        def fill(first: int) -> None:
            block = self.inputs[first : first + BLOCK_ROWS]
            uniform = np.random.default_rng([seed, first]).random(block.shape, np.float32)
            block[:] = (uniform - 0.5) * (2 * START_SPREAD / self.layout.size)

        with Threads(io_threads()) as threads:
            threads.map(fill, range(0, self.layout.words, BLOCK_ROWS))

    def finish(self, settings: Settings) -> NDArray[np.float32]:
        """The word vectors to write. They are made in place, so training cannot go on after."""
        vectors = self.outputs if settings.vectors == "output" else self.inputs
        if settings.vectors == "sum":
            vectors += self.outputs
        if settings.center:
            vectors -= vectors[1:].mean(axis=0, dtype=np.float64).astype(np.float32)
        return vectors
