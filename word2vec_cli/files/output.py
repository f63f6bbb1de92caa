"""Outputs that are checked before the work starts and replaced only by a complete file."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from word2vec_cli.errors import UserError
from word2vec_cli.files.streams import check_inputs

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


def _identity(path: str) -> object:
    with suppress(OSError):
        status = os.fstat(0) if path == "-" else os.stat(path)
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def _redirected_to() -> object:
    status = os.fstat(1)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == "-" else path
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise UserError(f"cannot write {name}: {cause or error}") from None


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Refuses outputs that cannot be written, or that would overwrite an input or each other."""
    paths = [path for path in outputs if path is not None]
    sources = [path for path in inputs if path is not None]
    if sum(map(is_standard_output, paths)) > 1:
        raise UserError("standard output is claimed twice; send one output to a file")
    check_inputs(sources)
    taken = dict.fromkeys(map(_identity, sources), "an input")
    for path in paths:
        if not path or os.path.isdir(path) or path.endswith("/"):
            raise UserError(f"cannot write '{path}': name a file, not a folder")
        if path != "-" and os.path.exists(path) and not os.access(path, os.W_OK):
            raise UserError(f"cannot write {path}: it is read-only")
        if is_standard_output(path) and _redirected_to() in taken:
            raise UserError(
                "standard output goes to a file that is also an input; send it elsewhere"
            )
        if is_stream(path):
            continue
        if role := taken.get(_identity(path)):
            raise UserError(f"{path} is also {role}; choose another name for the output")
        taken[_identity(path)] = "another output"
        with _writing(path), _draft(os.path.realpath(path)):
            pass


@contextmanager
def _draft(target: str) -> Iterator[tuple[int, str]]:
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
    with _draft(target) as (descriptor, name):
        with open(descriptor, "wb", closefd=False) as file:
            yield file
        if os.path.exists(target):
            os.fchmod(descriptor, stat.S_IMODE(os.stat(target).st_mode))
            os.fsync(descriptor)  # or a power cut could lose both the old file and the new
        if not os.path.exists(name):
            # Passing a descriptor makes Python call linkat, which can follow this link.
            os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
        os.replace(name, target)


def _open_stream(path: str) -> IO[bytes]:
    return open(1, "wb", closefd=False) if is_standard_output(path) else open(path, "ab")


@contextmanager
def open_output(path: str, compress: bool = True) -> Iterator[IO[bytes]]:
    """Writes to `path`, or standard output for "-", compressing if the name asks for it."""
    compression = compression_of(path) if compress else None
    with (
        _writing(path),
        _open_stream(path) if is_stream(path) else _replacing(os.path.realpath(path)) as file,
    ):
        if not compression:
            yield file
            return
        from xopen import xopen

        with xopen(file, "wb", format=compression, threads=0) as packed:
            yield packed


@contextmanager
def open_log(path: str, append: bool) -> Iterator[IO[bytes]]:
    """An output that grows line by line, so that it can be followed while it is written."""
    with _writing(path):
        file = _open_stream(path) if is_stream(path) else open(path, "ab" if append else "wb")  # noqa: SIM115
    with file:
        yield file
