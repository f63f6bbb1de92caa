"""Opens a file, a pipe or standard input, and gives its content with any compression undone."""

import codecs
import io
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from word2vec_cli.errors import UserError
from word2vec_cli.files.scratch import ScratchFile

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 20
COMPRESSED = re.compile(rb"\x1f\x8b|BZh[1-9](1AY&SY|\x17rE8P\x90)|\xfd7zXZ\0|\x28\xb5\x2f\xfd")
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
MAX_LAYERS = 4


class Content(NamedTuple):
    """An opened input. Its bytes are `head`, then all that `rest` still holds."""

    name: str
    head: bytes
    rest: IO[bytes]
    in_place: bool  # whether `rest` is a regular file that holds exactly these bytes

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        yield self.head
        while True:
            with _reading(self.name):
                block = _read_fully(self.rest, size)
            if not block:
                return
            yield block

    def whole(self) -> IO[bytes]:
        return io.BufferedReader(_Rejoined(self.blocks()))


class _Rejoined(io.RawIOBase):
    """Blocks as one stream again."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._block = self._block or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._block))
        buffer[:count], self._block = self._block[:count], self._block[count:]
        return count


class CutShort(UserError):
    """A compressed stream ended before its end marker."""


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except EOFError:
        raise CutShort(f"{name} is cut short; fetch or compress it again") from None
    except Exception as error:  # each decompressor has an error class of its own
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise UserError(f"cannot read {name}: {cause}") from None


def _read_fully(stream: IO[bytes], size: int) -> bytes:
    """A buffered file would loop in C, where Ctrl-C goes unheard while a pipe is idle."""
    parts = []
    while size and (part := stream.read(size)):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def check_inputs(paths: Sequence[str | None]) -> None:
    if paths.count("-") > 1:
        raise UserError("standard input is claimed twice; read one input from a file")
    if "" in paths:
        raise UserError("an input's name is empty; is a shell variable unset?")


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def _content(name: str, stream: IO[bytes], in_place: bool = False) -> Content:
    return Content(name, _read_fully(stream, HEAD_BYTES), stream, in_place)


def _only_member(archive: Content, stack: ExitStack) -> IO[bytes]:
    import zipfile

    seekable = archive.rest
    if not archive.in_place:  # a zip's table of contents is at its end
        spool = stack.enter_context(ScratchFile())
        for block in archive.blocks():
            spool.append(block)
        seekable = spool.file
    opened = stack.enter_context(zipfile.ZipFile(seekable))
    names = [name for name in opened.namelist() if not re.search(r"/$|^__MACOSX/", name)]
    if len(names) != 1:
        raise UserError(
            f"{archive.name} is a zip of {len(names)} files ({', '.join(names[:5])}); "
            f"choose one with: unzip -p {archive.name} NAME"
        )
    return opened.open(names[0])


def _as_utf8(content: Content) -> IO[bytes]:
    return io.BufferedReader(
        _Rejoined(text.encode() for text in codecs.iterdecode(content.blocks(), "utf-16"))
    )


@contextmanager
def open_content(path: str) -> Iterator[Content]:
    """Opens `path`, or standard input for "-". The content decides how, never the name."""
    name = display_name(path)
    with ExitStack() as stack:
        with _reading(name):
            file = stack.enter_context(
                open(0 if path == "-" else path, "rb", 0, closefd=path != "-")
            )
            regular = stat.S_ISREG(os.fstat(file.fileno()).st_mode) and file.tell() == 0
            content = _content(name, file, regular)
            for _layer in range(MAX_LAYERS):
                if content.head.startswith(ZIP):
                    inner = _only_member(content, stack)
                elif COMPRESSED.match(content.head):
                    from xopen import xopen

                    inner = xopen(content.whole(), "rb", threads=0)
                else:
                    break
                content = _content(name, stack.enter_context(inner))
            if content.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                content = _content(name, _as_utf8(content))
        if content.head.startswith(codecs.BOM_UTF8):
            content = Content(name, content.head.removeprefix(codecs.BOM_UTF8), content.rest, False)
        yield content
