"""The processes that share a run. Without MPI there is just one."""

from word2vec_cli.core.limits import MAX_THREADS
from word2vec_cli.core.machine import usable_cpus


class Cluster:
    rank = 0
    size = 1

    @property
    def leads(self) -> bool:
        """One process reports, and writes the files."""
        return self.rank == 0

    def gather[Value](self, value: Value) -> list[Value]:
        """Every rank's value on rank 0, and nothing on the others."""
        return [value]

    def broadcast[Value](self, value: Value | None) -> Value:
        """Rank 0's value."""
        assert value is not None
        return value

    def share[Value](self, value: Value) -> list[Value]:
        """Every rank's value, on every rank."""
        return self.broadcast(self.gather(value))

    def claim_cpus(self, wanted: int | None) -> int:
        """How many threads to run. More than there are CPUs would only take turns, and hold stale
        rows while they wait."""
        return usable_cpus(wanted or MAX_THREADS)

    def ranks_on_this_machine(self) -> int:
        return 1

    def abort(self, status: int) -> None:
        """Ends the other ranks after this one has failed."""
