"""Whether a run trains floats or 16-bit integers, and in what unit."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._kernels import has_fixed_point
from word2vec_cli.training.settings import Settings

# Shorter rows would gain no speed. At lower rates steps would drown in the rounding, and with
# higher ones or wider windows, values would outgrow the range.
LEAST_SIZE, MOST_RADIUS, RATES = 48, 25, (0.01, 0.2)
# Values go from -8 to 8, and one that would pass an end stays there. A few of CBOW's do, at no
# cost, whereas a unit four times as large costs half a point of accuracy.
POINT = 12
LONG_ROW = 400  # from this size on, values and steps are half as large, and so is the unit
# Rounding makes a row wander in the directions in which no other row pulls it back. That stays
# small over so many updates, or if there are so many words in use for each dimension.
MOST_UPDATES, WORDS_PER_DIMENSION = 10_000, 30
# In a shorter run the vectors may stay only a few units long, and there is little time to save.
LEAST_RUN_UPDATES = 10_000_000


def _would_wander(updates: NDArray[np.float64], size: int) -> bool:
    """Judged by the words that get nine tenths of the updates."""
    falling = np.sort(updates)[::-1]
    in_use = int(np.searchsorted(np.cumsum(falling), 0.9 * falling.sum()))
    return bool(falling[in_use] > MOST_UPDATES) and in_use < WORDS_PER_DIMENSION * size


def point_for(settings: Settings, updates: NDArray[np.float64], continues: bool, ranks: int) -> int:
    """The bits after the point, or 0 for floats, where each word's vector gets so many `updates`.
    A run that `continues` from other vectors may have any scale."""
    works_on_floats = (
        continues or ranks > 1 or settings.deterministic or settings.softmax or settings.maxn
    )
    is_suited = (
        settings.size >= LEAST_SIZE
        and settings.radius <= MOST_RADIUS
        and RATES[0] <= settings.alpha <= RATES[1]
    )
    if works_on_floats or not is_suited or not has_fixed_point():
        return 0
    if updates.sum() < LEAST_RUN_UPDATES or _would_wander(updates, settings.size):
        return 0
    return POINT + (settings.size >= LONG_ROW)
