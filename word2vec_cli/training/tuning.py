"""How far plans may stray from one pair at a time, for speed, on a given task."""

import math
from typing import NamedTuple

from word2vec_cli._kernels import BATCH_STEPS, STEP_OUTPUTS
from word2vec_cli.training.task import Task

REUSE = 16
RING_SETS = 31
BATCH = BATCH_STEPS


class Tuning(NamedTuple):
    reuse: int  # uses of a set of negatives
    ring_sets: int  # centres between those uses
    batch: int  # CBOW steps that are scored together
    step_outputs: int

    @classmethod
    def of(cls, task: Task) -> "Tuning":
        ring_sets = RING_SETS
        while math.gcd(ring_sets, REUSE) != 1:  # or some sets would never be drawn afresh
            ring_sets += 1
        return cls(REUSE, ring_sets, BATCH, STEP_OUTPUTS)
