"""Answers questions about neighbours, and prints them in any of our formats."""

from collections.abc import Callable, Sequence
from itertools import islice

from word2vec_cli.cli.console import BAD_INPUT, UNKNOWN_WORD, on_terminal, progress_bar, say, write
from word2vec_cli.cli.rendering import composed_among, json_line, json_word, word_shower
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import quoted
from word2vec_cli.query.lookup import Answer, Lookup, Question, Search
from word2vec_cli.query.terms import Term

BATCH_RESULTS = 1 << 17
ROWS_AT_ONCE = 64


class NeighbourLister:
    def __init__(self, lookup: Lookup, search: Search, style: str, each: bool) -> None:
        self._lookup, self._search, self._each = lookup, search, each
        self._render = {"table": self._table, "tsv": self._tsv, "json": self._json}[style]
        self._show, self._word = word_shower(style), lookup.searcher.vectors.word
        self._status = 0

    def questions(self, text: bytes, terms: Sequence[Term]) -> list[Question]:
        if self._each and terms:
            return [Question(term.word, [term]) for term in terms]
        return [Question(text, terms)]

    def answer_lines(
        self, parse: Callable[[Sequence[bytes]], list[Term]], lines: list[bytes]
    ) -> int:
        questions = []
        for line in lines:
            words = self._lookup.split(line)
            try:
                questions += self.questions(b" ".join(words), parse(words) if words else [])
            except UserError as error:
                say(f"error: {quoted(line)}: {error}")
                self._status = BAD_INPUT
                questions.append(Question(b" ".join(words), []))
        return self.answer(questions)

    def answer(self, questions: Sequence[Question]) -> int:
        """Returns the worst exit status so far."""
        step = max(1, BATCH_RESULTS // self._search.top)
        for first in range(0, len(questions), step):
            answers = self._lookup.answer(questions[first : first + step], self._search)
            for answer in answers:
                if phrase := self._lookup.phrase_for(answer.question.terms):
                    say(f"note: this file also has the single word {quoted(phrase)}")
                if answer.unknown and not answer.problems:
                    say(f"note: went on without {', '.join(map(quoted, answer.unknown))}")
                for problem in answer.problems:
                    say(problem)
                    self._status = max(self._status, UNKNOWN_WORD)
            write(b"".join(map(self._render, answers)))
        return self._status

    def answer_all(self) -> int:
        """Every word of the first file in turn."""
        lookup, search = self._lookup, self._search
        vectors = lookup.vectors
        if vectors is lookup.searcher.vectors:
            found = lookup.searcher.all_nearest(search.top, search.least)
        else:
            found = lookup.searcher.nearest_to_rows(vectors, search.top, search.least)
        answers = (Answer(Question(vectors.word(row), []), [], [], each) for row, each in found)
        with progress_bar(" words", len(vectors), shown=not on_terminal()) as counted:
            while lines := [*map(self._render, islice(answers, ROWS_AT_ONCE))]:
                write(b"".join(lines))
                counted(len(lines))
        return 0

    def _tsv(self, answer: Answer) -> bytes:
        prefix = self._show(answer.question.text) + b"\t"
        if not on_terminal():
            return answer.matches.as_lines(prefix, self._lookup.searcher.vectors)
        rows = ((prefix, self._show(self._word(row)), score) for row, score in answer.matches)
        return b"".join([b"%b%b\t%f\n" % row for row in rows])

    def _table(self, answer: Answer) -> bytes:
        if not answer.matches:
            return b""
        width, measure = (
            len(str(len(answer.matches))),
            b"score" if self._search.multiply else b"cosine",
        )
        heading = b"%*b  %7b  nearest to %b\n" % (
            width,
            b"",
            measure,
            self._show(answer.question.text),
        )
        rows = [
            b"%*d  %7.4f  %b\n" % (width, rank, score, self._show(self._word(row)))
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
            | composed_among(self._lookup.vectors, (term.word for term in answer.question.terms))
        )
