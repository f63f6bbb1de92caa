"""The one way out: an output is replaced only by a complete file."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from word2vec_cli.core.errors import UserError, warn

COMPRESSIONS = ("gz", "bz2", "xz", "zst")
_DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def is_standard_output(path: str) -> bool:
    return path in ("-", "/dev/stdout")


def is_stream(path: str) -> bool:
    """Whether the path is written through, as a pipe or a device is, and never replaced."""
    if path == "-" or path.startswith(_DESCRIPTOR_PATHS):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def compression_of(path: str) -> str | None:
    extension = os.path.splitext(path)[1][1:]
    return extension if extension in COMPRESSIONS else None


@contextmanager
def writing(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == "-" else path
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise UserError(f"cannot write {name}: {cause or error}") from None


@contextmanager
def draft(target: str) -> Iterator[tuple[int, str]]:
    """A new file beside `target`, and the name that it has or may be given.

    Where the system allows, it has no name yet, so not even SIGKILL leaves it behind.
    """
    folder = os.path.dirname(target)
    name = os.path.join(folder, f".word2vec-{os.urandom(6).hex()}.partial")
    descriptor = None
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    if descriptor is None:
        descriptor = os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
    try:
        yield descriptor, name
    finally:
        with suppress(FileNotFoundError):
            os.unlink(name)
        os.close(descriptor)


@contextmanager
def _replacing(target: str) -> Iterator[IO[bytes]]:
    with draft(target) as (descriptor, name):
        with open(descriptor, "wb", closefd=False) as file:
            yield file
        with suppress(FileNotFoundError):
            old = os.stat(target)
            for owner in ((old.st_uid, -1), (-1, old.st_gid)):
                with suppress(OSError):  # only root may give a file away
                    os.fchown(descriptor, *owner)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        os.fsync(descriptor)  # or a power cut could leave the name on an empty file
        if not os.path.exists(name):
            # Passing a descriptor makes Python call linkat, which can follow this link.
            os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
        os.replace(name, target)


def _open_in_place(path: str, append: bool = True) -> IO[bytes]:
    if is_standard_output(path):
        return open(1, "wb", closefd=False)
    return open(path, "ab" if append or is_stream(path) else "wb")


@contextmanager
def _compressing(file: IO[bytes], compression: str | None) -> Iterator[IO[bytes]]:
    if not compression:
        yield file
        return
    from xopen import xopen

    with xopen(file, "wb", format=compression, threads=0) as packed:
        yield packed


@contextmanager
def open_output(path: str, compress: bool = True) -> Iterator[IO[bytes]]:
    """Writes to `path`, or standard output for "-", compressing if the name asks for it."""
    with (
        writing(path),
        _open_in_place(path) if is_stream(path) else _replacing(os.path.realpath(path)) as file,
        _compressing(file, compression_of(path) if compress else None) as packed,
    ):
        yield packed


class Log:
    """Grows line by line, so that it can be followed. Failing to write it stops only the log."""

    def __init__(self, path: str, append: bool) -> None:
        self._path, self._file = path, None
        with self._given_up_on_failure():
            self._file = _open_in_place(path, append)

    @contextmanager
    def _given_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            warn(f"cannot write {self._path}: {error.strerror}; the run goes on without its log")
            self.close()

    def write(self, line: bytes) -> None:
        if file := self._file:
            with self._given_up_on_failure():
                with _compressing(file, compression_of(self._path)) as packed:  # a stream a line
                    packed.write(line)
                file.flush()

    def close(self) -> None:
        file, self._file = self._file, None
        with suppress(OSError):
            if file:
                file.close()
