"""Whether a run trains floats or 16-bit integers, and in what unit."""

from word2vec_cli.core._kernels import has_fixed_point
from word2vec_cli.training.settings import Settings

# Shorter rows would gain no speed. At lower rates steps would drown in the rounding, and with
# higher ones or wider windows, values would outgrow the range.
LEAST_SIZE, MOST_RADIUS, RATES = 48, 25, (0.01, 0.2)
# Values go from -8 to 8, and one that would pass an end stays there. A few of CBOW's do, at no
# cost, whereas a unit four times as large costs half a point of accuracy.
POINT = 12
LONG_ROW = 400  # from this size on, values and steps are half as large, and so is the unit


def point_for(settings: Settings) -> int:
    """The bits after the point, or 0 for floats, for a run from scratch on one machine."""
    works_on_floats = settings.deterministic or settings.softmax or settings.maxn
    is_suited = (
        settings.size >= LEAST_SIZE
        and settings.radius <= MOST_RADIUS
        and RATES[0] <= settings.alpha <= RATES[1]
    )
    if works_on_floats or not is_suited or not has_fixed_point():
        return 0
    return POINT + (settings.size >= LONG_ROW)
