"""The textbook objective: cross-entropy of the exact softmax over the whole vocabulary."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_SOFTMAX_HOURS, MAX_SOFTMAX_WORDS
from word2vec_cli.training.data._windows import Windows
from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.trainers.trainer import Loss, Trainer
from word2vec_cli.vectors.matrix import Floats

Indices = NDArray[np.intp]

MAX_BATCH = 128
MULTIPLY_ADDS_PER_HOUR = 2e10 * 3600  # a usual core


def softmax_step(
    inputs: Floats,
    outputs: Floats,
    sources: tuple[Indices, Indices],
    targets: tuple[Indices, Indices],
    rate: float,
    frozen: NDArray[np.uint8] | None = None,
) -> float:
    """One step on a batch, in place. Returns the summed loss.

    `sources` and `targets` are (examples, words). An example's hidden vector h is the mean of its
    sources' input vectors, and it predicts each of its targets t:

        p = softmax(outputs . h)    loss = -log p[t]    error = onehot(t) - p
        outputs += rate * error x h     each source += rate * error . outputs
    """
    source_examples, source_words = sources
    hidden = np.zeros((source_examples.max() + 1, inputs.shape[1]), inputs.dtype)
    np.add.at(hidden, source_examples, inputs[source_words])
    hidden /= np.bincount(source_examples)[:, None].astype(inputs.dtype)

    scores = hidden @ outputs.T
    scores[:, 0] = -np.inf  # the line end is never predicted
    scores -= scores.max(axis=1, keepdims=True)
    target_scores = scores[targets]
    errors = np.exp(scores, out=scores)
    totals = errors.sum(axis=1)
    loss = float((np.log(totals)[targets[0]] - target_scores).sum(dtype=np.float64))

    errors *= (-np.bincount(targets[0]) / totals)[:, None].astype(inputs.dtype)
    np.add.at(errors, targets, 1)
    changes = rate * (errors @ outputs)
    outputs += errors.T @ (rate * hidden)
    moving = slice(None) if frozen is None else frozen[source_words] == 0
    np.add.at(inputs, source_words[moving], changes[source_examples[moving]])
    return loss


def check_affordable(data: TrainingData) -> None:
    words = data.layout.words - 1
    hours = data.work_per_token * data.tokens * data.settings.iter / MULTIPLY_ADDS_PER_HOUR
    if words > MAX_SOFTMAX_WORDS or hours > MAX_SOFTMAX_HOURS:
        raise UserError(
            f"-softmax 1 over {words:,} words would take about {hours:,.0f} hours, and its limits "
            f"are {MAX_SOFTMAX_WORDS:,} words and {MAX_SOFTMAX_HOURS} hours; use negative "
            "sampling (the default), or lower -max-vocab, -iter or the amount of text"
        )


class ExactSoftmax(Trainer):
    def __init__(self, data: TrainingData, model: Model, schedule: Schedule) -> None:
        self.schedule = schedule
        self.length, self.round_length = self.schedule.chunks, 1
        self.model, self._cbow = model, data.settings.cbow
        self._windows = Windows(data, self.schedule)
        # A batch's changes add up, so it may predict even the commonest word only a few times.
        shares = data.touch_rates[: data.layout.words]
        predictions = 1 if self._cbow else data.context_words
        self._batch = int(np.clip(4 * shares.sum() / shares.max() / predictions, 1, MAX_BATCH))

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        losses, frozen = [], self.model.is_old if epoch.frozen else None
        for place in range(first, end):
            words, centres, firsts, ends, rates = self._windows.at_place(epoch, place)
            for start in range(0, len(centres), self._batch):
                batch = slice(start, start + self._batch)
                examples, positions = _contexts(centres[batch], firsts[batch], ends[batch])
                context = examples, words[positions]
                centre = np.arange(len(centres[batch])), words[centres[batch]]
                sources, targets = (context, centre) if self._cbow else (centre, context)
                matrices, rate = (self.model.inputs, self.model.outputs), float(rates[start])
                with np.errstate(all="ignore"):  # divergence shows in the loss
                    total = softmax_step(*matrices, sources, targets, rate, frozen)
                losses.append((total, len(targets[0])))
        return Loss.of(losses)


def _contexts(centres: Indices, firsts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every context word of some windows, as (window, position)."""
    lengths = ends - firsts
    windows = np.repeat(np.arange(len(centres)), lengths)
    positions = np.arange(len(windows)) + (ends - lengths.cumsum())[windows]
    is_context = positions != centres[windows]
    return windows[is_context], positions[is_context]
