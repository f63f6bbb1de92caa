"""Refuses a run that cannot fit in memory, before any of it is taken."""

from word2vec_cli.cluster import Cluster
from word2vec_cli.errors import UserError
from word2vec_cli.machine import usable_memory
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.sharing import Sharing
from word2vec_cli.training.task import Task
from word2vec_cli.training.tuning import Tuning


def check_memory(task: Task, schedule: Schedule, cluster: Cluster, restrained_rows: int) -> None:
    layout, ranks = task.layout, cluster.ranks_on_this_machine()
    sharing = Sharing.of(task, schedule, Tuning.of(task, schedule), task.settings.deterministic)
    # A rank also keeps the rows as last agreed, a worker each hot row as its turn found it, and
    # a restraint the rows' anchors and changes.
    rows = layout.rows * (1 + (cluster.size > 1)) + 2 * restrained_rows
    private_rows = schedule.workers * (2 * sum(sharing.hot) + sharing.copies)
    needed, memory = 4 * layout.stride * (rows + private_rows) * ranks, usable_memory()
    if needed > 0.9 * memory:
        fewer = "fewer ranks on a machine" if ranks > 1 else "fewer -threads"
        raise UserError(
            f"{layout.words:,} words of size {layout.size} need {needed >> 20:,} MB, and only "
            f"{memory >> 20:,} MB of memory are available; lower -size, raise -min-count "
            "or set -max-vocab" + f", or use {fewer}" * (ranks > 1 or private_rows > rows / 4)
        )
