"""Fields of JSON lines. Numbers keep their spelling."""

import json
import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

import msgspec

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_UNBROKEN_BYTES
from word2vec_cli.core.words import to_text
from word2vec_cli.corpus.records.columns import Columns, as_text, no_such_field
from word2vec_cli.files.content import Content
from word2vec_cli.files.lines import last_line_end, recut

BLOCK_BYTES = 1 << 22
RECORDS_WITHOUT_A_FIELD = 100_000  # at the start of a file, after which its name is taken for wrong


def _each_record(name: str, block: bytes, lines_before: int) -> Iterator[dict[str, Any]]:
    """Slow, but it knows the line, and takes NaN and stray bytes, as Python writes them."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    for number, line in enumerate(block.splitlines(), lines_before + 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(to_text(line).lstrip("\ufeff"))
            if not isinstance(record, dict):
                raise ValueError("a record must be an object")
        except (ValueError, RecursionError) as error:
            cure = "; for a record a line, use: jq -c '.[]'" * line.lstrip().startswith(b"[")
            cause = getattr(error, "msg", error)
            raise UserError(f"{name}, line {number}: malformed JSON ({cause}){cure}") from None
        yield record


def _paths(record: dict[str, Any], above: str = "") -> Iterator[str]:
    for key, value in record.items():
        yield from _paths(value, f"{above}{key}.") if isinstance(value, dict) else [above + key]


def _inside(value: Any, path: str) -> Any:
    """A key may have dots of its own."""
    if not isinstance(value, dict):
        return None
    first, dot, rest = path.partition(".")
    return value[path] if path in value else _inside(value.get(first), rest) if dot else None


class _Decoder:
    """Skips all but the wanted keys, which is several times as fast as decoding them."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._keys = [*dict.fromkeys([*fields, *(field.partition(".")[0] for field in fields)])]
        names = {f"key{number}": key for number, key in enumerate(self._keys)}
        self._fields, self._getters = fields, {key: attrgetter(name) for name, key in names.items()}
        if odd := next(
            (key for key in self._keys if re.search(r'["\\\0-\x1f\udc80-\udcff]', key)), None
        ):
            raise UserError(
                f"the name of a JSON field cannot hold a quote or backslash, as {odd} does"
            )
        self._record = msgspec.defstruct(
            "Record", [(name, Any, None) for name in names], rename=names, gc=False
        )
        self._decoder = msgspec.json.Decoder(self._record, float_hook=str)

    def values(self, name: str, block: bytes, lines_before: int) -> list[list[Any]]:
        try:
            records = self._decoder.decode_lines(block)
        except msgspec.DecodeError, UnicodeError, RecursionError:
            whole = _each_record(name, block, lines_before)
            records = [self._record(*map(record.get, self._keys)) for record in whole]
        return [self._column(records, field) for field in self._fields]

    def _column(self, records: list[Any], field: str) -> list[Any]:
        values = list(map(self._getters[field], records))
        first, dot, rest = field.partition(".")
        if not dot:
            return values
        nested = (_inside(outer, rest) for outer in map(self._getters[first], records))
        return [inner if own is None else own for own, inner in zip(values, nested, strict=True)]


def read_columns(content: Content, fields: Sequence[str]) -> Iterator[Columns]:
    name, decoder = content.name, _Decoder(fields)
    too_long = f"{name} has a line of over {MAX_UNBROKEN_BYTES >> 20} MB; put a record on each"
    unseen, real, lines, records = list(fields), list[str](), 0, 0
    for block in recut(content.blocks(BLOCK_BYTES), last_line_end, MAX_UNBROKEN_BYTES, too_long):
        columns = decoder.values(name, block, lines)
        for field, column in zip(fields, columns, strict=True):
            if field in unseen and column.count(None) < len(column):
                unseen.remove(field)
            if set(map(type, column)) != {str}:
                column[:] = _texts(name, field, column)
        if unseen and not real:
            real = [path for each in _each_record(name, block, lines) for path in _paths(each)]
        # Replacing finds line ends several times as fast as counting does.
        lines += len(block) - len(block.replace(b"\n", b"")) or block.count(b"\r")
        records += len(columns[0])
        unseen = [field for field in unseen if field not in real]
        if unseen and records > RECORDS_WITHOUT_A_FIELD:
            break
        yield columns
    if unseen and records:
        raise no_such_field(name, unseen[0], real)


def _texts(name: str, field: str, values: list[Any]) -> list[str | None]:
    try:
        return list(map(as_text, values))
    except TypeError as error:
        inner = ", ".join(_paths(error.args[0], f"{field}."))
        raise UserError(f"{name}: '{field}' holds objects, not text; they have: {inner}") from None
