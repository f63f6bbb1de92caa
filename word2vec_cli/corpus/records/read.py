"""Takes fields out of files of records, whatever their format."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module

from word2vec_cli.core.errors import counted, warn
from word2vec_cli.corpus.records.columns import Columns, encoded_lines, filled
from word2vec_cli.files.kinds import check_is_text, is_parquet
from word2vec_cli.files.streams import contents

_SPARK_MARKER = r"/_(SUCCESS|committed_|started_|(common_)?metadata)[^/]*$"
_READERS = {"jsonl": "jsonl", "csv": "delimited", "parquet": "parquet"}


def _format_of(head: bytes) -> str:
    if is_parquet(head):
        return "parquet"
    return "jsonl" if re.match(rb'(\s*(#|//|```).*\n)*\s*(\{|\[\s*[{"])', head) else "csv"


def read_columns(paths: Sequence[str], format: str, fields: Sequence[str]) -> Iterator[Columns]:
    for content in (content for path in paths for content in contents(path)):
        if not content.head.strip() or re.search(_SPARK_MARKER, content.name):
            continue
        found = _format_of(content.head) if format == "auto" else format
        if found != "parquet":
            check_is_text(content.name, content.head)
        reader = import_module(f"word2vec_cli.corpus.records.{_READERS[found]}")
        yield from (columns for columns in reader.read_columns(content, fields) if columns[0])


def field_lines(batches: Iterator[Columns], ending: str) -> Iterator[bytes]:
    """Each record's values in turn, each with an ending."""
    missing = 0
    for columns in batches:
        missing += sum(column.count(None) for column in columns)
        values = [""] * (len(columns) * len(columns[0]) + 1)
        for place, column in enumerate(columns):
            values[place : -1 : len(columns)] = filled(column)
        yield encoded_lines(values, ending)
    if missing:
        warn(f"took {counted(missing, 'missing or null value')} of -field as empty")
