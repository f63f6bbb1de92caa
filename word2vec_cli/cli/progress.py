"""What training shows while it runs: a bar on a terminal, a line an epoch, and the -log file."""

import json
import sys
from contextlib import ExitStack
from typing import Any

from word2vec_cli.cli.console import new_bar, note
from word2vec_cli.corpus.vocabulary import Vocabulary
from word2vec_cli.files.output import Log
from word2vec_cli.query.sequences import NextScore
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.epochs import EpochReport
from word2vec_cli.training.model.checkpoint import Progress
from word2vec_cli.training.settings import Request, Settings


class TrainingReport(ExitStack):
    def __init__(self, request: Request, level: int, log_path: str | None) -> None:
        super().__init__()
        self._request, self._level, self._log_path = request, level, log_path
        self._log: Log | None = None
        self._bar: Any = None
        self._tokens = self._epochs = self._first_epoch = 0
        self.callback(self._close_bar)

    def _note(self, message: str) -> None:
        if self._level > 0:
            note(message)

    def _open_bar(self, **options: Any) -> None:
        if self._level > 1 and sys.stderr.isatty():
            self._bar = new_bar(**options)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def counted(self, size: int) -> None:
        if self._bar is None:
            self._open_bar(desc="Counting", unit="B")
        if self._bar is not None:
            self._bar.update(size)

    def chose(self, vocabulary: Vocabulary, settings: Settings) -> None:
        self._close_bar()
        request, flags = self._request, self._request.flags
        trains, epochs = request.trains, settings.iter
        chosen = trains and not (request.resume or "iter" in flags) and epochs != Settings.iter
        self._note(
            f"Vocabulary: {len(vocabulary):,} words with </s>; "
            f"corpus: {vocabulary.corpus_words:,} words, {vocabulary.corpus_distinct:,} distinct"
            + f"; {epochs} epochs suit this much text (-iter {epochs})"
            * chosen
        )
        if trains and ("preset" in flags or request.init):
            self._note(f"Settings: {settings.as_flags()}")
        if not (trains or request.save_vocab):
            self._note("Nothing was trained, because there is no -output")

    def training(self, data: TrainingData, progress: Progress) -> None:
        self._tokens, self._epochs = data.tokens, data.settings.iter
        self._first_epoch = min(progress.epoch, 1)
        done, kept = max(progress.epochs_done, 0), progress.old_words
        if self._request.resume:
            self._note(f"Resuming after {done:.2f} of {self._epochs} epochs")
        elif kept:
            added = data.layout.words - kept
            self._note(f"Kept {kept:,} words of {self._request.init}, and added {added:,}")
        if self._log_path:
            self._log = Log(self._log_path, append=bool(self._request.resume))
            self.callback(self._log.close)
        self._open_bar(
            total=self._words_after(self._epochs),
            initial=self._words_after(progress.epochs_done),
            unit=" words",
            bar_format="{percentage:3.0f}%|{bar}| {rate_fmt}{postfix}, {remaining} left",
        )

    def _words_after(self, epochs: float) -> int:
        return int((epochs + 1 - self._first_epoch) * self._tokens)

    def trained(self, epochs_done: float, loss: float) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)
            self._bar.update(self._words_after(epochs_done) - self._bar.n)

    def finished_epoch(self, report: EpochReport) -> None:
        name = f"Epoch {report.epoch}/{self._epochs}" if report.epoch else "Warm-up"
        self._note(f"{name}: loss {report.loss:.4f}, {report.words_per_second:,.0f} words/s")
        if self._log and report.epoch:
            self._log.write(json.dumps(report._asdict()).encode() + b"\n")

    def saved_on_signal(self) -> None:
        self._note(f"Stopped; to go on, add: -resume {self._request.checkpoint}")

    def judged(self, score: NextScore) -> None:
        note(  # it was asked for, so -debug 0 shows it too
            f"Held out: hit rate {score.hit_rate or 0:.4f} for the next word among a word's "
            f"{score.top} nearest, against {score.baseline or 0:.4f} for the {score.top} most "
            f"frequent; {score.asked:,} asked"
        )

    def exchanged(self, bytes_per_word: float) -> None:
        self._note(f"Each rank exchanged {bytes_per_word:.1f} bytes of rows per trained word")
