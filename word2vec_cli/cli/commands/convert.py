"""`word2vec convert`"""

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.parsing import FILE, Command
from word2vec_cli.files.lines import read_word_list
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.query.lookup import listed_rows
from word2vec_cli.vectors.formats import FORMATS
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.vectors.write import output_paths, write_vectors

WRITTEN = sorted(name for name, each in FORMATS.items() if each.write)


@click.command(cls=Command)
@click.argument("source", metavar="IN", type=FILE)
@click.argument("target", metavar="OUT", type=FILE)
@click.option("--to", type=click.Choice(WRITTEN), required=True, help="The format to write.")
@click.option(
    "--words", "word_list", type=FILE, help="Keep only the words listed here, in that order."
)
@options.reading_options
def convert(
    source: str, target: str, to: str, word_list: str | None, limit: int | None, known_only: bool
) -> None:
    """Write a vector file in another format, or a smaller one.

    npy and projector hold only numbers, so their words go in OUT.words, one a line.

    \b
      word2vec convert vectors.bin vectors.txt --to text
      word2vec convert GoogleNews.bin.gz small.bin --to binary --limit 200000
    """
    check_outputs(output_paths(target, FORMATS[to]), [*files_of(source), word_list])
    listed = read_word_list(word_list) if word_list else []
    vectors = open_vectors(source, limit, known_only)
    rows = listed_rows(vectors, word_list, listed) if word_list else None
    write_vectors(vectors, target, FORMATS[to], rows)
