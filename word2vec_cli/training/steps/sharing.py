"""Which rows workers copy, and how strongly their changes are damped. See _rows.pyx."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import TILE_INPUTS
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.steps._noise import most_sets_drawn
from word2vec_cli.training.steps.batching import Batching

# A row is hot if cores would fight over it, by its touches in a round of turns, and if copying it
# once a turn is cheaper than fetching it at every use, by its touches in one turn.
HOT_ROUND_TOUCHES, HOT_TURN_TOUCHES = 64, 2
HOT_BYTES = 1 << 20
# The share of a row's error that one input-output pair corrects, at rate 1. Measured on real text:
# a third of these diverges with 64 workers, and twice these costs two points of accuracy.
INPUT_PULL = 0.08
OUTPUT_PULL = 0.1
# Two workers' changes can nearly be summed without diverging, and then less is lost.
PAIR_OVERSHOOT = 1.6


class Damping(NamedTuple):
    input_pull: float
    output_pull: float
    first_output: int
    overshoot: float  # multiplies every weight, up to a weight of 1

    @classmethod
    def of(cls, data: TrainingData, apart: int) -> Damping:
        """For so many workers that share no row between merges."""
        start = math.sqrt(data.settings.alpha)
        inputs_per_output = 1 if data.settings.cbow else min(data.context_words, TILE_INPUTS)
        windows_per_touch = data.context_words if data.settings.window else 1
        return cls(
            start * INPUT_PULL * windows_per_touch * data.outputs_per_word,
            start * OUTPUT_PULL * inputs_per_output,
            data.layout.first_output,
            PAIR_OVERSHOOT if apart == 2 else 1,
        )


class Sharing(NamedTuple):
    hot: list[int]  # by kind of row: how many, from the first on, are copied for every turn
    copies: int  # if not 0, room to copy every row that a turn touches, hot or not
    count_all: bool  # whether the model counts the touches of shared rows too
    damping: Damping
    touches_by_others: NDArray[np.uint32]  # by row: as expected during one worker's turn

    @classmethod
    def of(cls, data: TrainingData, schedule: Schedule, count_all: bool = False) -> Sharing:
        copy_all = data.settings.deterministic
        alone = schedule.workers == 1
        touches = data.touch_rates * schedule.turn_tokens
        least = max(HOT_ROUND_TOUCHES / schedule.workers, HOT_TURN_TOUCHES)
        hot = np.flatnonzero(touches >= (np.inf if alone or copy_all else least))
        most = HOT_BYTES // (4 * data.trained_stride)
        hot = hot[np.argsort(-touches[hot], kind="stable")[:most]]
        # The most used rows of a kind are its first, or near enough: the rest are only slower.
        counts = np.bincount(np.searchsorted(data.layout.first_rows, hot, "right") - 1, minlength=3)
        copies = _most_rows_in_a_turn(data, schedule) if copy_all and not alone else 0
        damping = Damping.of(data, schedule.workers if copy_all else 1)
        by_others = (touches * (schedule.workers - 1)).astype(np.uint32)
        return cls(counts.tolist(), copies, count_all, damping, by_others)


def _most_rows_in_a_turn(data: TrainingData, schedule: Schedule) -> int:
    settings, batching = data.settings, Batching.of(data, schedule)
    chunks = schedule.turn_chunks * schedule.late_turns
    tokens = chunks * schedule.chunk_tokens
    inputs = chunks * data.most_words_loaded(schedule.chunk_tokens)
    outputs = tokens * (1 + data.longest_path)
    tiles = 1 if settings.cbow else 2 * settings.radius  # at a high rate, a tile has one input
    sets = tokens * tiles // batching.streams + chunks
    noise = settings.negative * most_sets_drawn(sets, batching)
    return min(data.layout.rows, inputs + outputs + noise)
