"""The one loop over queries on standard input."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile

from word2vec_cli.cli.console import on_terminal
from word2vec_cli.cli.options import completions
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import LINE_END
from word2vec_cli.files.lines import fields, line_batches, split_lines
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.query.lookup import Lookup
from word2vec_cli.vectors._vectors import Vectors


def answer_queries(
    lookup: Lookup, respond: Callable[[list[bytes]], int], prompt: str | None
) -> int:
    """Hands `respond` the lines that are waiting, and returns the worst of its exit statuses.

    A terminal gets the `prompt`, with line editing. Without one, as in the original, a line `EXIT`
    ends the input wherever it comes from.
    """
    interactive, worst = bool(prompt) and os.isatty(0) and on_terminal(), 0
    for number, batch in enumerate(_batches(lookup.vectors, prompt if interactive else None)):
        check_watched()
        if not number:
            _check_not_counts(lookup.vectors, batch)
        lookup.refresh_suggestions()
        lines = batch if prompt else list(takewhile(b"EXIT".__ne__, batch))
        worst = max(worst, respond(lines))
        if len(lines) < len(batch):
            break
    return 0 if interactive else worst


def _batches(vectors: Vectors, prompt: str | None) -> Iterator[list[bytes]]:
    if prompt:
        from word2vec_cli.cli.prompt import prompted_lines

        return prompted_lines(prompt, lambda prefix: completions(vectors, prefix))
    if stat.S_ISREG(os.fstat(0).st_mode):
        return line_batches("-")
    # os.read gives whatever is waiting, as soon as there is anything.
    return split_lines(iter(lambda: os.read(0, 1 << 16), b""), "standard input")


def _check_not_counts(vectors: Vectors, lines: Sequence[bytes]) -> None:
    """A few lines such as `route 66` are sums. Many, or with unknown numbers, are a vocabulary."""
    rows = [fields(line) for line in lines[:1000] if line.strip() and vectors.find(line) < 0]
    if not rows or any(len(row) != 2 for row in rows):
        return
    for words, numbers in (columns := [*zip(*rows, strict=True)]), columns[::-1]:
        if not all(map(bytes.isdigit, numbers)) or all(map(bytes.isdigit, words)):
            continue
        unknown = sum(vectors.find(number) < 0 for number in numbers)
        falling = all((len(a), a) >= (len(b), b) for a, b in pairwise(numbers))
        many = (len(rows) > 2 and 2 * unknown > len(rows)) or (len(rows) > 4 and falling)
        if words[0] == LINE_END or many:
            raise UserError(
                "standard input lists words with their counts or classes, which would be added to "
                "them; keep only the words, for example with: cut -d ' ' -f 1"
            )
