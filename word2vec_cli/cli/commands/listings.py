"""`word2vec words` and `word2vec classes`"""

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.console import write
from word2vec_cli.cli.parsing import Command
from word2vec_cli.cli.rendering import json_line, json_word, word_shower
from word2vec_cli.core.blocks import blocks
from word2vec_cli.vectors.read import open_vectors


@click.command(cls=Command)
@options.vectors_argument
@options.limit_option
@options.format_option()
def words(path: str, limit: int | None, style: str) -> int:
    """List the word of every row, in order.

    \b
      word2vec words vectors.bin --limit 1000 > frequent.txt
    """
    options.check_files(path)
    vectors, show = open_vectors(path, limit), word_shower(style)
    for rows in blocks(len(vectors)):
        block = map(vectors.word, range(rows.start, rows.stop))
        if style == "json":
            write(b"".join(json_line({"word": json_word(word)}) for word in block))
        else:
            write(b"\n".join(map(show, block)) + b"\n")
    return 0


@click.command(cls=Command)
@options.vectors_argument
@click.argument("count", metavar="N", type=click.IntRange(1))
@options.limit_option
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "tsv", "json", "classic"]),
    default="classic",
    help="[classic: a word, a space and its class, as -classes writes]",
)
def classes(path: str, count: int, limit: int | None, style: str) -> int:
    """Sort the words into N classes, by k-means.

    \b
      word2vec classes vectors.bin 500 | sort -k 2 -n
    """
    import numpy as np

    from word2vec_cli.query.classes import word_classes
    from word2vec_cli.vectors.matrix import matrix_of

    options.check_files(path)
    vectors, show = open_vectors(path, limit), word_shower(style)
    matrix = matrix_of(vectors, range(len(vectors)))
    if not np.isfinite(matrix.sum(dtype=np.float64)):
        matrix = np.nan_to_num(matrix, posinf=0, neginf=0)
    found = word_classes(matrix, min(count, len(vectors)), None).tolist()
    rows = zip(map(vectors.word, range(len(vectors))), found, strict=True)
    if style == "json":
        write(b"".join(json_line({"word": json_word(word), "class": n}) for word, n in rows))
    else:
        layout = b"%b\t%d\n" if style == "tsv" else b"%b %d\n"
        write(b"".join([layout % (show(word), number) for word, number in rows]))
    return 0
