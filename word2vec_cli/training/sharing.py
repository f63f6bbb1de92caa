"""Which rows workers copy, and how strongly their changes are damped. See _rows.pyx."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli._kernels import TILE_INPUTS
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.task import Task
from word2vec_cli.training.tuning import Tuning

# A row is hot if copying it once a turn is cheaper than passing it between cores at every use.
HOT_TOUCHES = 16
HOT_BYTES = 1 << 20
# The share of a row's error that one input-output pair corrects, at rate 1. Measured on real text:
# a third of these diverges with 64 workers, and twice these costs two points of accuracy.
INPUT_PULL = 0.08
OUTPUT_PULL = 0.1


class Damping(NamedTuple):
    input_pull: float
    output_pull: float
    first_output: int
    overshoot: float = 1  # multiplies every weight, up to a weight of 1

    @classmethod
    def of(cls, task: Task) -> "Damping":
        start = math.sqrt(task.settings.alpha)
        inputs_per_output = 1 if task.settings.cbow else min(task.context_words, TILE_INPUTS)
        return cls(
            start * INPUT_PULL * task.context_words * task.outputs_per_word,
            start * OUTPUT_PULL * inputs_per_output,
            task.layout.first_output,
        )


class Sharing(NamedTuple):
    hot_rows: NDArray[np.intp]  # copied at the start of every turn
    hot_slots: NDArray[np.int32]  # by row: its place in `hot_rows` from 1, or 0
    copies: int  # if not 0, room to copy every row that a turn touches, hot or not
    count_all: bool  # whether the model counts the touches of shared rows too
    damping: Damping

    @classmethod
    def of(cls, task: Task, schedule: Schedule, copy_all: bool, count_all: bool) -> "Sharing":
        alone = schedule.workers == 1
        touches = task.touch_rates * schedule.turn_tokens
        hot = np.flatnonzero(touches >= (np.inf if alone or copy_all else HOT_TOUCHES))
        most = HOT_BYTES // (4 * task.layout.stride)
        hot = np.sort(hot[np.argsort(-touches[hot], kind="stable")[:most]])
        slots = np.zeros(task.layout.rows, np.int32)
        slots[hot] = np.arange(1, len(hot) + 1)
        copies = _most_rows_in_a_turn(task, schedule) if copy_all and not alone else 0
        return cls(hot, slots, copies, count_all, Damping.of(task))


def _most_rows_in_a_turn(task: Task, schedule: Schedule) -> int:
    settings, tuning = task.settings, Tuning.of(task, schedule)
    inputs = schedule.turn_tokens + 2 * settings.radius * schedule.turn_chunks
    outputs = schedule.turn_tokens * (1 + int(np.diff(task.path_starts).max()))
    groups = schedule.turn_tokens * (1 if settings.cbow else -(-2 * settings.radius // TILE_INPUTS))
    noise = settings.negative * (tuning.ring_sets + groups // tuning.reuse + 1)
    return min(task.layout.rows, inputs + outputs + noise)
