"""Training across MPI ranks. Each holds the whole model, and trains its own part of the text."""

import os
import socket
import time
import warnings
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.cluster import Cluster
from word2vec_cli.errors import UserError
from word2vec_cli.machine import usable_cpus
from word2vec_cli.training._rows import apply_changes, damped_changes
from word2vec_cli.training.launcher import check_launcher, cpus_before_binding, own_cpus
from word2vec_cli.training.model import Model, aligned_rows
from word2vec_cli.training.schedule import Epoch, Schedule
from word2vec_cli.training.sharing import Damping
from word2vec_cli.training.task import Task
from word2vec_cli.training.teams import Hogwild, Loss, Team

Value = TypeVar("Value")

# A row with T touches in a run is exchanged about sqrt(T) * EAGERNESS times. A merge damps what
# several ranks learned at once, which costs the more accuracy the less there is to learn from.
EAGERNESS = 3.0
# A pair's merge is hardly damped, so two ranks can talk less. A fifth of this costs a point.
PAIR_EAGERNESS = 1.0
FULL_EXCHANGES = 10  # the fewest for any row
MESSAGE_BYTES = 1 << 19
# At an abort, mpiexec drops what it has not yet relayed, and it never says when it has.
LAST_WORDS_SECONDS = 0.5


class MpiCluster(Cluster):
    def __init__(self) -> None:
        try:
            import mpi4py

            mpi4py.rc(initialize=False, finalize=True)
            with warnings.catch_warnings(
                action="ignore"
            ):  # of the launcher, which is checked below
                from mpi4py import MPI
            from mpi4py.util import pkl5
        except (ImportError, RuntimeError):
            raise UserError(
                "-mpi 1 needs mpi4py and an MPI library; in the source folder, run: "
                "pip install '.[mpi]' mpich"
            ) from None
        check_launcher(library := MPI.get_vendor()[0])
        MPI.Init_thread(MPI.THREAD_FUNNELED)
        self._mpi, self._world = MPI, MPI.COMM_WORLD
        self._objects = pkl5.Intracomm(self._world)  # has no 2 GB limit
        self.rank, self.size = self._world.rank, self._world.size
        check_launcher(library, self.size)

    def gather(self, value: Value) -> list[Value]:
        self._wait(self._world.Ibarrier())
        return self._objects.gather(value) or []

    def broadcast(self, value: Value | None) -> Value:
        self._wait(self._world.Ibarrier())
        result: Value = self._objects.bcast(value)
        return result

    def add_up(self, values: NDArray[Any]) -> None:
        """Replaces `values` by their sum over the ranks."""
        self._wait(self._world.Iallreduce(self._mpi.IN_PLACE, values))

    def _wait(self, request: Any) -> None:
        # MPI's own wait spins, which starves the other ranks where they outnumber the cores.
        while not request.Test():
            os.sched_yield()

    def claim_cpus(self, wanted: int | None) -> int:
        """By default a rank's share. It frees itself from a binding that leaves CPUs unused."""
        own, offered = own_cpus(), cpus_before_binding()
        in_use = frozenset().union(*self._on_this_machine(own))
        if offered > own and (wanted > len(own) if wanted else offered > in_use):
            os.sched_setaffinity(0, own := offered)
            usable_cpus.cache_clear()
        share = max(1, usable_cpus() // self._on_this_machine(own).count(own))
        return super().claim_cpus(wanted or share)

    def _on_this_machine(self, value: Value) -> list[Value]:
        here = socket.gethostname()
        return [each for host, each in self.share((here, value)) if host == here]

    def ranks_on_this_machine(self) -> int:
        return len(self._on_this_machine(0))

    def abort(self, status: int) -> None:
        if self.size > 1:
            time.sleep(LAST_WORDS_SECONDS)
            self._world.Abort(status)


class Ranks(Team):
    """After each round the ranks merge the rows that are due: the more a row is used, the
    shorter its period. Periods are powers of two, so the rows due are a prefix of one list."""

    def __init__(self, task: Task, model: Model, schedule: Schedule, cluster: MpiCluster) -> None:
        self._local = Hogwild(task, model, schedule, count_all=True)
        self._model, self._cluster, self._damping = model, cluster, Damping.of(task, cluster.size)
        self.schedule, self.step = schedule, 1
        self.length = max(cluster.share(-(-self._local.length // self._local.step)))
        self._agreed = aligned_rows(*model.weights.shape)
        self._agreed[:] = model.weights
        self.copies = (self._agreed,)
        stride = model.layout.stride
        self._message = aligned_rows(max(1, MESSAGE_BYTES // (4 * stride)), stride)
        self._rate = 0.0

        self._rounds_run = self.bytes_exchanged = 0
        rounds = self.length * task.settings.iter
        eagerness = PAIR_EAGERNESS if cluster.size == 2 else EAGERNESS
        wanted = eagerness * np.sqrt(task.touch_rates * task.tokens * task.settings.iter)
        levels = np.log2(np.maximum(rounds / np.maximum(wanted, FULL_EXCHANGES), 1)).astype(
            np.int64
        )
        self._rows = np.argsort(levels, kind="stable")
        self._due = np.bincount(levels, minlength=64).cumsum()

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        loss, chunks = Loss(), self._local.length
        for place in range(first, end):
            visits = chunks * place // self.length, chunks * (place + 1) // self.length
            loss = loss.plus(self._local.train(epoch, *visits))
            self._rate = epoch.rate_at(place / self.length)
            self._rounds_run += 1
            level = (self._rounds_run & -self._rounds_run).bit_length() - 1
            self._exchange(self._rows[: self._due[level]])
        return loss

    def settle(self) -> None:
        self._exchange(self._rows)

    def close(self) -> None:
        self._local.close()

    def _exchange(self, rows: NDArray[np.int64]) -> None:
        weights, touches = self._model.weights, self._model.touches
        total = touches[rows]
        self._cluster.add_up(total)
        rows, total = rows[total > 0], total[total > 0]
        for first in range(0, len(rows), len(self._message)):
            part = slice(first, first + len(self._message))
            changes = self._message[: len(rows[part])]
            damped_changes(
                weights,
                self._agreed,
                rows[part],
                touches[rows[part]],
                total[part],
                self._damping,
                self._rate,
                changes,
            )
            self._cluster.add_up(changes)
            apply_changes(weights, self._agreed, rows[part], changes)
        touches[rows] = 0
        self.bytes_exchanged += len(rows) * weights[0].nbytes
