"""The processes that share a job. Without MPI there is just one."""

from typing import TypeVar

Value = TypeVar("Value")


class Cluster:
    rank = 0
    size = 1

    def gather(self, value: Value) -> list[Value]:
        """Every rank's value on rank 0, and nothing on the others."""
        return [value]

    def broadcast(self, value: Value | None) -> Value:
        """Rank 0's value."""
        assert value is not None
        return value

    def share(self, value: Value) -> list[Value]:
        """Every rank's value, on every rank."""
        return self.broadcast(self.gather(value))

    def ranks_on_this_machine(self) -> int:
        return 1

    def abort(self, status: int) -> None:
        """Ends the other ranks after this one has failed."""
