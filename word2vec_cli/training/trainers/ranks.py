"""Training across MPI ranks. Each holds the whole model, and trains its own part of the text."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.mpi import MpiCluster
from word2vec_cli.training.data.schedule import Epoch, Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.model.weights import Model, aligned_rows
from word2vec_cli.training.steps._rows import apply_changes, damped_changes
from word2vec_cli.training.steps.sharing import Damping
from word2vec_cli.training.trainers.threads import Hogwild
from word2vec_cli.training.trainers.trainer import Loss, Trainer

# A row with T touches in a run is exchanged about sqrt(T) * EAGERNESS times. A merge damps what
# several ranks learned at once, which costs the more accuracy the less there is to learn from.
EAGERNESS = 3.0
# A pair's merge is hardly damped, so two ranks can talk less. A fifth of this costs a point.
PAIR_EAGERNESS = 1.0
FULL_EXCHANGES = 10  # the fewest for any row
MESSAGE_BYTES = 1 << 19


class Ranks(Trainer):
    """After each round the ranks merge the rows that are due: the more a row is used, the
    shorter its period. Periods are powers of two, so the rows due are a prefix of one list."""

    def __init__(
        self, data: TrainingData, model: Model, schedule: Schedule, cluster: MpiCluster
    ) -> None:
        self._local = Hogwild(data, model, schedule, count_all=True)
        self.model, self._cluster, self._damping = model, cluster, Damping.of(data, cluster.size)
        self.schedule, self.round_length = schedule, 1
        self.length = max(cluster.share(-(-self._local.length // self._local.round_length)))
        self._agreed = aligned_rows(*model.weights.shape)
        self._agreed[:] = model.weights
        self.copies = (self._agreed,)
        stride = model.layout.stride
        self._message = aligned_rows(max(1, MESSAGE_BYTES // (4 * stride)), stride)
        self._rate = 0.0

        self._rounds_run = 0
        rounds = self.length * data.settings.iter
        eagerness = PAIR_EAGERNESS if cluster.size == 2 else EAGERNESS
        wanted = eagerness * np.sqrt(data.touch_rates * data.tokens * data.settings.iter)
        levels = np.log2(np.maximum(rounds / np.maximum(wanted, FULL_EXCHANGES), 1)).astype(
            np.int64
        )
        self._rows = np.argsort(levels, kind="stable")
        self._due = np.bincount(levels, minlength=64).cumsum()

    def train(self, epoch: Epoch, first: int, end: int) -> Loss:
        losses, chunks = [], self._local.length
        for place in range(first, end):
            places = chunks * place // self.length, chunks * (place + 1) // self.length
            losses.append(self._local.train(epoch, *places))
            self._rate = epoch.rate_at(place / self.length)
            self._rounds_run += 1
            level = (self._rounds_run & -self._rounds_run).bit_length() - 1
            self._exchange(self._rows[: self._due[level]])
        return Loss.of(losses)

    def settle(self) -> None:
        self._exchange(self._rows)

    def close(self) -> None:
        self._local.close()

    def _exchange(self, rows: NDArray[np.int64]) -> None:
        weights, touches = self.model.weights, self.model.touches
        total = touches[rows]
        self._cluster.add_up(total)
        rows, total = rows[total > 0], total[total > 0]
        for first in range(0, len(rows), len(self._message)):
            part = rows[first : (end := first + len(self._message))]
            changes, own = self._message[: len(part)], touches[part]
            damped_changes(
                weights,
                self._agreed,
                part,
                own,
                total[first:end],
                self._damping,
                self._rate,
                changes,
            )
            self._cluster.add_up(changes)
            apply_changes(weights, self._agreed, part, changes)
        touches[rows] = 0
        self.bytes_exchanged += len(rows) * weights[0].nbytes
