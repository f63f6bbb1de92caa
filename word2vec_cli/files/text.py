"""Text from any source, in blocks that never split a word or a line end."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from word2vec_cli.errors import UserError
from word2vec_cli.files.kinds import known_kind, looks_binary
from word2vec_cli.files.streams import BLOCK_BYTES, Content, open_content
from word2vec_cli.limits import MAX_UNBROKEN_BYTES


def expand_folders(paths: Iterable[str]) -> list[str]:
    """Replaces each folder by its files in sorted order, leaving out hidden ones."""
    files = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise UserError(f"cannot read {path}: there is no such file or folder")
        if path != "-" and os.path.isdir(path):
            names = sorted(name for name in os.listdir(path) if not name.startswith("."))
            files += expand_folders(os.path.join(path, name) for name in names)
        else:
            files.append(path)
    return files


@contextmanager
def open_text(path: str) -> Iterator[Content]:
    with open_content(path) as content:
        if kind := known_kind(content.head):
            raise UserError(f"{content.name} is not text: it is {kind}")
        if looks_binary(content.head):
            raise UserError(
                f"{content.name} is not text: it holds binary data; "
                "if it is UTF-16 or UTF-32, save it as UTF-8"
            )
        yield content


def last_line_end(block: bytes) -> int:
    """Where the block's last whole line ends, or 0. A CR at the very end may be half of a CRLF."""
    return block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1


def text_blocks(content: Content, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Each block ends in a separator, and the last one in a line end."""
    pending: list[bytes | memoryview] = []
    pending_bytes, line_open = 0, False
    for block in filter(None, content.blocks(size)):
        line_open = not block.endswith(b"\n")
        if cut := last_line_end(block) or max(block.rfind(b" "), block.rfind(b"\t")) + 1:
            yield b"".join([*pending, memoryview(block)[:cut]])
            pending, pending_bytes = [], 0
        pending.append(block[cut:])
        pending_bytes += len(block) - cut
        if pending_bytes > MAX_UNBROKEN_BYTES:
            raise UserError(
                f"{content.name} runs for over {MAX_UNBROKEN_BYTES >> 20} MB without a space or "
                "a line end; split it into words first"
            )
    if line_open:
        yield b"".join([*pending, b"\n"])


def read_text(paths: Iterable[str], size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The blocks of several files, one after another."""
    for path in paths:
        with open_text(path) as content:
            yield from text_blocks(content, size)
