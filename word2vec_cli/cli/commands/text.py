"""`word2vec tokenize` and `word2vec phrase`"""

import math
from typing import Any

import click

from word2vec_cli.cli import corpus_flags
from word2vec_cli.cli.console import note
from word2vec_cli.cli.parsing import FILE, TRAIN, Command, OriginalCommand, with_flags
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_THREADS
from word2vec_cli.files.output import open_output
from word2vec_cli.files.preflight import check_outputs


@click.command(cls=Command)
@click.argument("files", nargs=-1, type=FILE)
@with_flags({"Tokenizing": corpus_flags.RULES, "Records": corpus_flags.RECORDS})
def tokenize(files: tuple[str, ...], **given: Any) -> None:
    """Lower-case text and split off its punctuation.

    Reads the files or folders, or else standard input, and writes to standard output.

    \b
      word2vec tokenize book.txt > corpus.txt
      word2vec tokenize sales.csv -field item -group-by customer -order-by date > baskets.txt
    """
    from word2vec_cli.corpus.tokenize import BLOCK_BYTES, write_tokens

    source = corpus_flags.take_source(files or ["-"], given | {"tokenize": True})
    check_outputs(["-"], source.paths)
    with open_output("-") as output:
        write_tokens(source.tokens(BLOCK_BYTES), output)


@click.command(cls=OriginalCommand)
@with_flags(
    {
        "Phrases": [
            TRAIN,
            ("-output", FILE, "Where the joined text goes; - is standard output."),
            ("-min-count", click.IntRange(0, 2**53), "Taken off each pair's count. [5]"),
            ("-threshold", float, "Join pairs that score above this; higher means fewer. [100]"),
            ("-save-phrases", FILE, "Write the phrases and their scores."),
            ("-read-phrases", FILE, "Join the listed phrases, in place of finding them."),
            ("-threads", click.IntRange(1, MAX_THREADS), "Threads. [the CPUs available]"),
            ("-debug", int, "0 is silent. [2]"),
        ],
        "Records": corpus_flags.RECORDS,
        "Tokenizing": corpus_flags.TOKENIZING,
    }
)
def phrase(
    train: tuple[str, ...],
    output: str | None = None,
    min_count: int = 5,
    threshold: float = 100,
    save_phrases: str | None = None,
    read_phrases: str | None = None,
    threads: int = MAX_THREADS,
    debug: int = 2,
    **given: Any,
) -> None:
    """Join words that belong together, such as new_york.

    A pair scores (its count - min-count) / (count a x count b) x all words. Run it again on its
    own output for longer phrases.

    \b
      word2vec phrase -train corpus.txt -output phrases.txt
    """
    from word2vec_cli.corpus import phrases
    from word2vec_cli.corpus.encode import encode_text
    from word2vec_cli.corpus.vocabulary import EMPTY_CORPUS

    if not 0 <= threshold < math.inf:
        raise UserError(f"-threshold must be a number from 0 up, not {threshold}")
    if output is None and save_phrases is None:
        raise UserError("give -output for the joined text, or -save-phrases for the list")
    corpus_flags.settle_tokenizing(given)
    source = corpus_flags.take_source(train, given)
    check_outputs([output, save_phrases], [*source.paths, read_phrases])
    listed = None if read_phrases is None else phrases.read_phrase_list(read_phrases)
    text = encode_text(source.blocks(), threads, source.tokenizer)
    if len(text.words) == 1:
        raise UserError(EMPTY_CORPUS)
    found = phrases.find_phrases(text, min_count, threshold, threads) if listed is None else listed
    if debug > 0:
        note(f"Phrases: {len(found):,}; distinct words: {len(text.words) - 1:,}")
    if save_phrases:
        with open_output(save_phrases) as file:
            phrases.write_phrase_list(found, file)
    if output:
        with open_output(output) as file:
            phrases.write_joined(text, found, file)
