"""Makes a line of each key's events. The log may be larger than memory."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from word2vec_cli.core.errors import UserError, warn
from word2vec_cli.corpus.records.columns import Columns, Words, as_word, as_words, encoded, filled
from word2vec_cli.corpus.records.database import database, literal
from word2vec_cli.files.content import BLOCK_BYTES
from word2vec_cli.files.scratch import writing_scratch

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_EVENT_BYTES = 2 << 20
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]
_STAMPS = ["%d/%b/%Y:%H:%M:%S %z", "%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y %H:%M:%S %z"]


def _dates(*days: str) -> str:
    """A year of two digits is tried first, or it would be taken for one of the first century."""
    clocks = ["", *(gap + clock for gap in (" ", ", ") for clock in _CLOCKS)]
    layouts = [
        day.replace("%Y", year) + clock for year in ("%y", "%Y") for day in days for clock in clocks
    ]
    return f"try_strptime(time, {layouts})"


def _numbers(shape: str, plain: str) -> str:
    return f"CASE WHEN regexp_full_match(time, '{shape}') THEN try_cast({plain} AS DOUBLE) END"


# Ways to read the column that orders events. The first that reads all of it is used.
_MONTH_FIRST = _dates("%m/%d/%Y", "%m-%d-%Y")
_DAY_FIRST = _dates("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y")
_READINGS = [
    "try_cast(time AS DOUBLE)",
    _numbers(r"-?\d{1,3}(,\d{3})*(\.\d+)?", "replace(time, ',', '')"),
    _numbers(r"-?\d+(,\d+)?", "replace(time, ',', '.')"),
    _MONTH_FIRST,
    _DAY_FIRST,
    "try_cast(time AS TIMESTAMPTZ)",
    _dates("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
    f"try_strptime(time, {_STAMPS})",
    f"try_strptime(time, {_CLOCKS})",
    "try_cast(time AS INTERVAL)",
]


def _words(column: list[str | None]) -> Sequence[str]:
    values = filled(column)
    if Words in set(map(type, values)):
        return [value if type(value) is Words else as_word(value) for value in values]
    return as_words(values)


def _rows(columns: Columns, is_ordered: bool) -> bytes:
    """Key, time and words, with tabs between. Any bytes are valid text as Latin-1."""
    keys = filled(columns[0])
    times = filled(columns[1]) if is_ordered else [""] * len(keys)
    if any(space in "".join([*keys, *times]) for space in "\t\r\n"):
        keys, times = ([" ".join(each.split()) for each in column] for column in (keys, times))
    words, *others = map(_words, columns[1 + is_ordered :])
    if others:
        words = [" ".join(filter(None, each)) for each in zip(words, *others, strict=True)]
    text = "\n".join(map("\t".join, zip(keys, times, words, strict=True))) + "\n"
    return encoded(text).decode("latin-1").encode()


def _ordering(connection: DuckDBPyConnection, field: str) -> str:
    """The SQL that orders the whole column as numbers or as times, or else as text."""
    connection.execute("SET TimeZone = 'UTC'")
    connection.execute("CREATE TABLE times AS SELECT DISTINCT time FROM log WHERE time IS NOT NULL")
    connection.execute("CREATE TABLE one_time AS FROM times LIMIT 1")

    def first(query: str) -> Any:
        return (connection.execute(query).fetchone() or [None])[0]

    def unread(reading: str) -> object:
        """Failing to read a date is slow, and a wrong reading mostly fails on the first."""
        fails = f"SELECT time WHERE {reading} IS NULL LIMIT 1"
        return first(f"FROM one_time {fails}") or first(f"FROM times {fails}")

    reading = next((each for each in _READINGS if not unread(each)), None)
    if reading == _MONTH_FIRST and not unread(_DAY_FIRST):
        earlier = f"lag({_DAY_FIRST}) OVER (ORDER BY {_MONTH_FIRST})"
        if example := first(f"SELECT time FROM times QUALIFY {earlier} > {_DAY_FIRST} LIMIT 1"):
            raise UserError(
                f"dates in '{field}' such as {example} could have the day or the month first, and "
                "their order differs; write them as 2010-12-31"
            )
    if not reading and first("SELECT time FROM times WHERE regexp_matches(time, '\\d') LIMIT 1"):
        best = max(
            _READINGS, key=lambda each: first(f"SELECT count({each}) FROM (FROM times LIMIT 999)")
        )
        warn(f"'{field}' is ordered as text, since '{unread(best)}' fits no form of number or time")
    # Nanoseconds have more digits than a double.
    return f"{reading}, try_cast(time AS HUGEINT)" if reading == _READINGS[0] else reading or "time"


def grouped_lines(batches: Iterator[Columns], order_by: str | None) -> Iterator[bytes]:
    """The columns are the key, then any to order by, then the fields. Keys come as they are met."""
    with database("-group-by") as (connection, folder), writing_scratch():
        events, ordered = (os.path.join(folder, name) for name in ("events", "ordered"))
        with open(events, "wb") as file:
            records = 0
            for columns in batches:
                records += len(columns[0])
                file.write(_rows(columns, bool(order_by)))
        connection.execute(
            f"""CREATE TABLE log AS SELECT trim(key) AS key, nullif(trim(time), '') AS time, words
            FROM read_csv({literal(events)}, delim = '\t', quote = '', escape = '', header = false,
                auto_detect = false, columns = {{key: 'TEXT', time: 'TEXT', words: 'TEXT'}},
                buffer_size = {MAX_EVENT_BYTES * 4}, max_line_size = {MAX_EVENT_BYTES})
            WHERE trim(key) != '' AND words != ''"""
        )
        os.unlink(events)
        order = _ordering(connection, order_by) if order_by else "time"
        # Each event is written on a line. Sorting puts one with a tab after each key's last.
        connection.execute(
            f"""COPY (
                WITH keys AS (SELECT key, min(rowid) AS first FROM log GROUP BY key)
                SELECT words FROM (
                    SELECT first, false AS is_end, time, log.rowid AS place, words
                    FROM log JOIN keys USING (key)
                    UNION ALL SELECT first, true, NULL, 0, '\t' FROM keys
                ) ORDER BY first, is_end, {order}, place
            ) TO {literal(ordered)} (delimiter ' ', quote '', escape '', header false)"""
        )
        [(kept,)] = connection.execute("SELECT count(*) FROM log").fetchall()
        result = open(ordered, "rb")  # noqa: SIM115 - it outlives its folder
    if records > kept:
        warn(f"left out {records - kept:,} of {records:,} records, whose key or value is empty")
    with result:
        while block := result.read(BLOCK_BYTES):
            block += result.readline()
            block += result.readline() if result.peek(1).startswith(b"\t") else b""
            lines = block.replace(b"\n", b" ").replace(b" \t ", b"\n")
            yield lines.decode().encode("latin-1")
