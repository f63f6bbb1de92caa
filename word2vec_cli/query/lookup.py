"""Finds the rows of a query's words, and explains the words that have none."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.lines import fields, without_count
from word2vec_cli.query._search import PANEL
from word2vec_cli.query._spelling import near_spellings, starting_with
from word2vec_cli.query.search import Matches, Query, Searcher
from word2vec_cli.query.terms import Term
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.words import LINE_END, quoted, to_bytes, to_text

SUGGESTIONS = 3
# A typo is looked for by a scan. A batch with thousands of unknown words should not wait for
# thousands of scans, so they stop after this many; case and `_` are always tried.
TYPO_SCANS = 50
OLD_ENCODINGS = ("cp1252", "cp1250", "cp1251", "koi8-r", "gbk", "big5", "cp932", "euc-jp", "cp949")


class Question(NamedTuple):
    text: bytes  # as it was asked
    terms: Sequence[Term]


class Answer(NamedTuple):
    question: Question
    unknown: list[bytes]
    problems: list[str]  # why there are no matches, if there are none
    matches: Matches


def listed_rows(vectors: Vectors, list_name: str, words: Sequence[bytes]) -> list[int]:
    """The rows of the listed words, in the list's order."""
    words = [entry if vectors.find(entry) >= 0 else without_count(entry) for entry in words]
    rows = [row for row in dict.fromkeys(map(vectors.find, words)) if row >= 0]
    if not rows:
        raise UserError(f"none of the words in {list_name} has a vector; list one word a line")
    if missing := [word for word in words if vectors.find(word) < 0]:
        warn(f"{len(missing):,} words in {list_name} have no vector, such as {quoted(missing[0])}")
    return rows


def check_not_counts(vectors: Vectors, lines: Sequence[bytes]) -> None:
    """A few lines such as `route 66` are sums. Many, or with unknown numbers, are a vocabulary."""
    rows = [fields(line) for line in lines[:1000] if line.strip() and vectors.find(line) < 0]
    if not rows or any(len(row) != 2 for row in rows):
        return
    for words, numbers in (columns := [*zip(*rows, strict=True)]), columns[::-1]:
        if not all(map(bytes.isdigit, numbers)) or all(map(bytes.isdigit, words)):
            continue
        unknown = sum(vectors.find(number) < 0 for number in numbers)
        falling = all((len(a), a) >= (len(b), b) for a, b in pairwise(numbers))
        many = (len(rows) > 2 and 2 * unknown > len(rows)) or (len(rows) > 4 and falling)
        if words[0] == LINE_END or many:
            raise UserError(
                "standard input lists words with their counts or classes, which would be added to "
                "them; keep only the words, for example with: cut -d ' ' -f 1"
            )


class Lookup:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.vectors = searcher, searcher.vectors
        self._typo_scans = TYPO_SCANS

    def split(self, text: bytes) -> list[bytes]:
        """Into words, unless it is one: some files have words such as `route 66`."""
        return [text] if self.vectors.find(text) >= 0 else fields(text)

    def suggestions(self, word: bytes) -> list[bytes]:
        from unicodedata import normalize

        text = to_text(word).replace(" ", "_")
        accents = (normalize(form, text) for form in ("NFC", "NFD"))
        forms = map(to_bytes, (text, *accents, text.lower(), text.title(), text.upper()))
        found = [form for form in forms if self.vectors.find(form) >= 0]
        if self._typo_scans:
            self._typo_scans -= 1
            for mark in (b"_", b"|"):  # some files tag each word with its part of speech
                tagged = starting_with(self.vectors.words, word + mark, 100)
                found += [each for each in tagged if each[len(word) + 1 :].isupper()]
            found += near_spellings(self.vectors.words, word)
        return list(dict.fromkeys(found))[:SUGGESTIONS]

    def refresh_suggestions(self) -> None:
        self._typo_scans = TYPO_SCANS

    def unknown_message(self, word: bytes) -> str:
        near = ", ".join(map(quoted, self.suggestions(word)))
        message = f"unknown word {quoted(word)}" + (f"; did you mean {near}?" if near else "")
        for encoding in () if word.isascii() else OLD_ENCODINGS:
            with suppress(UnicodeError):
                if self.vectors.find(word.decode().encode(encoding)) >= 0:
                    return f"{message}; the file's words are not UTF-8: this one is in {encoding}"
        return message

    def check(self, words: Iterable[bytes]) -> tuple[list[bytes], list[str]]:
        """The unknown words, and a message for each word that cannot be used."""
        unknown, problems = [], []
        for word in dict.fromkeys(words):
            row = self.vectors.find(word)
            if row < 0:
                unknown.append(word)
                problems.append(self.unknown_message(word))
            elif not self.searcher.directions.has_direction(row):
                problems.append(
                    f"the vector of {quoted(word)} is all zeros or holds NaN or infinity"
                )
        return unknown, problems

    def phrase_for(self, terms: Sequence[Term]) -> bytes | None:
        """`united_states`, if the file has it and `united states` was asked."""
        phrase = b"_".join(term.word for term in terms)
        plain = len(terms) > 1 and all(term.sign > 0 for term in terms)
        forms = (phrase, phrase.lower(), phrase.title()) if plain else ()
        return next((form for form in forms if self.vectors.find(form) >= 0), None)

    def answer(
        self, questions: Sequence[Question], top: int, multiply: bool, hide_line_end: bool = True
    ) -> list[Answer]:
        hidden = self.vectors.rows_of(LINE_END) if hide_line_end else []
        answers, queries, waiting = [], [], []
        for question in questions:
            words = [term.word for term in question.terms]
            answer = Answer(question, *self.check(words), [])
            answers.append(answer)
            if answer.problems or not words:
                continue
            terms = [(self.vectors.find(word), sign) for word, sign in question.terms]
            if multiply and len(terms) > PANEL:
                answer.problems.append(f"--method mul takes at most {PANEL} terms")
            elif not multiply and len(terms) > 1 and self.searcher.directions.cancel_out(terms):
                answer.problems.append(f"the terms of {quoted(question.text)} cancel out")
            else:
                own = (row for word in words for row in self.vectors.rows_of(word))
                queries.append(Query(terms, {*hidden, *own}))
                waiting.append(answer)
        for answer, matches in zip(
            waiting, self.searcher.nearest(queries, top, multiply), strict=True
        ):
            answer.matches.extend(matches)
        return answers
