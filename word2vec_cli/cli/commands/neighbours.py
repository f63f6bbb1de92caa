"""`word2vec distance` and `word2vec analogy`"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from word2vec_cli.cli import corpus_flags, options
from word2vec_cli.cli.listing import NeighbourLister
from word2vec_cli.cli.parsing import FILE, LITERAL_WORDS, Command, stacked, with_flags
from word2vec_cli.cli.query_loop import answer_queries
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import to_bytes
from word2vec_cli.files.lines import read_word_list
from word2vec_cli.query.lookup import Lookup, Search, check_same_size, listed_rows
from word2vec_cli.query.search import Searcher
from word2vec_cli.query.terms import Term, analogy_terms, literal_terms, sum_terms
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.vectors.word_list import files_of

_literal_option = partial(click.option, multiple=True, metavar="WORD")
_search_options = stacked(
    options.vectors_argument,
    options.words_argument,
    click.option("--top", type=click.IntRange(1), default=40, metavar="N", help="Results. [40]"),
    _literal_option("--positive", help="Add this word, whatever it looks like."),
    _literal_option("--negative", help="Subtract this word."),
    click.option("--among", type=FILE, help="Rank only the words listed here, one a line."),
    click.option("--in", "other", type=FILE, help="Rank the rows of this other vector file."),
    click.option("--min-score", type=float, metavar="X", help="Leave out results below X."),
    click.option("--skip-unknown", is_flag=True, help="Go on with the words that are known."),
    options.reading_options,
    options.format_option("classic"),
)


@click.command(cls=Command)
@_search_options
@click.option("--each", is_flag=True, help="Make each word a query of its own.")
@click.option(
    "--all", "every", is_flag=True, help="Make a query of every word, or of those --among."
)
@with_flags({"Tokenizing the query": corpus_flags.TOKENIZING[:-1]})
@click.pass_context
def distance(ctx: click.Context, /, **given: Any) -> int:
    """Show the words nearest to a word, or to the sum of several.

    With no words, it reads a query from each line of standard input.

    \b
      word2vec distance vectors.bin france
      word2vec distance vectors.bin --top 5 --each cat dog
      word2vec distance items.bin --all --top 10 --min-score 0.5 > related.tsv
    """
    corpus_flags.settle_tokenizing(given)
    tokenizer = corpus_flags.take_tokenizer(given)
    return _run(
        "distance",
        tokenizer=tokenizer and tokenizer.__call__,
        literal_count=ctx.meta[LITERAL_WORDS],
        **given,
    )


@click.command(cls=Command)
@_search_options
@options.method_option
def analogy(**given: Any) -> int:
    """Answer "A is to B as C is to what?", or any sum of words.

    With no words, it reads a query from each line of standard input.

    \b
      word2vec analogy vectors.bin man king woman
      word2vec analogy vectors.bin king - man + woman
    """
    return _run("analogy", **given)


def _run(
    command: str,
    path: str,
    words: Sequence[str],
    top: int,
    positive: Sequence[str],
    negative: Sequence[str],
    among: str | None,
    other: str | None,
    min_score: float | None,
    skip_unknown: bool,
    limit: int | None,
    known_only: bool,
    style: str,
    each: bool = False,
    every: bool = False,
    method: str = "add",
    literal_count: int = 0,
    tokenizer: Callable[[bytes], bytes] | None = None,
) -> int:
    signed = [Term(to_bytes(word), 1) for word in positive]
    signed += [Term(to_bytes(word), -1) for word in negative]
    from_arguments = bool(words or signed)
    if every and from_arguments:
        raise UserError(
            "--all asks about every word, so it takes none; to choose some, use --among"
        )
    if min_score is not None and math.isnan(min_score):
        raise UserError("--min-score must be a number")
    options.check_files(path, among, *files_of(other), None if from_arguments or every else "-")
    listed = read_word_list(among) if among else []
    vectors = open_vectors(path, limit, known_only)
    ranked = open_vectors(other, None, known_only) if other else vectors
    check_same_size(vectors, ranked)
    lookup = Lookup(
        Searcher(ranked, listed_rows(ranked, among, listed) if among else None), vectors, tokenizer
    )
    split_at = max(len(words) - literal_count, 0)
    typed = [part for word in words[:split_at] for part in lookup.split(to_bytes(word))]
    literal = [to_bytes(word) for word in words[split_at:]]

    if style == "classic":
        from word2vec_cli.cli.classic import answer_classically

        if (
            signed
            or each
            or every
            or other
            or skip_unknown
            or method != "add"
            or min_score is not None
        ):
            raise UserError("--format classic takes only --top, --among, --limit and --known-only")
        given = b" ".join(typed + literal) if from_arguments else None
        return answer_classically(command, lookup, top, given)
    # A score that is printed as X is not below it.
    least = -math.inf if min_score is None else min_score - 5e-7
    lister = NeighbourLister(lookup, Search(top, method == "mul", least, skip_unknown), style, each)
    if every:
        return lister.answer_all()
    parse = analogy_terms if command == "analogy" and not signed else sum_terms
    parse = literal_terms if each or tokenizer else parse
    if not from_arguments:
        return answer_queries(lookup, partial(lister.answer_lines, parse), command)
    extra = [b"%b %b" % (b"+" if sign > 0 else b"-", word) for word, sign in signed]
    text = b" ".join(typed + literal + extra).removeprefix(b"" if words else b"+ ")
    return lister.answer(lister.questions(text, parse(typed) + literal_terms(literal) + signed))
