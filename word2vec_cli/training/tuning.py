"""How far plans may stray from one pair at a time, for speed, on a given task."""

from typing import NamedTuple

from word2vec_cli._kernels import BATCH_STEPS, STEP_OUTPUTS, TILE_OUTPUTS
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.task import Task

REUSE = 16
# Primes above REUSE, or some sets would never be drawn afresh. The short ring is for when the
# long one would crowd the cache.
RING_SETS, SHORT_RING_SETS = 31, 17
RING_BYTES = 300_000
# Steps that are scored together all correct the same error. That is harmless while few of their
# rows are the same: up to this many expected repeats of a word in a window.
MAX_REPEATS = 0.2
# Rows from this length on would leave the nearest cache before a batch came to update them.
LONG_ROW = 256


class Tuning(NamedTuple):
    reuse: int  # uses of a set of negatives
    ring_sets: int  # centres between those uses
    batch: int  # CBOW steps that are scored together
    step_outputs: int

    @classmethod
    def of(cls, task: Task, schedule: Schedule) -> "Tuning":
        settings, stride = task.settings, task.layout.stride
        crowded = RING_SETS * settings.negative * stride * 4 > RING_BYTES
        ring = SHORT_RING_SETS if crowded and 2 * settings.radius < SHORT_RING_SETS else RING_SETS
        reuse = min(max(schedule.turn_tokens // (4 * ring), 1), REUSE)
        shares = task.touch_rates[: task.layout.words]
        repeats = task.context_words * float(shares @ shares / shares.sum() ** 2)
        if repeats > MAX_REPEATS:
            return cls(reuse, ring, 1, TILE_OUTPUTS)
        return cls(reuse, ring, 1 if stride >= LONG_ROW else BATCH_STEPS, STEP_OUTPUTS)
