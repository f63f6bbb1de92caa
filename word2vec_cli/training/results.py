"""The vectors that a model gives."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.history import History
from word2vec_cli.training.settings import Settings

# Every value of a word that only ever stood alone. Most real text has a few, and zeros would turn
# into NaN in any script that scales rows to unit length. It is the least that text output shows.
NO_CONTEXT = 1e-6


def final_vectors(
    values: NDArray[np.float32], settings: Settings, history: History
) -> NDArray[np.float32]:
    """The word vectors to write. They are made in place, so training cannot go on after."""
    words = len(history.counts)
    inputs, outputs = values[:words], values[words : 2 * words]
    untrained = np.flatnonzero(~inputs[1:].any(axis=1)) + 1
    vectors = outputs if settings.vectors == "output" else inputs
    if settings.vectors == "sum":
        vectors += outputs
    if settings.center:
        if not history.mean.size:
            vectors[untrained] = 0
            trained = max(words - 1 - len(untrained), 1)
            history.mean = (vectors[1:].sum(axis=0, dtype=np.float64) / trained).astype(np.float32)
        vectors -= history.mean
    if history.scale != 1:
        vectors *= history.scale
    vectors[untrained] = NO_CONTEXT * (history.all_counts[untrained, None] > 0)
    return vectors
