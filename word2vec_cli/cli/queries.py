"""What the query commands share: their options, and where their lines come from."""

import os
import stat
import sys
from collections.abc import Callable, Iterator

import click

from word2vec_cli.cli.console import on_terminal
from word2vec_cli.cli.parsing import FILE
from word2vec_cli.errors import UserError
from word2vec_cli.files.lines import line_batches, split_lines
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.query._spelling import starting_with
from word2vec_cli.query.lookup import check_not_counts
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.words import to_bytes, to_text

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
    "--limit", type=click.IntRange(1, sys.maxsize), metavar="N", help="Read only the first N words."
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


def check_files(vectors: str, *other_inputs: str | None) -> None:
    check_outputs(["-"], [*files_of(vectors), *other_inputs])


def is_interactive() -> bool:
    return os.isatty(0) and on_terminal()


def query_lines(vectors: Vectors, prompt: str | None) -> Iterator[list[bytes]]:
    """Batches of lines from standard input. With a `prompt`, a terminal gets line editing."""
    if prompt and is_interactive():
        from word2vec_cli.cli.prompt import prompted_lines

        yield from prompted_lines(prompt, lambda prefix: completions(vectors, prefix))
        return
    if stat.S_ISREG(os.fstat(0).st_mode):
        batches = line_batches("-")
    else:  # os.read gives whatever is waiting, as soon as there is anything
        batches = split_lines(iter(lambda: os.read(0, 1 << 16), b""), "standard input")
    for number, lines in enumerate(batches):
        check_watched()
        if not number:
            check_not_counts(vectors, lines)
        yield lines
