"""A word is a string of bytes that is never trimmed, normalised or cut."""

from typing import NamedTuple

LINE_END = b"</s>"


class NgramScheme(NamedTuple):
    """A word's runs of `minn` to `maxn` characters are hashed into `bucket` rows."""

    minn: int
    maxn: int
    bucket: int


def to_text(word: bytes) -> str:
    """Keeps bytes that are not UTF-8, so that `to_bytes` can bring them back."""
    return word.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def quoted(word: bytes) -> str:
    """A word as messages show it."""
    text = to_text(word)
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def printable(text: str) -> str:
    """Spells out control characters and stray bytes, so that they show as text."""
    if text.isprintable():
        return text
    text = to_bytes(text).decode("utf-8", "backslashreplace")
    # Joiners are invisible, but several scripts need them inside words.
    return "".join(
        each if each.isprintable() or each in "\u200c\u200d" else ascii(each)[1:-1] for each in text
    )
