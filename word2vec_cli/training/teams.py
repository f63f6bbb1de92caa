"""The ways for workers to train a stretch of an epoch together."""

from abc import ABC, abstractmethod
from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.machine import Threads, usable_cpus
from word2vec_cli.training._rows import Rows, merge_round
from word2vec_cli.training._worker import Worker
from word2vec_cli.training.model import Model
from word2vec_cli.training.schedule import Epoch, Schedule
from word2vec_cli.training.sharing import Sharing
from word2vec_cli.training.task import Task
from word2vec_cli.training.tuning import Tuning


class Loss(NamedTuple):
    total: float = 0
    predictions: int = 0

    def plus(self, other: "Loss") -> "Loss":
        return Loss(self.total + other.total, self.predictions + other.predictions)

    @property
    def mean(self) -> float:
        return self.total / max(self.predictions, 1)


class Team(ABC):
    """An epoch has `length` places. Stopping at a multiple of `step` never changes the result."""

    schedule: Schedule
    length: int
    step: int
    copies: tuple[NDArray[np.float32], ...] = ()  # of the whole model, kept between calls

    @abstractmethod
    def train(self, epoch: Epoch, first: int, end: int) -> Loss: ...

    def settle(self) -> None:  # noqa: B027
        """Makes the model hold everything that has been learned so far."""

    def close(self) -> None:  # noqa: B027
        """Ends the team's threads."""


class ThreadTeam(Team):
    copy_all = False

    def __init__(
        self, task: Task, model: Model, schedule: Schedule, count_all: bool = False
    ) -> None:
        tuning = Tuning.of(task, schedule)
        sharing = Sharing.of(task, schedule, tuning, self.copy_all, count_all)
        self.schedule, self.length = schedule, schedule.chunks
        self.step = schedule.turn_chunks * schedule.late_turns * schedule.workers
        self.threads = Threads(min(schedule.workers, usable_cpus()))
        self.workers = [
            Worker(task, schedule, Rows(model, sharing, self._merge_parts()), tuning)
            for _ in range(schedule.workers)
        ]

    def _merge_parts(self) -> int:
        return 1

    def close(self) -> None:
        self.threads.__exit__()

    def _take_loss(self) -> Loss:
        loss = Loss()
        for worker in self.workers:
            loss = loss.plus(Loss(worker.loss, worker.predictions))
            worker.reset_loss()
        return loss


class Hogwild(ThreadTeam):
    """Workers run free. All rows but the hottest are shared, without locks."""

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        next_visit = np.array([first], np.int64)
        if len(self.workers) == 1:  # a rank comes here every turn, and waking a thread is slow
            self.workers[0].run_hogwild(epoch, next_visit, end)
        else:
            self.threads.map(lambda each: each.run_hogwild(epoch, next_visit, end), self.workers)
        return self._take_loss()


class LockStep(ThreadTeam):
    """Workers all start a round from the same rows, copy every row that they touch, and merge in
    a fixed order. So no result depends on timing."""

    copy_all = True

    def _merge_parts(self) -> int:
        return self.threads.count

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        for step_start in range(first, end, self.step):
            turn = self.schedule.turn_chunks_at(epoch.rate_at(step_start / self.length))
            step_end, round_chunks = min(step_start + self.step, end), turn * len(self.workers)
            for start in range(step_start, step_end, round_chunks):
                self._run_round(epoch, range(start, step_end, turn))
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
