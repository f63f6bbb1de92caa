"""Which words are trained, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.limits import MAX_DISTINCT_WORDS, MAX_WORD_BYTES
from word2vec_cli.core.words import LINE_END, quoted
from word2vec_cli.files.lines import fields, read_word_list, without_count
from word2vec_cli.files.output import open_output

EMPTY_CORPUS = "the corpus is empty: it has no words; check what -train names"
ABSENT = np.iinfo(np.uint32).max


def ids_in(table: WordTable, other: WordTable, add: bool = False) -> NDArray[np.uint32]:
    """The id in `table` of each word of `other`, or ABSENT. `add` merges words and counts."""
    every_word = np.arange(len(other), dtype=np.uint32)
    return np.frombuffer(table.take(other, every_word, add), np.uint32)


def _falling(counts: NDArray[np.int64]) -> NDArray[np.intp]:
    """A stable order. NumPy sorts 16-bit numbers in linear time, and few counts need more."""
    most = np.iinfo(np.int16).max
    order = np.argsort(-np.minimum(counts, most).astype(np.int16), kind="stable")
    large = order[: np.count_nonzero(counts >= most)]
    large[:] = large[np.argsort(-counts[large], kind="stable")]
    return order


def counts_of(table: WordTable) -> NDArray[np.int64]:
    return np.frombuffer(table.count_bytes(), np.int64)


@dataclass(frozen=True)
class Census:
    """Every distinct word of some text, with its count. Word 0 is the line end."""

    words: WordTable
    first_seen: NDArray[np.int64]  # keys that sort by first appearance

    def absorb(self, other: Census) -> Census:
        """Both together. Words keep the ids that they have here."""
        ids = ids_in(self.words, other.words, add=True)
        first_seen = np.full(len(self.words), np.iinfo(np.int64).max)
        first_seen[: len(self.first_seen)] = self.first_seen
        first_seen[ids] = np.minimum(first_seen[ids], other.first_seen)
        return Census(self.words, first_seen)


@dataclass(frozen=True)
class Vocabulary:
    """The chosen words with their counts in the corpus. Word 0 is the line end."""

    words: WordTable
    corpus_words: int  # all the words of the text, chosen or not
    corpus_distinct: int

    @property
    def counts(self) -> NDArray[np.int64]:
        return counts_of(self.words)

    def __len__(self) -> int:
        return len(self.words)


@dataclass(frozen=True)
class Selection:
    """The rule that makes a vocabulary from a census."""

    min_count: int = 1
    max_words: int | None = None  # besides the line end
    listed: Sequence[bytes] | None = None  # exactly these, in place of `min_count`
    known: Sequence[bytes] = ()  # unless words are listed, these come first, however rare

    def choose(self, census: Census) -> Vocabulary:
        counts = counts_of(census.words)
        first = dict.fromkeys([LINE_END, *(self.known if self.listed is None else self.listed)])
        most = 1 + (self.max_words or MAX_DISTINCT_WORDS)
        words = WordTable(islice(first, most))
        in_census = ids_in(census.words, words)
        chosen = in_census[in_census != ABSENT]
        if self.listed is None:
            chosen = np.append(chosen, self._by_count(census, counts, chosen)[: most - len(words)])
        words.take(census.words, chosen, True)
        return Vocabulary(words, int(counts[1:].sum()), len(counts) - 1)

    def _by_count(
        self, census: Census, counts: NDArray[np.int64], taken: NDArray[np.uint32]
    ) -> NDArray[np.uint32]:
        too_long = np.diff(np.frombuffer(census.words.start_bytes(), np.int64)) > MAX_WORD_BYTES
        if too_long.any():
            skipped = int(counts[too_long].sum())
            warn(
                f"skipped {counted(skipped, 'word')} longer than {MAX_WORD_BYTES:,} "
                "bytes; text without spaces, such as Chinese, must be split into words first"
            )
        is_wanted = (counts >= self.min_count) & ~too_long
        is_wanted[taken] = False
        ids = np.flatnonzero(is_wanted)
        ids = ids[np.argsort(census.first_seen[ids])]
        return np.asarray(ids[_falling(counts[ids])], np.uint32)


def read_vocabulary(path: str) -> list[bytes]:
    words = list(map(without_count, read_word_list(path)))
    for word in words:
        if len(fields(word)) > 1:
            raise UserError(f"{path}: expected a word, or a word and a count, not {quoted(word)}")
    if not words:
        raise UserError(f"{path} lists no words")
    return words


def save_numbered_words(words: WordTable, numbers: Sequence[int], path: str) -> None:
    """With their counts, or their classes."""
    with open_output(path) as file:
        file.writelines(b"%b %d\n" % entry for entry in zip(words, numbers, strict=True))
