"""The two ways for threads to train together."""

from collections import deque
from functools import partial

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.steps._rows import Rows, merge_round
from word2vec_cli.training.steps._worker import Worker
from word2vec_cli.training.steps.batching import Batching
from word2vec_cli.training.steps.sharing import Sharing
from word2vec_cli.training.trainers.trainer import Loss, Trainer


class ThreadTrainer(Trainer):
    def __init__(
        self,
        data: TrainingData,
        model: Model,
        schedule: Schedule,
        count_all: bool = False,
        storage: NDArray[np.float32] | None = None,
    ) -> None:
        batching = Batching.of(data, schedule)
        sharing = Sharing.of(data, schedule, count_all)
        self.model, self.schedule, self.length = model, schedule, schedule.chunks
        self.round_length = schedule.turn_chunks * schedule.late_turns * schedule.workers
        self.threads = Threads(usable_cpus(schedule.workers))
        merge_parts = self.threads.count if data.settings.deterministic else 1
        weights = model.weights if storage is None else storage
        self.workers = [
            Worker(
                data, schedule, Rows(model, weights, data.point > 0, sharing, merge_parts), batching
            )
            for _ in range(schedule.workers)
        ]

    def close(self) -> None:
        self.threads.__exit__()

    def _take_loss(self) -> Loss:
        return Loss.of(worker.take_loss() for worker in self.workers)


class Hogwild(ThreadTrainer):
    """Workers run free. All rows but the hottest are shared, without locks."""

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        next_place = np.array([first], np.int64)
        if len(self.workers) == 1:  # a rank comes here every turn, and waking a thread is slow
            self.workers[0].run_hogwild(epoch, next_place, end)
        else:
            self.threads.map(lambda each: each.run_hogwild(epoch, next_place, end), self.workers)
        return self._take_loss()


class LockStep(ThreadTrainer):
    """Workers all start a round from the same rows, copy every row that they touch, and merge in
    a fixed order. So no result depends on timing."""

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        # A round of long, late turns is several rounds while the turns are short.
        for start in range(first, end, self.round_length):
            turn = self.schedule.turn_chunks_at(epoch.rate_at(start / self.length))
            stop = min(start + self.round_length, end)
            for place in range(start, stop, turn * len(self.workers)):
                self._run_round(epoch, range(place, stop, turn))
        return self._take_loss()

    def _run_round(self, epoch: Epoch, firsts: range) -> None:
        turns = list(zip(self.workers, firsts, strict=False))
        parts = range(self.threads.count)
        untaken = deque([*turns, *(None for _ in parts)])  # each thread stops at a None

        def take_turns(_thread: int) -> None:
            while turn := untaken.popleft():
                worker, first = turn
                worker.run_turn(epoch, first, min(first + firsts.step, firsts.stop))

        self.threads.map(take_turns, parts)
        rows, rate = [worker.rows for worker, _ in turns], epoch.rate_at(firsts.start / self.length)
        self.threads.map(partial(merge_round, rows, rate), parts)
