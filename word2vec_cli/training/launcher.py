"""What MPI launchers do to a rank that would otherwise go unnoticed."""

import os
from contextlib import suppress
from pathlib import Path

from word2vec_cli.errors import UserError

_RANK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_OPEN_MPI_LAUNCHERS = ("prte", "prted", "prterun", "orted", "orterun", "mpirun", "mpiexec")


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
