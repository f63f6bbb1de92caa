"""What this process may use of the machine, and how work is spread over it."""

import os
import resource
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

# They end a command, after it has saved any checkpoint. MPI launchers pass on the last untouched.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
# Called when one of them comes, to stop work that would not notice an exception.
on_stop_signal: list[Callable[[], object]] = []


def _cgroup_values(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in the named files of this process's control group and of those above it."""
    folders = {""}
    with suppress(OSError), open("/proc/self/cgroup") as groups:
        for line in groups:
            parts = line.strip().split(":", 2)[2].split("/")
            folders.update("/".join(parts[: depth + 1]) for depth in range(len(parts)))
    for root in ("/sys/fs/cgroup", f"/sys/fs/cgroup/{controller}"):
        for folder in folders:
            with suppress(OSError, ValueError):  # no such group, or "max"
                values: list[int] = []
                for name in names:
                    with open(f"{root}{folder}/{name}") as file:
                        values += map(int, file.read().split())
                if min(values) > 0:
                    yield values


@cache
def usable_cpus(wanted: int | None = None) -> int:
    """The CPUs that affinity and a container's quota leave to this process, up to `wanted`."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [
        *_cgroup_values("cpu", "cpu.max"),
        *_cgroup_values("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([cpus or 1, wanted or cpus or 1, *(-(-quota // period) for quota, period in quotas)])


@cache
def usable_memory() -> int:
    """Bytes: the least of the machine's memory, the container's limit and `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in ("memory.max", "memory.limit_in_bytes"):
        limits += [values[0] for values in _cgroup_values("memory", name)]
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space)
    return min(limits)


class Threads:
    """Runs functions that release the GIL.

    This stands in for `concurrent.futures`, whose import alone takes a tenth of a whole query.
    """

    def __init__(self, count: int) -> None:
        self.count, self._started = count, 0
        self._tasks: SimpleQueue[Any] = SimpleQueue()

    def _start_another(self) -> None:
        """Only when there is work for it, so that a small job on many cores starts few."""
        try:
            Thread(target=self._serve, daemon=True).start()
        except RuntimeError as error:
            raise MemoryError from error
        self._started += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in range(self._started):
            self._tasks.put(None)

    def _serve(self) -> None:
        while task := self._tasks.get():
            function, item, outcome = task
            try:
                outcome.put((function(item), None))
            except Exception as error:
                outcome.put((None, error))

    def stream[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """The results in order. Only a few items are taken ahead, so memory stays bounded."""
        pending: deque[SimpleQueue[tuple[Result, Exception | None]]] = deque()

        def oldest() -> Result:
            result, error = pending.popleft().get()
            if error:
                raise error
            return result

        for item in items:
            if self._started < self.count:
                self._start_another()
            pending.append(SimpleQueue())
            self._tasks.put((function, item, pending[-1]))
            if len(pending) > 2 * self.count:
                yield oldest()
        while pending:
            yield oldest()

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        return list(self.stream(function, items))
