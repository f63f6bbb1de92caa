"""Fields of a Parquet table."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import to_text
from word2vec_cli.corpus.records.columns import BATCH_RECORDS, Columns, as_text, no_such_field
from word2vec_cli.corpus.records.database import database, literal
from word2vec_cli.files.content import Content
from word2vec_cli.files.scratch import ScratchFile


def _leaves(
    columns: Sequence[tuple[str, Any]], name: str = "", sql: str = ""
) -> Iterator[tuple[str, str]]:
    """Each field's dotted name, and the SQL that gives its text."""
    for column, kind in columns:
        path = sql + '"' + column.replace('"', '""') + '"'
        if kind.id == "struct":
            yield from _leaves(kind.children, f"{name}{column}.", f"{path}.")
        elif kind.id == "list" and kind.children[0][1].id not in ("struct", "map", "list"):
            yield name + column, f"{path}::VARCHAR[]"
        elif kind.id in ("float", "double"):
            yield name + column, f"nullif({path}, 'NaN')::VARCHAR"
        elif kind.id not in ("list", "map"):
            yield name + column, path if kind.id == "blob" else f"{path}::VARCHAR"


def _text(value: Any) -> str | None:
    return to_text(value) if isinstance(value, bytes) else as_text(value)


@contextmanager
def _opened(content: Content) -> Iterator[tuple[Callable[[str], Any], dict[str, str]]]:
    """A function that selects from the table, and the SQL for each field."""
    with database(f"reading {content.name} as Parquet") as (connection, _), ScratchFile() as copy:
        for block in () if content.in_place else content.blocks():  # its index is at its end
            copy.append(block)
        file = content.rest if content.in_place else copy.file
        table = f"read_parquet('/dev/fd/{file.fileno()}')"
        columns = connection.sql(f"FROM {table}")
        leaves = dict(_leaves([*zip(columns.columns, columns.types, strict=True)]))
        for key, value in re.findall(r"([^/=]+)=([^/]*)/", content.name):  # a partition's folder
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            leaves.setdefault(key, "NULL" if is_null else literal(unquote(value)))
        yield lambda chosen: connection.execute(f"SELECT {chosen} FROM {table}"), leaves


def needs_a_field(content: Content) -> UserError:
    with _opened(content) as (_, leaves):
        return UserError(
            f"{content.name} is a Parquet table with the fields {', '.join(leaves)}; choose one "
            "with -field NAME"
        )


def read_columns(content: Content, fields: Sequence[str]) -> Iterator[Columns]:
    with _opened(content) as (select, leaves):
        for field in fields:
            if field not in leaves:
                raise no_such_field(content.name, field, leaves)
        chosen = select(", ".join(leaves[field] for field in fields))
        while rows := chosen.fetchmany(BATCH_RECORDS):
            yield [list(map(_text, column)) for column in zip(*rows, strict=True)]
