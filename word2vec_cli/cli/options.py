"""What the query commands share: their options, and the check of their files."""

import os
from collections.abc import Callable
from typing import Any

import click

from word2vec_cli.cli.console import on_terminal
from word2vec_cli.cli.parsing import FILE, stacked
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import to_bytes, to_text
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.query._spelling import starting_with
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.formats import FORMATS
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of

COMPLETIONS = 200
SHELL_COMPLETION_ROWS = 200_000


def completions(vectors: Vectors, prefix: str) -> list[str]:
    words = map(to_text, starting_with(vectors.words, to_bytes(prefix), COMPLETIONS))
    return [word for word in words if word.isprintable()]


def _complete_in_shell(ctx: click.Context, _parameter: click.Parameter, prefix: str) -> list[str]:
    path = os.path.expanduser(ctx.params.get("path") or "")
    try:
        vectors = open_vectors(path, SHELL_COMPLETION_ROWS) if os.path.isfile(path) else None
    except UserError:
        return []
    return completions(vectors, prefix) if vectors else []


vectors_argument = click.argument("path", metavar="VECTORS", type=FILE)
words_argument = click.argument("words", nargs=-1, shell_complete=_complete_in_shell)
limit_option = click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Read only the first N words."
)
reading_options = stacked(
    limit_option,
    click.option("--known-only", is_flag=True, help="Make no vectors from a model's subwords."),
)
method_option = click.option(
    "--method",
    type=click.Choice(["add", "mul"]),
    default="add",
    help="Rank by the cosine to the sum, or by 3CosMul. [add]",
)


def format_option(*extra: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.option(
        "--format",
        "style",
        type=click.Choice(["table", "tsv", "json", *extra]),
        default=lambda: "table" if on_terminal() else "tsv",
        help="[table on a terminal, else tsv]",
    )


def to_option(default: str) -> Callable[[Any], Any]:
    written = sorted(name for name, each in FORMATS.items() if each.write)
    return click.option("--to", type=click.Choice(written), help=f"The format to write. {default}")


def check_files(vectors: str, *other_inputs: str | None) -> None:
    check_outputs(["-"], [*files_of(vectors), *other_inputs])
