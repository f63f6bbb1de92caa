"""How far plans may stray from one pair at a time, for speed, on given data."""

from typing import NamedTuple

from word2vec_cli.core._kernels import BATCH_SCORES, TILE_OUTPUTS
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import TrainingData

REUSE = 16  # centres that a negative serves
# The short ring is for when the long one would crowd the cache.
RING_SETS, SHORT_RING_SETS = 31, 17
RING_BYTES = 300_000
# One CBOW centre alone would leave the CPU waiting for its sigmoid. Tree paths are long enough
# that two will do.
STREAMS, TREE_STREAMS = 4, 2
LONG_ROW = 256  # floats; from here on, the windows of so many would not fit the nearest cache
# Steps that are scored together all correct the same error. That is harmless while few of their
# rows are the same: up to this many expected repeats of a word in a window.
MAX_REPEATS = 0.2


class Batching(NamedTuple):
    streams: int  # CBOW centres, far apart in the text, that are scored together
    batch_tiles: int  # the most tiles of negatives that are scored with them
    noise_tile: int  # negatives in such a tile
    ring_sets: int  # centres of a stream between the uses of a negative
    ring_laps: int  # those uses

    @classmethod
    def of(cls, data: TrainingData, schedule: Schedule) -> Batching:
        settings = data.settings
        shares = data.touch_rates[: data.layout.words]
        repeats = data.context_words * float(shares @ shares / shares.sum() ** 2)
        streams = batch_tiles = 1
        if settings.cbow and max(repeats, data.lines.repeats - 1) <= MAX_REPEATS:
            own_scores = 1 + data.longest_path
            streams = min(TREE_STREAMS if settings.hs else STREAMS, BATCH_SCORES // own_scores)
            if data.trained_stride >= LONG_ROW and settings.negative <= TILE_OUTPUTS:
                streams = max(streams // 2, 1)
            batch_tiles = BATCH_SCORES
        noise_tiles = max(-(-settings.negative // TILE_OUTPUTS), 1)

        crowded = RING_SETS * settings.negative * data.trained_stride * 4 > RING_BYTES
        ring = SHORT_RING_SETS if crowded and 2 * settings.radius < SHORT_RING_SETS else RING_SETS
        laps = max(min(schedule.turn_tokens // (4 * ring), REUSE) // streams, 1)
        return cls(streams, batch_tiles, -(-settings.negative // noise_tiles), ring, laps)
