"""The settings that follow from how much text there is. docs/training.md gives the rules."""

from collections.abc import Callable
from typing import Any

Flags = dict[str, Any]

AMPLE_WORDS = 15_000_000  # about 100 MB of English, for which five epochs are enough
MOST_EPOCHS = 100
_SUMMED = {"vectors": "sum", "center": True}


def _shortfall(words: int) -> float:
    return max(AMPLE_WORDS / words, 1)


def default_epochs(words: int, cbow: bool, hs: bool) -> int:
    """Less text needs more epochs, but not in proportion: past these, it is learned by heart.
    Skip-gram's lower rate needs more of them, and a tree's shared nodes need fewer."""
    power = (0.4 if cbow else 0.5) * (0.5 if hs else 1)
    return min(round(5 * _shortfall(words) ** power), MOST_EPOCHS)


def _rounded(value: float) -> float:
    """So that the printed settings are short, and still exact."""
    return float(f"{value:.2g}")


def _sample(words: int) -> float:
    """Words with a few dozen occurrences are never thinned, or decay would outrun learning."""
    return _rounded(min(max(30 / words, 1e-4), 1))


def _decay(epochs: int, in_all: float) -> float:
    return _rounded(min(in_all / max(epochs, 1), 0.5))


def _fast(words: int, given: Flags) -> Flags:
    cbow = given.get("cbow", True)
    epochs = given.get(
        "iter", round(0.48 * default_epochs(words, cbow, given.get("hs", False)) + 0.2)
    )
    return {
        "size": 96,
        "window": 8,
        "sample": _sample(words),
        "iter": epochs,
        "alpha": 0.12 if cbow else 0.06,
        "ns_exponent": 0.5,
        "decay": _decay(epochs, in_all=4),
        **_SUMMED,
    }


def _best(words: int, given: Flags) -> Flags:
    shortfall = _shortfall(words)
    cbow = given.get("cbow", words > 400_000)  # skip-gram makes more of a few pages
    epochs = given.get("iter", min(round(20 * shortfall**0.2), MOST_EPOCHS))
    return {
        "cbow": cbow,
        "size": 288,
        "window": min(round(8 * shortfall**0.1), 12),
        "sample": _sample(words),
        "negative": 17,
        "iter": epochs,
        "alpha": 0.08 if cbow else 0.04,
        "ns_exponent": 0.5,
        "decay": _decay(epochs, in_all=15),
        **_SUMMED,
    }


def _items(words: int, given: Flags) -> Flags:
    return {
        "cbow": False,
        "size": 64,
        "sample": 0,
        "negative": 11,
        "iter": min(round(5 * _shortfall(words) ** 0.55), 40),
        "alpha": 0.05,
        "min_count": 2,
        # With even noise, scores follow counts and not PMI, so popular items rank higher.
        "ns_exponent": 0,
        **_SUMMED,
    }


# Each takes the number of words in the corpus, and the flags that were given beside it.
PRESETS: dict[str, Callable[[int, Flags], Flags]] = {"fast": _fast, "best": _best, "items": _items}
