"""Answers questions about neighbours, and prints them in any of our formats."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from word2vec_cli.cli.console import BAD_INPUT, UNKNOWN_WORD, say, write
from word2vec_cli.cli.rendering import composed_among, json_line, json_word, word_shower
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import quoted
from word2vec_cli.query.lookup import Answer, Lookup, Question
from word2vec_cli.query.terms import Term
from word2vec_cli.vectors._render import scored_lines

BATCH_RESULTS = 1 << 17


class NeighbourLister:
    def __init__(self, lookup: Lookup, top: int, multiply: bool, style: str, each: bool) -> None:
        self._lookup, self._top, self._multiply, self._each = lookup, top, multiply, each
        self._render = {"table": self._table, "tsv": self._tsv, "json": self._json}[style]
        self._show, self._word = word_shower(style), lookup.vectors.word
        self._spell = lru_cache(1 << 16)(lambda row: self._show(self._word(row)))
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
                    self._status = max(self._status, UNKNOWN_WORD)
            write(b"".join(map(self._render, answers)))
        return self._status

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
            | composed_among(self._lookup.vectors, (term.word for term in answer.question.terms))
        )
