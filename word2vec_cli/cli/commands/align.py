"""`word2vec align` and `word2vec compare`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.console import UNKNOWN_WORD, note, progress_bar, say, write
from word2vec_cli.cli.parsing import FILE, Command
from word2vec_cli.cli.rendering import facts, json_line, json_word, table, word_shower
from word2vec_cli.core.words import to_bytes, to_text
from word2vec_cli.files.output import is_standard_output
from word2vec_cli.files.preflight import check_outputs
from word2vec_cli.query.lookup import Lookup
from word2vec_cli.query.question_files import read_dictionary
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.vectors.write import format_for, output_paths

if TYPE_CHECKING:
    from word2vec_cli.query.compare import Change


@click.command(cls=Command)
@click.argument("source", type=FILE)
@click.argument("target", type=FILE)
@click.argument("output", metavar="OUT", type=FILE)
@click.option("--pairs", type=FILE, help="A dictionary: a word of SOURCE and one of TARGET a line.")
@options.to_option("[by OUT's name, or as SOURCE]")
@options.reading_options
@options.format_option()
def align(
    source: str,
    target: str,
    output: str,
    pairs: str | None,
    to: str | None,
    limit: int | None,
    known_only: bool,
    style: str,
) -> int:
    """Rotate the vectors of SOURCE onto those of TARGET.

    It fits the words that they share, or a dictionary, and reports on pairs that it held out.

    \b
      word2vec align german.bin english.bin aligned.bin --pairs de-en.txt
      word2vec distance aligned.bin katze --in english.bin
    """
    from word2vec_cli.query import align as alignment
    from word2vec_cli.vectors.matrix import write_changed

    inputs = [*files_of(source), *files_of(target), pairs]
    reported = [] if is_standard_output(output) else ["-"]
    check_outputs([output, *reported], inputs)
    dictionary = read_dictionary(pairs) if pairs else None
    moved, fixed = (open_vectors(path, limit, known_only) for path in (source, target))
    format, own_rows = format_for(output, to, moved), range(len(moved))
    check_outputs(output_paths(output, format), inputs)
    rotation, fit = alignment.align(moved, fixed, alignment.paired_rows(moved, fixed, dictionary))
    write_changed(moved, own_rows, lambda block: block @ rotation, output, format)
    if reported:
        write(facts(fit._asdict(), style))
    else:
        note(" ".join(facts(fit._asdict(), "tsv").decode().split()))
    return 0


@click.command(cls=Command)
@click.argument("path", metavar="A", type=FILE)
@click.argument("other", metavar="B", type=FILE)
@options.words_argument
@click.option(
    "--top",
    type=click.IntRange(1, 1000),
    default=10,
    metavar="N",
    help="Neighbours to compare. [10]",
)
@options.limit_option
@options.format_option()
def compare(
    path: str, other: str, words: Sequence[str], top: int, limit: int | None, style: str
) -> int:
    """Find the words whose meaning differs between two vector files.

    It lists the shared words, first those that moved most for their frequency, each with its cosine
    with itself and the share of its neighbours that stayed. Given words, it shows their neighbours.

    \b
      word2vec compare 1990.bin 2020.bin | head
      word2vec compare 1990.bin 2020.bin mouse cloud
    """
    from word2vec_cli.query.compare import Comparison

    options.check_files(path, *files_of(other))
    comparison = Comparison(*(open_vectors(each, limit, True) for each in (path, other)))
    if not words:
        with progress_bar(" words", 2 * len(comparison.pairs)) as counted:
            changes = comparison.changes(top, counted)
        write(_rendered([(change, ()) for change in changes], style))
        return 0
    lookups, status, rows = [Lookup(each) for each in comparison.searchers], 0, []
    for word in map(to_bytes, words):
        if found := comparison.change_of(word, top):
            rows.append(found)
            continue
        status = UNKNOWN_WORD
        problems = [
            f"{each.vectors.name}: {why}"
            for each in lookups
            for why in each.resolve([word]).problems
        ]
        say(problems[0] if problems else "the line end is not compared")
    write(_rendered(rows, style))
    return status


def _rendered(rows: Sequence[tuple[Change, Sequence[Sequence[bytes]]]], style: str) -> bytes:
    """Each change may come with the word's neighbours in both files."""
    if style == "json":
        return b"".join(
            json_line(
                {
                    "word": json_word(word),
                    "cosine": round(cosine, 6),
                    "kept": round(kept, 6),
                    "change": score and round(score, 6),
                }
                | {side: list(map(json_word, near)) for side, near in zip("ab", both, strict=False)}
            )
            for (word, cosine, kept, score), both in rows
        )
    if style == "table" and rows:
        cells = [
            (to_text(word), f"{cosine:.3f}", f"{kept:.0%}")
            for (word, cosine, kept, _), _both in rows
        ]
        heading, *lines = table([("word", "cosine", "neighbours kept"), *cells]).splitlines(True)
    show, parts = word_shower(style), []
    for place, (change, both) in enumerate(rows):
        listed = [b" ".join(map(show, near)) for near in both]
        if style == "table":
            parts += [heading * (not place), lines[place]]
            parts += [b"  in %c: %b\n" % each for each in zip(b"AB", listed, strict=False)]
        else:
            parts.append(b"\t".join([show(change.word), b"%f\t%f" % change[1:3], *listed]) + b"\n")
    return b"".join(parts)
