"""What a model carries besides its weights: it lets training on new text keep what was learned,
and turns the weights into the vectors that are written."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.training.model.weights import by_blocks
from word2vec_cli.training.settings import Settings

# Every value of a word that only ever stood alone. Most real text has a few, and zeros would turn
# into NaN in any script that scales rows to unit length. It is the least that text output shows.
NO_CONTEXT = 1e-6


def nothing() -> NDArray[np.float32]:
    return np.empty(0, np.float32)


def guessed_counts(words: int) -> NDArray[np.int64]:
    """Zipf's law by rank, for a file that does not say how often its words occurred."""
    return 10 * words // np.maximum(np.arange(words), 1)


@dataclass
class History:
    counts: NDArray[np.int64]  # by word: its occurrences in this run's corpus
    old_counts: NDArray[np.int64]  # and in all text before; 0 unless it came from -init
    scale: float = 1  # vectors are written times this power of two
    # What -center subtracts. If empty, the mean of the vectors as they end up.
    mean: NDArray[np.float32] = field(default_factory=nothing)
    # Within an epoch: the restrained rows, as they were at its start.
    anchors: NDArray[np.float32] = field(default_factory=nothing)

    @property
    def all_counts(self) -> NDArray[np.int64]:
        return self.counts + self.old_counts


class Restraint:
    """Lets an old word move only as far as the new text outweighs the old. After each epoch:

        row = anchor + share * (row - anchor),    share = 1 - (old count / all counts)^(2 / epochs)

    So the number of epochs does not decide how much is forgotten. New words move freely, and learn
    from old ones that stay nearly in place.
    """

    def __init__(self, settings: Settings, history: History, old_outputs: bool) -> None:
        rows = np.flatnonzero((history.old_counts > 0) & (history.counts > 0))
        old_share = history.old_counts[rows] / history.all_counts[rows]
        shares = (1 - old_share ** (2 / settings.iter)) * (not settings.freeze)
        if old_outputs:
            rows, shares = np.append(rows, rows + len(history.counts)), np.tile(shares, 2)
        self.rows, self._shares = rows, shares[:, None].astype(np.float32)
        self._history = history

    def hold(self, weights: NDArray[np.float32]) -> None:
        if not self._history.anchors.size:  # a resumed run has them already
            self._history.anchors = weights[self.rows]

    def apply(self, copies_of_weights: Iterable[NDArray[np.float32]]) -> None:
        for weights in copies_of_weights:
            changes = weights[self.rows]
            anchors = self._history.anchors.reshape(changes.shape)
            changes -= anchors
            changes *= self._shares
            weights[self.rows] = np.add(anchors, changes, out=changes)
        self._history.anchors = nothing()


def final_vectors(
    values: NDArray[np.float32], settings: Settings, history: History
) -> NDArray[np.float32]:
    """The word vectors to write. They are made in place, so training cannot go on after."""
    words = len(history.counts)
    inputs, outputs = values[:words], values[words : 2 * words]
    untrained = (
        np.flatnonzero(~np.concatenate(by_blocks(lambda rows: rows.any(axis=1), inputs[1:]))) + 1
    )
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
