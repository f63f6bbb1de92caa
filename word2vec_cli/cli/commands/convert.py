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
from word2vec_cli.vectors.write import format_for, output_paths, write_vectors


@click.command(cls=Command)
@click.argument("source", metavar="IN", type=FILE)
@click.argument("target", metavar="OUT", type=FILE)
@options.to_option("[by OUT's name, or as IN]")
@click.option("--normalize", is_flag=True, help="Scale each vector to length 1.")
@click.option(
    "--words", "word_list", type=FILE, help="Keep only the words listed here, in that order."
)
@options.reading_options
def convert(
    source: str,
    target: str,
    to: str | None,
    normalize: bool,
    word_list: str | None,
    limit: int | None,
    known_only: bool,
) -> None:
    """Write a vector file in another format, or a smaller one.

    npy and projector hold only numbers, so their words go in OUT.words, one a line.

    \b
      word2vec convert vectors.bin vectors.txt --to text
      word2vec convert GoogleNews.bin.gz small.bin --to binary --limit 200000
    """
    inputs = [*files_of(source), word_list]
    check_outputs(output_paths(target, FORMATS[to]) if to else [target], inputs)
    listed = read_word_list(word_list) if word_list else []
    vectors = open_vectors(source, limit, known_only)
    format = format_for(target, to, vectors)
    check_outputs(output_paths(target, format), inputs)
    rows = listed_rows(vectors, word_list, listed) if word_list else range(len(vectors))
    if normalize:
        from word2vec_cli.vectors.matrix import unit_rows, write_changed

        write_changed(vectors, rows, unit_rows, target, format)
    else:
        write_vectors(vectors, target, format, rows)
