"""Recognises files that are given by mistake, so that an error can say what they are."""

import os
import re
import struct
from contextlib import suppress

from word2vec_cli.core.errors import UserError

CHECKPOINT_MAGIC = b"\x89word2vec checkpoint\n"
CHECKPOINT_LENGTHS = struct.Struct("<IQQ")  # the version, then the bytes of the header and words
_PARQUET = rb"PAR1[\x00-\x1f]"

_KINDS = {
    rb"%PDF-\d": "a PDF; extract its text first, for example with pdftotext",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "an image",
    rb"\xd0\xcf\x11\xe0": "an Office document; save it as plain text",
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\x1f\x9d|LZIP\x01": "packed in a way that is not read; "
    "unpack it first",
    _PARQUET: "a Parquet table; as a corpus, it needs -field NAME",
    rb"\xba\x16\x4f\x2f": "a fastText .bin model; give it to -init, or to a query",
    rb"\x80[\x02-\x05][\x95c}\](]": "a Python pickle, which is never opened; export it with "
    "gensim's save_word2vec_format",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file with: git lfs pull",
    re.escape(CHECKPOINT_MAGIC): "a training checkpoint; give it to -resume or -init",
}
_ANY_KIND = re.compile(b"|".join(b"(%b)" % magic for magic in _KINDS), re.DOTALL)
_CONTROL_BYTES = bytes([*range(0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])


def known_kind(head: bytes) -> str | None:
    """What a file that starts with `head` is, and what to do, if it is a usual mistake."""
    found = _ANY_KIND.match(head)
    return [*_KINDS.values()][found.lastindex - 1] if found and found.lastindex else None


def looks_binary(head: bytes) -> bool:
    """Text may hold a few stray control bytes; other data has 5% or more."""
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return controls > max(2, len(head) // 50)


def check_is_text(name: str, head: bytes) -> None:
    if kind := known_kind(head):
        raise UserError(f"{name} is not text: it is {kind}")
    if looks_binary(head):
        raise UserError(
            f"{name} is not text: it holds binary data; if it is UTF-16 or UTF-32, save it as UTF-8"
        )


def is_parquet(head: bytes) -> bool:
    return bool(re.match(_PARQUET, head))


def is_checkpoint(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(CHECKPOINT_MAGIC)) == CHECKPOINT_MAGIC


def is_unfinished_run(path: str) -> bool:
    """Every command asks this of its outputs, so it reads the checkpoint's header alone."""
    with suppress(OSError, ValueError, TypeError, KeyError, struct.error):
        if is_checkpoint(path):
            import json

            with open(path, "rb") as file:
                file.seek(len(CHECKPOINT_MAGIC))
                _, length, _ = CHECKPOINT_LENGTHS.unpack(file.read(CHECKPOINT_LENGTHS.size))
                header = json.loads(file.read(min(length, 1 << 24)))
            return bool(header["progress"]["epoch"] <= header["settings"]["iter"])
    return False
