"""What every reader of records gives, and how values become text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import to_bytes

# For each field that was asked for, its value in some records. None is a missing value, and a
# list holds words. Everything else is the text that the file has.
Columns = list[list[str | None]]
BATCH_RECORDS = 10_000
_SPACES = re.compile(r"[ \t\r\n]+")
_HALF_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def no_such_field(file: str, field: str, real: Iterable[str]) -> UserError:
    names = [*dict.fromkeys(filter(None, real))]
    return UserError(
        f"{file} has no field '{field}'; its fields are: {', '.join(names[:40]) or 'none'}"
        + ", ..." * (len(names) > 40)
    )


def as_word(value: str) -> str:
    return _SPACES.sub("_", value.strip(" \t\r\n"))


def as_words(values: Sequence[str]) -> Sequence[str]:
    """The same for many values, which mostly need nothing."""
    joined = "".join(values)
    if not any(space in joined for space in " \t\r\n"):
        return values
    words = {value: as_word(value) for value in set(values)}
    return list(map(words.__getitem__, values))


class Words(str):
    """A list's elements, a space apart."""


def as_text(value: Any) -> str | None:
    """Raises TypeError for an object."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        texts = filter(None, map(as_text, value))
        return Words(" ".join(each if type(each) is Words else as_word(each) for each in texts))
    if isinstance(value, dict):
        raise TypeError(value)
    return str(value).lower()  # a whole number, true or false


def filled(column: list[str | None]) -> list[str]:
    return [value or "" for value in column] if None in column else column  # type: ignore[return-value]


def encoded(text: str) -> bytes:
    """JSON can spell half of a character, as in a tweet that was cut short."""
    try:
        return to_bytes(text)
    except UnicodeEncodeError:
        return to_bytes(_HALF_CHARACTER.sub("\ufffd", text))


def encoded_lines(values: Sequence[str], ending: str) -> bytes:
    """One by one, since a single rare character would widen, and so slow, all of a joined text."""
    try:
        return ending.encode().join(map(str.encode, values))
    except UnicodeEncodeError:
        return encoded(ending.join(values))
