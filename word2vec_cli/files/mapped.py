"""Users' files, mapped into memory. Another program may change them while they are in use."""

import mmap
import os
from collections.abc import Callable
from functools import partial
from typing import Self
from weakref import WeakSet

from word2vec_cli.core._memory import exit_on_bus_error, guard_end, touch
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import Threads, usable_cpus

HELPER_BYTES = 1 << 24  # that are worth a thread


def _stamp(descriptor: int) -> tuple[int, int]:
    """A file that is replaced by renaming keeps its stamp, and its old content."""
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns


class Mapping(mmap.mmap):
    def __new__(cls, descriptor: int) -> Self:
        try:
            self = super().__new__(cls, descriptor, 0, mmap.MAP_SHARED, mmap.PROT_READ)
        except OSError as error:
            raise UserError(f"cannot map the data into memory: {error.strerror}") from None
        guard_end(self, True)
        return self

    def __del__(self) -> None:
        guard_end(self, False)


class Watch:
    """Notes a file's state. `check_watched` looks at it again for as long as this object lives."""

    def __init__(self, descriptor: int, name: str) -> None:
        self.message = f"{name} changed while it was in use; run the command again"
        self.descriptor, self.stamp = os.dup(descriptor), _stamp(descriptor)
        # Reading a mapping past the end of a file that has shrunk raises that signal.
        exit_on_bus_error(os.fsencode(f"word2vec: error: {self.message}\n"))
        _watches.add(self)

    def check(self) -> None:
        if _stamp(self.descriptor) != self.stamp:
            raise UserError(self.message)

    def __del__(self) -> None:
        os.close(self.descriptor)


_watches: WeakSet[Watch] = WeakSet()


def watched_mapping(descriptor: int, name: str) -> Mapping:
    watch, mapping = Watch(descriptor, name), Mapping(descriptor)
    vars(mapping)["watch"] = watch
    return mapping


def with_pages_mapped_ahead(mapping: Mapping, read: Callable[[], int]) -> int:
    """`read` goes through the whole mapping without the GIL. Page faults would be much of its time,
    so the other cores take them first."""
    helpers = min(usable_cpus() - 1, len(mapping) // HELPER_BYTES)
    jobs: list[Callable[[], int]] = [read]
    jobs += [partial(touch, mapping, share, helpers) for share in range(helpers)]
    with Threads(len(jobs)) as threads:
        return threads.map(lambda job: job(), jobs)[0]


def check_watched() -> None:
    """Call it after reading, and before letting out anything that was read."""
    for watch in _watches:
        watch.check()
