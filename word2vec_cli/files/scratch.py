"""Temporary data that has no name, so it is gone however the process ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.mapped import Mapping


def scratch_folder() -> str:
    import tempfile  # slow to import, and most queries need no scratch file

    # Left to itself, tempfile would quietly pass over a TMPDIR that does not work.
    return os.environ.get("TMPDIR") or tempfile.gettempdir()


@contextmanager
def writing_scratch() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"cannot write temporary data in {scratch_folder()}: {error.strerror}; "
            "set TMPDIR to a folder with room"
        ) from None


class ScratchFile:
    def __init__(self) -> None:
        import tempfile

        self.size = 0
        with writing_scratch():
            self.file = tempfile.TemporaryFile(buffering=0, dir=scratch_folder())  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def append(self, data: bytes | bytearray | memoryview) -> None:
        self.write_at(self.reserve(memoryview(data).nbytes), data)

    def reserve(self, size: int) -> int:
        """Where so many more bytes are to be written."""
        self.size += size
        return self.size - size

    def write_at(self, offset: int, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data).cast("B")
        with writing_scratch():
            while rest:
                written = os.pwrite(self.file.fileno(), rest, offset)
                rest, offset = rest[written:], offset + written

    def read_at(self, offset: int, size: int) -> bytes:
        return os.pread(self.file.fileno(), size, offset)

    def mapped(self) -> Mapping | bytes:
        """The content, which stays valid after the file is closed."""
        return Mapping(self.file.fileno()) if self.size else b""
