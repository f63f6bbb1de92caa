"""An opened input: its first bytes, which tell what it is, and the rest in blocks."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from word2vec_cli.core.errors import UserError

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 20


class Content(NamedTuple):
    """Its bytes are `head`, then all that `rest` still holds."""

    name: str
    head: bytes
    rest: IO[bytes]
    is_raw: bool = False  # whether `rest` was opened by name or from its start, and not decoded
    complete: bool = False  # whether `head` is all of it

    @classmethod
    def of(cls, name: str, stream: IO[bytes], is_raw: bool = False) -> Content:
        head = _read_fully(name, stream, HEAD_BYTES)
        return cls(name, head, stream, is_raw, len(head) < HEAD_BYTES)

    @property
    def in_place(self) -> bool:
        """Whether `rest` is a regular file that holds exactly these bytes."""
        return self.is_raw and os.path.isfile(self.rest.fileno())

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        yield self.head
        while not self.complete and (block := _read_fully(self.name, self.rest, size)):
            yield block

    def after(self, skipped: int) -> Content:
        return self._replace(head=self.head[skipped:], is_raw=False)


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._block = self._block or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._block))
        buffer[:count], self._block = self._block[:count], self._block[count:]
        return count


def as_stream(blocks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(blocks))


class CutShort(UserError):
    """A compressed stream or an archive ended before its end marker."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except UserError, MemoryError:
        raise
    except EOFError:
        raise CutShort(f"{name} is cut short; fetch or compress it again") from None
    except Exception as error:  # each decompressor has an error class of its own
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise UserError(f"cannot read {name}: {cause}") from None


def _read_fully(name: str, stream: IO[bytes], size: int) -> bytes:
    """A buffered file would loop in C, where Ctrl-C goes unheard while a pipe is idle."""
    parts = []
    with reading(name):
        while size and (part := stream.read(size)):
            parts.append(part)
            size -= len(part)
    return b"".join(parts)
