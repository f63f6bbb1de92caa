"""Recognises files that are given by mistake, so that an error can say what they are."""

import re

CHECKPOINT_MAGIC = b"\x89word2vec checkpoint\n"

_KINDS = (
    (rb"%PDF-\d", "a PDF; extract its text first, for example with pdftotext"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", "an image"),
    (rb"\xd0\xcf\x11\xe0", "an Office document; save it as plain text"),
    (rb".{257}ustar(\0|  \0)", "a tar archive; unpack it first"),
    (rb"\xba\x16\x4f\x2f", "a fastText .bin model; use the .vec file that comes with it"),
    (
        rb"\x80[\x02-\x05][\x95c}\](]",
        "a Python pickle, which is never opened; export it with gensim's save_word2vec_format",
    ),
    (rb"version https://git-lfs", "a Git LFS pointer; fetch the real file with: git lfs pull"),
    (re.escape(CHECKPOINT_MAGIC), "a training checkpoint; give it to -resume or -init"),
)
_CONTROL_BYTES = bytes([*range(0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])


def known_kind(head: bytes) -> str | None:
    """What a file that starts with `head` is, and what to do, if it is a usual mistake."""
    return next((kind for magic, kind in _KINDS if re.match(magic, head, re.DOTALL)), None)


def looks_binary(head: bytes) -> bool:
    """Text may hold a few stray control bytes; other data has 5% or more."""
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return controls > max(2, len(head) // 50)
