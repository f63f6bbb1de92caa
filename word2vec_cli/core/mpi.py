"""The cluster of MPI ranks, and what their launchers do that would otherwise go unnoticed."""

import os
import socket
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import usable_cpus

# At an abort, mpiexec drops what it has not yet relayed, and it never says when it has.
LAST_WORDS_SECONDS = 0.5
_RANK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_OPEN_MPI_LAUNCHERS = ("prte", "prted", "prterun", "orted", "orterun", "mpirun", "mpiexec")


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
        except ImportError, RuntimeError:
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

    def gather[Value](self, value: Value) -> list[Value]:
        self._wait(self._world.Ibarrier())
        return self._objects.gather(value) or []

    def broadcast[Value](self, value: Value | None) -> Value:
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

    def _on_this_machine[Value](self, value: Value) -> list[Value]:
        here = socket.gethostname()
        return [each for host, each in self.share((here, value)) if host == here]

    def ranks_on_this_machine(self) -> int:
        return len(self._on_this_machine(0))

    def abort(self, status: int) -> None:
        if self.size > 1:
            time.sleep(LAST_WORDS_SECONDS)
            self._world.Abort(status)


def check_launcher(library: str, ranks: int | None = None) -> None:
    """A library that does not understand its launcher fails to start, or makes each process a job
    of its own. `ranks` is what the library sees, once it has started."""
    name = next((name for name in _RANK_COUNTS if name in os.environ), "")  # the innermost
    started = int(count) if (count := os.environ.get(name, "")).isdigit() else 1
    if (ranks == 1 and started > 1) or (name.startswith("OMPI") and "MPICH" in library):
        raise UserError(
            f"mpi4py uses {library}, and another MPI's launcher started this job, so its ranks "
            f"cannot see each other; use the mpiexec of {library}"
        )


def own_cpus() -> frozenset[int]:
    return frozenset(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ())


def cpus_before_binding() -> frozenset[int]:
    """Open MPI binds each rank to a core unasked. Its launcher has all that the job may use."""
    process = os.getppid()
    with suppress(OSError):
        while process > 1 and "OMPI_COMM_WORLD_SIZE" in os.environ:
            start, _, rest = Path(f"/proc/{process}/stat").read_text("latin-1").rpartition(")")
            if start.partition("(")[2].partition(".")[0] in _OPEN_MPI_LAUNCHERS:
                return own_cpus() | os.sched_getaffinity(process)
            process = int(rest.split()[1])
    return own_cpus()
