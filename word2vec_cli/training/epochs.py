"""The main thread's loop. It hands the trainer short stretches of work, and between them reports
progress, watches for divergence, hears signals and saves checkpoints."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple, Protocol

import numpy as np

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import STOP_SIGNALS
from word2vec_cli.corpus.vocabulary import Vocabulary
from word2vec_cli.query.sequences import NextScore
from word2vec_cli.training.data.schedule import Epoch, rate_at
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model.checkpoint import Progress, RunState
from word2vec_cli.training.model.history import Restraint
from word2vec_cli.training.model.weights import Model, by_blocks
from word2vec_cli.training.settings import Settings
from word2vec_cli.training.trainers.trainer import Loss, Trainer

STRETCH_SECONDS = 0.25
CHECKPOINT_SECONDS = 540
# Trained weights stay in single digits.
LARGEST_WEIGHT = 1000.0


class EpochReport(NamedTuple):
    epoch: int
    loss: float
    alpha: float
    words_per_second: float


class Observer(Protocol):
    def counted(self, size: int) -> None: ...
    def chose(self, vocabulary: Vocabulary, settings: Settings) -> None: ...
    def training(self, data: TrainingData, progress: Progress) -> None: ...
    def trained(self, epochs_done: float, loss: float) -> None: ...
    def finished_epoch(self, report: EpochReport) -> None: ...
    def saved_on_signal(self) -> None: ...
    def judged(self, score: NextScore) -> None: ...
    def exchanged(self, bytes_per_word: float) -> None: ...


@contextmanager
def _signals_held(heard: list[int]) -> Iterator[None]:
    """Notes the signals that stop a run in `heard`, and acts on them only on the way out."""
    numbers = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = [signal.signal(number, lambda got, _: heard.append(got)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)
    if heard:
        signal.raise_signal(heard[0])


def _largest_weight(model: Model) -> float:
    return float(np.max(by_blocks(lambda block: max(block.max(), -block.min()), model.weights)))


class EpochRunner:
    def __init__(
        self,
        data: TrainingData,
        model: Model,
        trainer: Trainer,
        state: RunState,
        cluster: Cluster,
        observer: Observer,
        save: Callable[[bool], None] | None,  # told whether the run is stopping
    ) -> None:
        self._data, self._model, self._trainer, self._cluster = data, model, trainer, cluster
        self._progress, self._observer, self._save = state.progress, observer, save
        self._restraint = Restraint(state.settings, state.history, state.progress.old_outputs)
        self._rounds = 1  # in a stretch
        self._saved_at = time.monotonic()
        self._signals: list[int] = []
        self._weight_limit = LARGEST_WEIGHT

    def run(self) -> None:
        progress = self._progress
        self._observer.training(self._data, progress)
        if progress.old_words:
            self._weight_limit *= max(1, _largest_weight(self._model))
        progress.done = progress.done * self._trainer.length // progress.length
        progress.length = self._trainer.length
        with _signals_held(self._signals) if self._save else nullcontext():
            while progress.epoch <= self._data.settings.iter:
                if not self._run_epoch(progress):
                    return
        self._settle()
        if exchanged := self._trainer.bytes_exchanged:
            self._observer.exchanged(exchanged / (self._data.tokens * self._data.settings.iter))

    def _epoch_at(self, progress: Progress) -> Epoch:
        settings, number = self._data.settings, progress.epoch
        start, end = ((number - 1) / settings.iter, number / settings.iter) if number else (0, 1)
        return self._trainer.schedule.epoch(
            [settings.seed, number, self._cluster.rank],
            (rate_at(settings.alpha, start), rate_at(settings.alpha, end)),
            frozen=settings.freeze or not number,
        )

    def _run_epoch(self, progress: Progress) -> bool:
        """False if a signal stopped it."""
        epoch, number = self._epoch_at(progress), progress.epoch
        started, share_left = time.monotonic(), 1 - progress.done / progress.length
        if progress.old_words:
            self._restraint.hold(self._model.weights)
        if number and not progress.done and self._data.settings.decay:
            self._decay(epoch)
        while progress.epoch == number:
            stop, save = self._run_stretch(epoch, progress)
            loss = Loss(progress.loss, progress.predictions).mean
            self._observer.trained(progress.epochs_done, loss)
            if progress.done == progress.length:
                speed = self._data.tokens * share_left / (time.monotonic() - started)
                self._observer.finished_epoch(EpochReport(number, loss, epoch.last_rate, speed))
                if progress.old_words:
                    self._trainer.settle()
                    self._restraint.apply([self._model.weights, *self._trainer.copies])
                progress.epoch += 1
                progress.done = progress.loss = progress.predictions = 0
            if self._save and (stop or save or not progress.done):
                self._settle()
                if self._cluster.leads:
                    self._save(bool(stop))
                self._saved_at = time.monotonic()
            if stop:
                self._observer.saved_on_signal()
                self._signals.append(self._cluster.broadcast(stop))  # all wait for the file
                return False
        return True

    def _decay(self, epoch: Epoch) -> None:
        """row *= 1 - decay * rate / alpha, for the rows that this run trains"""
        settings, trained = self._data.settings, self._data.touch_rates > 0
        if epoch.frozen:
            trained[np.flatnonzero(self._model.is_old)] = False
        factor = 1 - settings.decay * epoch.first_rate / settings.alpha
        self._trainer.decay(np.flatnonzero(trained), factor)

    def _run_stretch(self, epoch: Epoch, progress: Progress) -> tuple[int, bool]:
        """Returns the signal that any rank has heard, if any, and whether a checkpoint is due."""
        started = time.monotonic()
        end = min(progress.done + self._rounds * self._trainer.round_length, progress.length)
        loss = self._trainer.train(epoch, progress.done, end)
        now = time.monotonic()
        reports = self._cluster.share(
            (loss, max(self._signals, default=0), now - started, now - self._saved_at)
        )
        losses, signals, seconds, unsaved = zip(*reports, strict=True)
        loss = Loss.of(losses)
        # A few predictions can all be hard ones, but many cannot be far worse than guessing.
        if not loss.mean <= self._data.untrained_loss * (3 if loss.predictions > 1000 else 100):
            raise self._diverged()
        rounds_run = math.ceil((end - progress.done) / self._trainer.round_length)
        affordable = int(rounds_run * STRETCH_SECONDS / max(*seconds, 1e-6))
        self._rounds = max(1, min(4 * self._rounds, affordable, self._trainer.length))
        progress.done = end
        progress.loss += loss.total
        progress.predictions += loss.predictions
        return max(signals), max(unsaved) > CHECKPOINT_SECONDS

    def _settle(self) -> None:
        self._trainer.settle()
        if not _largest_weight(self._model) <= self._weight_limit:
            raise self._diverged()

    def _diverged(self) -> UserError:
        alpha = self._data.settings.alpha
        return UserError(
            f"training diverged, so no vectors were written; lower -alpha from {alpha:g} "
            f"to {min(alpha / 2, 0.025):g} or less"
        )
