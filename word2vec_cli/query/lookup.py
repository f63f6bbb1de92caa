"""Finds the vectors of a query's words, and explains the words that have none."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.words import LINE_END, quoted, to_bytes, to_text
from word2vec_cli.files.lines import fields, without_count
from word2vec_cli.query._matches import Matches
from word2vec_cli.query._search import PANEL, cancel_out, has_direction
from word2vec_cli.query._spelling import near_spellings, starting_with
from word2vec_cli.query.search import Query, Searcher, Vector
from word2vec_cli.query.terms import Term
from word2vec_cli.vectors._vectors import Vectors

NO_MATCHES = Matches()
SUGGESTIONS = 3
# A typo is looked for by a scan. A batch with thousands of unknown words should not wait for
# thousands of scans, so they stop after this many; case and `_` are always tried.
TYPO_SCANS = 50
OLD_ENCODINGS = ("cp1252", "cp1250", "cp1251", "koi8-r", "gbk", "big5", "cp932", "euc-jp", "cp949")


class Question(NamedTuple):
    text: bytes  # as it was asked
    terms: Sequence[Term]


class Resolved(NamedTuple):
    vectors: dict[bytes, Vector]
    unknown: list[bytes]
    problems: list[str]  # a message for each word that cannot be used


class Search(NamedTuple):
    top: int
    multiply: bool = False
    least: float = -math.inf  # only higher scores are wanted
    skip_unknown: bool = False
    hide_line_end: bool = True


class Answer(NamedTuple):
    question: Question
    unknown: list[bytes]
    problems: list[str]  # why there are no matches, if there are none
    matches: Matches


def check_same_size(first: Vectors, second: Vectors) -> None:
    if first.size != second.size:
        raise UserError(
            f"{first.name} has size {first.size} and {second.name} has {second.size}, so their "
            "vectors cannot be compared"
        )


def listed_rows(vectors: Vectors, list_name: str, words: Sequence[bytes]) -> list[int]:
    """The rows of the listed words, in the list's order."""
    words = [entry if vectors.find(entry) >= 0 else without_count(entry) for entry in words]
    vectors.add_composed(words)
    rows = [row for row in dict.fromkeys(map(vectors.find, words)) if row >= 0]
    if not rows:
        raise UserError(f"none of the words in {list_name} has a vector; list one word a line")
    if missing := [word for word in words if vectors.find(word) < 0]:
        warn(
            f"{list_name} has {counted(len(missing), 'word')} with no vector, "
            f"such as {quoted(missing[0])}"
        )
    return rows


class Lookup:
    def __init__(
        self,
        searcher: Searcher,
        vectors: Vectors | None = None,
        tokenizer: Callable[[bytes], bytes] | None = None,
    ) -> None:
        """Words are looked up in `vectors`, if those are not the ones that are searched."""
        self.searcher, self.vectors = searcher, vectors or searcher.vectors
        self._tokenizer, self._typo_scans = tokenizer, TYPO_SCANS

    def split(self, text: bytes) -> list[bytes]:
        """Into words, unless it is one: some files have words such as `route 66`."""
        if self._tokenizer:
            return self._tokenizer(text + b"\n").split()
        if self.vectors.find(text) >= 0:
            return [text]
        words = fields(text)
        if len(words) > 1 and self.vectors.find(name := b"_".join(words)) >= 0:
            # An item's name is stored with `_` for its spaces, and its parts are no words.
            return words if min(map(self.vectors.find, words)) >= 0 else [name]
        return words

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

    def resolve(self, words: Iterable[bytes]) -> Resolved:
        found = Resolved({}, [], [])
        for word in dict.fromkeys(words):
            if (vector := self.vectors.vector_of(word)) is None:
                found.unknown.append(word)
                found.problems.append(self.unknown_message(word))
            elif has_direction(vector):
                found.vectors[word] = vector
            else:
                found.problems.append(
                    f"the vector of {quoted(word)} is all zeros or holds NaN or infinity"
                )
        return found

    def phrase_for(self, terms: Sequence[Term]) -> bytes | None:
        """`united_states`, if the file has it and `united states` was asked."""
        phrase = b"_".join(term.word for term in terms)
        plain = len(terms) > 1 and all(term.sign > 0 for term in terms)
        forms = (phrase, phrase.lower(), phrase.title()) if plain else ()
        return next((form for form in forms if self.vectors.find(form) >= 0), None)

    def answer(self, questions: Sequence[Question], search: Search) -> list[Answer]:
        """Where another file is searched, none of its rows is left out."""
        rows_of = self.vectors.rows_of if self.vectors is self.searcher.vectors else lambda _: []
        hidden = rows_of(LINE_END) if search.hide_line_end else []
        answers, queries = list[Answer](), dict[int, Query]()
        for question in questions:
            found = self.resolve(term.word for term in question.terms)
            terms = [
                (found.vectors[word], sign)
                for word, sign in question.terms
                if word in found.vectors
            ]
            problems = [] if search.skip_unknown and terms else found.problems
            if terms and not problems:
                if search.multiply and len(terms) > PANEL:
                    problems.append(f"--method mul takes at most {PANEL} terms")
                elif not search.multiply and len(terms) > 1 and cancel_out(terms):
                    problems.append(f"the terms of {quoted(question.text)} cancel out")
                else:
                    own = (row for word in found.vectors for row in rows_of(word))
                    queries[len(answers)] = Query(terms, {*hidden, *own})
            answers.append(Answer(question, found.unknown, problems, NO_MATCHES))
        nearest = self.searcher.nearest(
            [*queries.values()], search.top, search.multiply, search.least
        )
        for place, matches in zip(queries, nearest, strict=True):
            answers[place] = Answer(*answers[place][:3], matches)
        return answers
