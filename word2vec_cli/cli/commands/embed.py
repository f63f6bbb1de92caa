"""`word2vec embed`"""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from word2vec_cli.cli import corpus_flags, options
from word2vec_cli.cli.console import note, progress_bar, write
from word2vec_cli.cli.parsing import FILE, Command, with_flags
from word2vec_cli.cli.rendering import json_line, json_word, word_shower
from word2vec_cli.core.errors import UserError, warn
from word2vec_cli.core.machine import Threads, usable_cpus
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.vectors._render import format_rows
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.rows import BLOCK_VALUES
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.vectors.write import format_for, output_paths, write_parts

if TYPE_CHECKING:
    from word2vec_cli.query.embed import Embedded


@click.command(cls=Command)
@options.vectors_argument
@click.argument("files", nargs=-1, type=FILE)
@click.option(
    "--output", type=FILE, help="Write a vector file, whose words are the lines' numbers."
)
@options.to_option("[by its name, or binary]")
@click.option(
    "--weight",
    type=click.Choice(["mean", "sif"]),
    default="mean",
    help="The mean of unit vectors, or one that discounts common words. [mean]",
)
@click.option("--id", "id_field", metavar="FIELD", help="Name each record by this field.")
@options.reading_options
@options.format_option()
@with_flags({"Records": corpus_flags.RECORDS, "Tokenizing": corpus_flags.TOKENIZING})
def embed(
    path: str,
    files: Sequence[str],
    output: str | None,
    to: str | None,
    weight: str,
    id_field: str | None,
    limit: int | None,
    known_only: bool,
    style: str,
    **given: Any,
) -> int:
    """Make a vector for each line or record, from its words'.

    Reads the files or folders, or else standard input. Tokenize as the corpus was tokenized.

    \b
      word2vec embed vectors.bin reviews.jsonl -field text -tokenize 1 --id id --output reviews.bin
      word2vec distance vectors.bin battery life --in reviews.bin
    """
    from word2vec_cli.corpus.documents import read_documents
    from word2vec_cli.query.embed import Embedder
    from word2vec_cli.vectors.matrix import vectors_of

    corpus_flags.settle_tokenizing(given)
    source, output = corpus_flags.take_source(files or ["-"], given), output or (to and "-")
    format = format_for(output or "", to)
    check_outputs(
        output_paths(output, format) if output else ["-"], [*files_of(path), *source.paths]
    )
    vectors = open_vectors(path, limit, known_only)
    embedder = Embedder(vectors, weight == "sif")
    documents = read_documents(source, id_field, 4 * BLOCK_VALUES // vectors.size + 1)
    with progress_bar(" lines", shown=bool(output)) as counted:
        parts = embedder.embed(documents, counted, all_first=bool(output))
        if output:
            if not (lines := embedder.seen["lines"]):
                raise UserError("there is no line to make a vector of")
            named = (vectors_of(ids, matrix, output) for ids, matrix in parts)
            write_parts(named, (lines, vectors.size), output, format)
        else:
            with Threads(usable_cpus()) as threads:
                for text in threads.stream(partial(_rendered, style, bool(id_field)), parts):
                    write(text)
    _report(embedder.seen, bool(source.tokenizer or source.group_by))
    return 0


def _rendered(style: str, with_ids: bool, part: Embedded) -> bytes:
    from word2vec_cli.vectors.matrix import vectors_of

    separator = {"tsv": b"\t", "table": b" ", "json": b","}[style]
    vectors, rows = vectors_of(part.ids, part.matrix, ""), array("q", range(len(part.ids)))
    text = bytes(format_rows(vectors, rows, False, "exact", separator, b"\n"))
    if style != "json" and not with_ids:
        return text
    named = zip(part.ids, text.splitlines(), strict=True)
    if style == "json":
        layout = b'{"id": %b, "vector": [%b]}\n'
        return b"".join([layout % (json_line(json_word(name))[:-1], row) for name, row in named])
    show = word_shower(style)
    return b"".join([show(name) + separator + row + b"\n" for name, row in named])


def _report(seen: Counter[str], is_tokenized: bool) -> None:
    if seen["unknown"] or seen["empty"]:
        note(
            f"Skipped {seen['unknown']:,} of {seen['words']:,} words, which have no vector; "
            f"{seen['empty']:,} of {seen['lines']:,} lines got zeros"
        )
    if 6 * seen["unknown"] > seen["words"] > 100 and not is_tokenized:
        warn("many words are unknown; if the vectors' corpus was tokenized, add -tokenize 1")
