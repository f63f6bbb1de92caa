"""From the words that users type to the signed terms of a query."""

from collections.abc import Sequence
from typing import NamedTuple

from word2vec_cli.core.errors import UserError, counted

OPERATORS = {b"+": 1, b"-": -1}


class Term(NamedTuple):
    word: bytes
    sign: int


def sum_terms(words: Sequence[bytes]) -> list[Term]:
    """Only a + or - that stands alone between two terms is an operator."""
    terms: list[Term] = []
    operator = None
    for position, word in enumerate(words):
        if word in OPERATORS and terms and operator is None and position + 1 < len(words):
            operator = OPERATORS[word]
        else:
            terms.append(Term(word, operator or 1))
            operator = None
    return terms


def literal_terms(words: Sequence[bytes]) -> list[Term]:
    return [Term(word, 1) for word in words]


def proportion_terms(words: Sequence[bytes]) -> list[Term]:
    """A is to B as C is to B - A + C."""
    return [Term(word, sign) for word, sign in zip(words, (-1, 1, 1), strict=False)]


def analogy_terms(words: Sequence[bytes]) -> list[Term]:
    terms = sum_terms(words)
    if len(terms) < len(words):
        return terms
    if len(words) != 3:
        raise UserError(
            "an analogy is three words (man king woman) or a sum with spaces (king - man + woman), "
            f"not {counted(len(words), 'word')}"
        )
    return proportion_terms(words)
