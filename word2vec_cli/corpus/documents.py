"""A source as documents: its lines, or else its records, each with a name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from word2vec_cli.core.errors import UserError
from word2vec_cli.corpus.records.columns import as_words, encoded, filled
from word2vec_cli.corpus.records.read import read_columns
from word2vec_cli.corpus.source import Source, whole_lines

BLOCK_BYTES = 1 << 18


class Documents(NamedTuple):
    lines: list[bytes]  # tokenized, if that was asked for
    ids: Sequence[bytes] | None


def read_documents(source: Source, id_field: str | None, most: int) -> Iterator[Documents]:
    """Up to `most` at a time."""
    if source.field and not source.group_by:
        batches = _records(source, id_field)
    elif id_field:
        raise UserError("--id names a field of each record, so it needs -field and no -group-by")
    else:
        blocks = whole_lines(source.tokens(BLOCK_BYTES))
        batches = (Documents(block.splitlines(), None) for block in blocks)
    for lines, ids in batches:
        for first in range(0, len(lines), most):
            yield Documents(lines[first : first + most], ids and ids[first : first + most])


def _records(source: Source, id_field: str | None) -> Iterator[Documents]:
    tokenizer, records = source.tokenizer and source.tokenizer._replace(unwrap=False), 0
    for columns in read_columns(
        source.paths, source.records, [*source.field, *filter(None, [id_field])]
    ):
        ids = None
        if id_field:
            ids = encoded("\n".join(as_words(filled(columns.pop())))).split(b"\n")
            if not all(ids):
                raise UserError(f"record {records + ids.index(b'') + 1:,} has no '{id_field}'")
        texts = map(" ".join, zip(*map(filled, columns), strict=True))
        text = encoded(
            "".join([each.replace("\n", " ").replace("\r", " ") + "\n" for each in texts])
        )
        records += len(columns[0])
        yield Documents((tokenizer(text) if tokenizer else text).splitlines(), ids)
