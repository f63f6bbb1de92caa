"""`word2vec distance` and `word2vec analogy`"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import click

from word2vec_cli.cli import queries
from word2vec_cli.cli.console import BAD_INPUT, UNKNOWN_WORD, say, write
from word2vec_cli.cli.formats import json_line, json_word, word_shower
from word2vec_cli.cli.parsing import FILE, LITERAL_WORDS, Command
from word2vec_cli.errors import UserError
from word2vec_cli.files.lines import read_word_list
from word2vec_cli.query.lookup import Answer, Lookup, Question, listed_rows
from word2vec_cli.query.search import Searcher
from word2vec_cli.query.terms import Term, analogy_terms, literal_terms, sum_terms
from word2vec_cli.vectors._format import scored_lines
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.words import quoted, to_bytes

BATCH_RESULTS = 1 << 17


def _search_options(command: Callable[..., int]) -> Callable[..., int]:
    literal = {"multiple": True, "metavar": "WORD"}
    options: list[Any] = [
        queries.vectors_argument,
        queries.words_argument,
        click.option(
            "--top", type=click.IntRange(1), default=40, metavar="N", help="Results. [40]"
        ),
        click.option("--positive", help="Add this word, whatever it looks like.", **literal),  # type: ignore[arg-type]
        click.option("--negative", help="Subtract this word.", **literal),  # type: ignore[arg-type]
        click.option("--among", type=FILE, help="Rank only the words listed here, one a line."),
        queries.limit_option,
        queries.format_option("classic"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=Command)
@_search_options
@click.option("--each", is_flag=True, help="Make each word a query of its own.")
@click.pass_context
def distance(ctx: click.Context, /, **options: Any) -> int:
    """Show the words nearest to a word, or to the sum of several.

    With no words, it reads a query from each line of standard input.

    \b
      word2vec distance vectors.bin france
      word2vec distance vectors.bin --top 5 --each cat dog
    """
    return _run("distance", literal_count=ctx.meta[LITERAL_WORDS], **options)


@click.command(cls=Command)
@_search_options
@queries.method_option
def analogy(**options: Any) -> int:
    """Answer "A is to B as C is to what?", or any sum of words.

    With no words, it reads a query from each line of standard input.

    \b
      word2vec analogy vectors.bin man king woman
      word2vec analogy vectors.bin king - man + woman
    """
    return _run("analogy", **options)


def _run(
    command: str,
    path: str,
    words: Sequence[str],
    top: int,
    positive: Sequence[str],
    negative: Sequence[str],
    among: str | None,
    limit: int | None,
    style: str,
    each: bool = False,
    method: str = "add",
    literal_count: int = 0,
) -> int:
    signed = [Term(to_bytes(word), 1) for word in positive]
    signed += [Term(to_bytes(word), -1) for word in negative]
    from_arguments = bool(words or signed)
    queries.check_files(path, among, None if from_arguments else "-")
    listed = read_word_list(among) if among else []
    vectors = open_vectors(path, limit)
    lookup = Lookup(Searcher(vectors, listed_rows(vectors, among, listed) if among else None))
    split_at = max(len(words) - literal_count, 0)
    typed = [part for word in words[:split_at] for part in lookup.split(to_bytes(word))]
    literal = [to_bytes(word) for word in words[split_at:]]

    if style == "classic":
        from word2vec_cli.cli.classic import answer_classically

        if signed or each or method != "add":
            raise UserError("--format classic takes no --positive, --negative, --each or --method")
        given = [[b" ".join(typed + literal)]] if from_arguments else None
        answer_classically(
            command, lookup, top, given or queries.query_lines(vectors, None), not given
        )
        return 0
    session = _Session(lookup, top, method == "mul", style, each)
    parse = analogy_terms if command == "analogy" and not signed else sum_terms
    if from_arguments:
        terms = (literal_terms if each else parse)(typed) + literal_terms(literal)
        extra = [b"%b %b" % (b"+" if sign > 0 else b"-", word) for word, sign in signed]
        text = b" ".join(typed + literal + extra).removeprefix(b"" if words else b"+ ")
        session.answer(session.questions(text, terms + signed))
    else:
        for lines in queries.query_lines(vectors, command):
            session.answer_lines(lines, literal_terms if each else parse)
    return 0 if queries.is_interactive() and not from_arguments else session.status


class _Session:
    def __init__(self, lookup: Lookup, top: int, multiply: bool, style: str, each: bool) -> None:
        self._lookup, self._top, self._multiply, self._each = lookup, top, multiply, each
        self._render = {"table": self._table, "tsv": self._tsv, "json": self._json}[style]
        self._show, self._word = word_shower(style), lookup.vectors.word
        self._spell = lru_cache(1 << 16)(lambda row: self._show(self._word(row)))
        self.status = 0

    def questions(self, text: bytes, terms: Sequence[Term]) -> list[Question]:
        if self._each and terms:
            return [Question(term.word, [term]) for term in terms]
        return [Question(text, terms)]

    def answer_lines(
        self, lines: Iterable[bytes], parse: Callable[[Sequence[bytes]], list[Term]]
    ) -> None:
        questions = []
        for line in lines:
            words = self._lookup.split(line)
            try:
                questions += self.questions(b" ".join(words), parse(words) if words else [])
            except UserError as error:
                say(f"error: {quoted(line)}: {error}")
                self.status = BAD_INPUT
                questions.append(Question(b" ".join(words), []))
        self.answer(questions)

    def answer(self, questions: Sequence[Question]) -> None:
        self._lookup.refresh_suggestions()
        step = max(1, BATCH_RESULTS // self._top)
        for first in range(0, len(questions), step):
            answers = self._lookup.answer(
                questions[first : first + step], self._top, self._multiply
            )
            for answer in answers:
                if phrase := self._lookup.phrase_for(answer.question.terms):
                    say(f"note: this file also has the single word {quoted(phrase)}")
                for problem in answer.problems:
                    say(problem)
                    self.status = max(self.status, UNKNOWN_WORD)
            write(b"".join(map(self._render, answers)))

    def _tsv(self, answer: Answer) -> bytes:
        return scored_lines(self._show(answer.question.text) + b"\t", answer.matches, self._spell)

    def _table(self, answer: Answer) -> bytes:
        if not answer.matches:
            return b""
        width, measure = len(str(len(answer.matches))), b"score" if self._multiply else b"cosine"
        heading = b"%*b  %7b  nearest to %b\n" % (
            width,
            b"",
            measure,
            self._show(answer.question.text),
        )
        rows = [
            b"%*d  %7.4f  %b\n" % (width, rank, score, self._spell(row))
            for rank, (row, score) in enumerate(answer.matches, 1)
        ]
        return heading + b"".join(rows) + b"\n"

    def _json(self, answer: Answer) -> bytes:
        results = [
            {"word": json_word(self._word(row)), "score": round(score, 6)}
            for row, score in answer.matches
        ]
        unknown = list(map(json_word, answer.unknown))
        return json_line(
            {"query": json_word(answer.question.text), "results": results, "unknown": unknown}
        )
