"""What MPI launchers do to a rank that would otherwise go unnoticed."""

import os
from contextlib import suppress
from pathlib import Path

from word2vec_cli.errors import UserError

_RANK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_OPEN_MPI_LAUNCHERS = ("prte", "prted", "prterun", "orted", "orterun", "mpirun", "mpiexec")


def check_one_job(ranks: int, library: str) -> None:
    """A library that does not understand its launcher makes each process a job of its own."""
    for name in _RANK_COUNTS:
        if ranks == 1 and (started := os.environ.get(name, "")).isdigit() and int(started) > 1:
            raise UserError(
                f"the launcher started {started} processes, but they cannot see each other: mpi4py "
                f"uses {library}; start them with that MPI's own mpiexec"
            )
        if name in os.environ:  # the innermost launcher counts
            return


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
