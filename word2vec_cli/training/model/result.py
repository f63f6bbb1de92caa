"""What a run's state gives: the vectors to write, and any n-grams that go with them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.blocks import BLOCK_ROWS, blocks
from word2vec_cli.training.model.checkpoint import RunState
from word2vec_cli.training.model.history import final_vectors
from word2vec_cli.training.model.ngrams import Buckets, unsliced
from word2vec_cli.training.model.sweeper import Sweeper
from word2vec_cli.vectors.matrix import Floats

LEAST_LEAN = 0.25
RARE_COUNT = 40  # a word that occurs so often leans halfway between a common and an unknown word
# The most for a common word, and the lean of an unknown one. CBOW gives common n-grams a larger
# part as it is.
SKIP_GRAM_LEANS, CBOW_LEANS = (2, 2.4), (1.1, 0)
UNSHARED = 1.7  # the n-grams' part over the rest, where no words share any; it follows from PUSH


def _common_lean(inputs: Floats, sliced_means: Floats) -> float:
    """It grows with how much the n-grams explain of this text's words, which is most in an
    inflected language. They would explain some even if no two words had one in common."""
    some = slice(1, None, len(inputs) // BLOCK_ROWS + 1)
    means = unsliced(sliced_means[:, some], inputs.shape[1])
    shared, own = (
        np.linalg.norm(part - part.mean(axis=0), axis=1) for part in (means, inputs[some] - means)
    )
    return float(np.median(shared / np.maximum(own, 1e-9))) - UNSHARED


def _lean_on_ngrams(
    inputs: Floats, sliced_means: Floats, counts: NDArray[np.int64], cbow: bool
) -> tuple[Floats, float]:
    """vector += lean * (the mean of its n-grams - that of all words')

    Training fits each word to its own contexts, noise and all. So what similar spellings share
    deserves more weight than it gets, and the more so for a rare word.
    Returns that mean of all, and the lean of a word that never occurred.
    """
    size = inputs.shape[1]
    most, unknown = CBOW_LEANS if cbow else SKIP_GRAM_LEANS
    common = min(max(_common_lean(inputs, sliced_means), LEAST_LEAN), most)
    unknown = max(unknown, common)
    leans = common + (unknown - common) / (1 + np.square(counts / RARE_COUNT))
    centre = sliced_means[:, 1:].mean(axis=1, dtype=np.float64).ravel()[:size].astype(np.float32)
    for rows in blocks(len(inputs), start=1):
        inputs[rows] += leans[rows, None] * (unsliced(sliced_means[:, rows], size) - centre)
    return centre, unknown


class Result(NamedTuple):
    vectors: Floats
    buckets: Buckets | None

    @classmethod
    def of(cls, state: RunState, with_buckets: bool) -> Result:
        """It is made in place, so training cannot go on after."""
        settings, history, ngrams = state.settings, state.history, state.ngrams
        is_new = not state.progress.old_words  # or else it is in the space of written vectors
        if ngrams and is_new:
            inputs = state.values[: len(state.words)]
            centre, lean = _lean_on_ngrams(inputs, ngrams.seen, history.counts, settings.cbow)
        vectors = final_vectors(state.values, settings, history)
        if not (ngrams and settings.ngrams and with_buckets):
            return cls(vectors, None)
        if settings.vectors == "output":  # n-grams are trained among the inputs
            ngrams.sums[:] = 0
            Sweeper(state.words, settings.ngrams, ngrams).fit(vectors, 1)
            return cls(vectors, ngrams.buckets(settings.size))
        buckets = ngrams.buckets(settings.size)
        if is_new:  # an unknown word is treated as the known ones were
            buckets.values[:] *= 1 + lean
            buckets.values[:] -= centre * (lean + settings.center)
        buckets.values[:] *= history.scale
        return cls(vectors, buckets)
