"""Standard output, standard error and exit statuses."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from threading import RLock
from typing import Any

from word2vec_cli.core.words import printable
from word2vec_cli.files.mapped import check_watched

UNKNOWN_WORD = 1
BAD_INPUT = 2

# Called with the exit status once a failure has been reported.
on_failure: list[Callable[[int], None]] = []


class Interrupted(BaseException):
    def __init__(self, signal: int) -> None:
        self.signal = signal


def note(message: str) -> None:
    """One line on standard error. Whatever the message quotes cannot drive the terminal, and a
    line that cannot be written never stops the work."""
    erase = "\r\x1b[K" if os.isatty(2) else ""  # a progress bar may hold the line
    with suppress(OSError):
        os.write(2, f"{erase}{printable(message)}\n".encode())


def say(message: str) -> None:
    note(f"word2vec: {message}")


def write(data: bytes, flush: bool = True) -> None:
    check_watched()
    sys.stdout.buffer.write(data)
    if flush:
        sys.stdout.buffer.flush()


@contextmanager
def progress_bar(
    unit: str, total: int | None = None, shown: bool = True
) -> Iterator[Callable[[int], object]]:
    """Gives a function that counts what has been done. Only a terminal shows it."""
    if not (shown and os.isatty(2)):
        yield lambda _: None
        return
    with closing(new_bar(unit=unit, total=total, delay=0.5)) as bar:
        yield bar.update


def new_bar(**options: Any) -> Any:
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # its own is a semaphore, which a quick exit would leak
    return tqdm(leave=False, unit_scale=True, dynamic_ncols=True, **options)


@cache
def on_terminal() -> bool:
    return os.isatty(1)
