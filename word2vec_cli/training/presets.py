"""The settings that follow from how much text there is. docs/training.md gives the rules."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from word2vec_cli.corpus.vocabulary import Vocabulary

Flags = dict[str, Any]


class Amount(NamedTuple):
    words: int
    median_count: float  # of the vocabulary's words

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Amount:
        counts = vocabulary.counts[1:]
        return cls(vocabulary.corpus_words, float(np.median(counts[counts > 0])))

    @property
    def shortfall(self) -> float:
        return max(AMPLE.words / self.words, 1)


AMPLE = Amount(15_000_000, 15)  # about 100 MB of English, for which five epochs are enough
MOST_EPOCHS = 100
ENOUGH_FOR_A_WORD, ENOUGH_FOR_A_RUN = 300, 2_000_000  # updates
_SUMMED = {"vectors": "sum", "center": True}


def default_epochs(amount: Amount, cbow: bool, hs: bool) -> int:
    """Less text needs more epochs, but not in proportion: past these, it is learned by heart.
    Skip-gram's lower rate needs more of them, and a tree's shared nodes need fewer. CBOW learns
    a log of few items, each seen often, by heart sooner than any prose."""
    epochs = 5 * amount.shortfall ** ((0.4 if cbow else 0.5) * (0.5 if hs else 1))
    enough = max(5, ENOUGH_FOR_A_WORD / amount.median_count, ENOUGH_FOR_A_RUN / amount.words)
    return round(min(epochs, enough if cbow else epochs, MOST_EPOCHS))


def _rounded(value: float) -> float:
    """So that the printed settings are short, and still exact."""
    return float(f"{value:.2g}")


def _sample(words: int, least: float) -> float:
    """Words with a few dozen occurrences are never thinned, or decay would outrun learning."""
    return _rounded(min(max(30 / words, least), 1))


def _decay(epochs: int, in_all: float) -> float:
    return _rounded(min(in_all / max(epochs, 1), 0.5))


def _fast(amount: Amount, given: Flags) -> Flags:
    cbow = given.get("cbow", True)
    usual_epochs = default_epochs(amount, cbow, given.get("hs", False))
    # About half: 3 of 5, and a little under half of many, since start-up takes its share too.
    epochs = given.get("iter", round(0.48 * usual_epochs + 0.2))
    return {
        "size": 80,
        "window": 8,
        "sample": _sample(amount.words, 4e-4),
        "iter": epochs,
        "alpha": 0.09 if cbow else 0.045,
        "decay": _decay(epochs, in_all=4),
        **_SUMMED,
    }


def _best(amount: Amount, given: Flags) -> Flags:
    shortfall = amount.shortfall
    cbow = given.get("cbow", amount.words > 400_000)  # skip-gram makes more of a few pages
    epochs = given.get("iter", min(round(20 * shortfall**0.2), MOST_EPOCHS))
    return {
        "cbow": cbow,
        "size": 288,
        "window": min(round(8 * shortfall**0.1), 12),
        "sample": _sample(amount.words, min(1e-4 * shortfall, 2.5e-4)),
        "negative": 17,
        "iter": epochs,
        "alpha": 0.08 if cbow else 0.04,
        "ns_exponent": 0.5,
        "decay": _decay(epochs, in_all=15),
        **_SUMMED,
    }


def _items(amount: Amount, given: Flags) -> Flags:
    return {
        "cbow": False,
        "size": 64,
        "sample": 0,
        "negative": 11,
        "iter": min(round(5 * amount.shortfall**0.55), 40),
        "alpha": 0.05,
        "min_count": 2,
        # With even noise, scores follow counts and not PMI, so popular items rank higher.
        "ns_exponent": 0,
        **_SUMMED,
    }


# Each takes the amount of text, and the flags that were given beside it.
PRESETS: dict[str, Callable[[Amount, Flags], Flags]] = {
    "fast": _fast,
    "best": _best,
    "items": _items,
}
