"""`word2vec plot`"""

import os
from collections.abc import Sequence

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.console import UNKNOWN_WORD, say
from word2vec_cli.cli.parsing import FILE, Command
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_PLOT_WORDS
from word2vec_cli.core.words import to_bytes
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.query.lookup import Lookup
from word2vec_cli.query.search import Searcher
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of


@click.command(cls=Command)
@click.argument("path", metavar="[VECTORS]", type=FILE, required=False)
@options.words_argument
@click.option("--output", type=FILE, required=True, help="The picture: .png or .svg.")
@click.option("--pair", nargs=2, multiple=True, metavar="A B", help="Draw an arrow from A to B.")
@click.option(
    "--top", type=click.IntRange(0), default=6, metavar="N", help="Neighbours of each word. [6]"
)
@click.option("--log", type=FILE, help="Draw the loss in this -log file, in place of words.")
@options.reading_options
def plot(
    path: str | None,
    words: Sequence[str],
    output: str,
    pair: Sequence[tuple[str, str]],
    top: int,
    log: str | None,
    limit: int | None,
    known_only: bool,
) -> int:
    """Draw words and their neighbours in two dimensions.

    \b
      word2vec plot vectors.bin france guitar physics --output words.png
      word2vec plot vectors.bin --pair man woman --pair king queen --output pairs.svg
      word2vec plot --log loss.jsonl --output loss.png
    """
    if bool(log) == bool(path) or (path and not (words or pair)):
        raise UserError("give a vector file with words or --pair, or else --log; see --help")
    if os.path.splitext(output)[1].lower() not in (".png", ".svg", ""):
        raise UserError(f"cannot draw {output}: its name must end in .png or .svg")
    if len(words) * (1 + top) + 2 * len(pair) > MAX_PLOT_WORDS:
        raise UserError(f"over {MAX_PLOT_WORDS} labels are not legible; lower --top or give fewer")
    check_outputs([output], [*files_of(path), log])
    try:
        from word2vec_cli.query.plot import plot_loss, plot_words
    except ModuleNotFoundError:
        raise UserError(
            "plot needs matplotlib; in the source folder, run: pip install '.[plot]'"
        ) from None
    if not path:
        plot_loss(str(log), output)
        return 0

    lookup = Lookup(Searcher(open_vectors(path, limit, known_only)))
    single = [to_bytes(word) for word in words]
    pairs = [(to_bytes(a), to_bytes(b)) for a, b in pair]
    found, _unknown, problems = lookup.resolve(
        [*single, *(word for both in pairs for word in both)]
    )
    for problem in problems:
        say(problem)
    if problems:
        say(f"{output} was not drawn")
        return UNKNOWN_WORD
    plot_words(lookup.searcher, found, single, pairs, top, output)
    return 0
