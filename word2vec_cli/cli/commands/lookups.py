"""`word2vec similarity`, `word2vec vector` and `word2vec info`"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from word2vec_cli.cli import options
from word2vec_cli.cli.console import BAD_INPUT, UNKNOWN_WORD, say, write
from word2vec_cli.cli.parsing import Command, stacked
from word2vec_cli.cli.query_loop import answer_queries
from word2vec_cli.cli.rendering import composed_among, facts, json_line, json_word, word_shower
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import quoted, to_bytes
from word2vec_cli.query._search import cosine
from word2vec_cli.query.lookup import Lookup
from word2vec_cli.query.search import Searcher
from word2vec_cli.vectors._render import exact_digits
from word2vec_cli.vectors.read import open_vectors

# Takes a query's words, and gives its output and its exit status.
Responder = Callable[[Lookup, Sequence[bytes], str], tuple[bytes, int]]
_word_options = stacked(
    options.vectors_argument,
    options.words_argument,
    options.reading_options,
    options.format_option(),
)


def _run(
    respond: Responder,
    name: str,
    path: str,
    words: Sequence[str],
    limit: int | None,
    known_only: bool,
    style: str,
    line_is_one_word: bool = False,
) -> int:
    options.check_files(path, None if words else "-")
    lookup = Lookup(Searcher(open_vectors(path, limit, known_only)))

    def answer(queries: Iterable[Sequence[bytes]]) -> int:
        worst = 0
        for query in queries:
            output, status = respond(lookup, query, style)
            write(output, flush=False)
            worst = max(worst, status)
        write(b"")
        return worst

    def words_of(line: bytes) -> list[bytes]:
        found = lookup.split(line)
        return [b" ".join(found)] if found and line_is_one_word else found

    if words:
        return answer([[to_bytes(word) for word in words]])
    return answer_queries(lookup, lambda lines: answer(map(words_of, lines)), name)


def _similarity(lookup: Lookup, words: Sequence[bytes], style: str) -> tuple[bytes, int]:
    score, status = None, 0
    if len(words) == 2:
        found, _unknown, problems = lookup.resolve(words)
        for problem in problems:
            say(problem)
            status = UNKNOWN_WORD
        score = None if problems else cosine(found[words[0]], found[words[1]])
    elif words:
        say(f"error: {quoted(b' '.join(words))}: a similarity takes two words")
        status = BAD_INPUT
    a, b = words if len(words) == 2 else (b" ".join(words), b"")
    if style == "json":
        rounded = score and round(score, 6)
        answer = {"a": json_word(a), "b": json_word(b), "cosine": rounded}
        return json_line(answer | composed_among(lookup.vectors, words)), status
    show, separator = word_shower(style), b"\t" if style == "tsv" else b"  "
    number = b"" if score is None else b"%f" % score
    return separator.join([show(a), show(b), number]) + b"\n" if words else b"", status


def _values(lookup: Lookup, word: bytes) -> list[bytes] | None:
    if (found := lookup.vectors.vector_of(word)) is None:
        say(lookup.unknown_message(word))
    elif not all(map(math.isfinite, found)):
        say(f"the vector of {quoted(word)} holds NaN or infinity")
    else:
        return exact_digits(found)
    return None


def _vector(lookup: Lookup, words: Sequence[bytes], style: str) -> tuple[bytes, int]:
    if not words and style == "json":
        return json_line({"word": "", "vector": None}), 0
    show, separator = word_shower(style), b"\t" if style == "tsv" else b" "
    lines, status = [], 0
    for word in words:
        values = _values(lookup, word)
        status = status if values else UNKNOWN_WORD
        if style == "json":
            numbers = [float(value) for value in values] if values else None
            lines.append(
                json_line(
                    {"word": json_word(word), "vector": numbers}
                    | composed_among(lookup.vectors, [word])
                )
            )
        elif values:
            lines.append(separator.join([show(word), *values]) + b"\n")
    return b"".join(lines), status


@click.command(cls=Command)
@_word_options
def similarity(words: Sequence[str], **given: Any) -> int:
    """Show the cosine between two words.

    With no words, it reads a pair from each line of standard input.

    \b
      word2vec similarity vectors.bin cat dog
    """
    if len(words) not in (0, 2):
        raise UserError("a similarity takes two words, or none to read pairs from standard input")
    return _run(_similarity, "similarity", words=words, **given)


@click.command(cls=Command)
@_word_options
def vector(style: str, **given: Any) -> int:
    """Print words' stored vectors.

    With no words, it reads them from standard input.

    \b
      word2vec vector vectors.bin cat --format json
    """
    # JSON gives one line out for each line in.
    return _run(_vector, "vector", style=style, line_is_one_word=style == "json", **given)


@click.command(cls=Command)
@options.vectors_argument
@options.limit_option
@options.format_option()
def info(path: str, limit: int | None, style: str) -> int:
    """Describe a vector file.

    \b
      word2vec info vectors.bin
    """
    options.check_files(path)
    vectors = open_vectors(path, limit)
    first = [json_word(vectors.word(row)) for row in range(min(len(vectors), 10))]
    shape = {"format": vectors.format, "rows": len(vectors), "size": vectors.size}
    write(facts(shape | {"repeated": len(vectors) - len(vectors.words), "first": first}, style))
    return 0
