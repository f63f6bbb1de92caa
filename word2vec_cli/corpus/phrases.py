"""Finds pairs of words that belong together, and joins them with `_`."""

from collections.abc import Sequence
from typing import IO, NamedTuple

import numpy as np

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.errors import UserError, warn
from word2vec_cli.core.machine import Threads, usable_cpus, usable_memory
from word2vec_cli.core.words import quoted
from word2vec_cli.corpus._phrases import count_pairs, join_phrases
from word2vec_cli.corpus.encode import Text
from word2vec_cli.corpus.vocabulary import counts_of
from word2vec_cli.files.lines import fields, numbered_lines
from word2vec_cli.vectors._parse import is_number, to_number

BLOCK_TOKENS = 1 << 18
BYTES_PER_PAIR = 120  # in a table, at the moment that it grows


class Phrase(NamedTuple):
    first: bytes
    second: bytes
    score: float


def find_phrases(text: Text, min_count: int, threshold: float, threads: int) -> list[Phrase]:
    """score = (pair count - min_count) / (count a * count b) * all words; best first."""
    counts = counts_of(text.words).astype(np.float64)
    total = counts[1:].sum()
    # A pair's count is at most either word's, so no score reaches total / the larger count.
    eligible = ((counts > min_count) & (counts * threshold < total)).astype(np.uint8)
    eligible[0] = False
    threads = usable_cpus(threads)
    # When the pairs might not fit in memory, they are counted a part at a time.
    passes = 1 + len(text.ids) * BYTES_PER_PAIR // (2 * usable_memory())

    def phrases_in(part: int) -> list[Phrase]:
        table = WordTable()
        for first in range(0, len(text.ids), 16 * BLOCK_TOKENS):
            block = text.ids[first : first + 16 * BLOCK_TOKENS + 1]
            count_pairs(table, block, eligible, part, threads * passes)
        frequent = np.flatnonzero(counts_of(table) > min_count)
        pairs = np.frombuffer(table.text_bytes(), np.uint32).reshape(-1, 2)[frequent]
        scores = (counts_of(table)[frequent] - min_count) / counts[pairs].prod(axis=1) * total
        chosen = scores > threshold
        return [
            Phrase(text.words[a], text.words[b], score)
            for (a, b), score in zip(pairs[chosen].tolist(), scores[chosen].tolist(), strict=True)
        ]

    with Threads(threads) as pool:
        parts = pool.map(phrases_in, range(threads * passes))
    phrases = [phrase for part in parts for phrase in part]
    return sorted(phrases, key=lambda phrase: (-phrase.score, phrase))


def write_joined(text: Text, phrases: Sequence[Phrase], output: IO[bytes]) -> None:
    """Joins from left to right, and no word twice."""
    pairs, starts_phrase = WordTable(), np.zeros(len(text.words), np.uint8)
    for phrase in phrases:
        pair = text.words.find(phrase.first), text.words.find(phrase.second)
        if min(pair) > 0:
            pairs.add(np.array(pair, np.uint32).tobytes())
            starts_phrase[pair[0]] = True
    at = 0
    while at < len(text.ids):
        end = min(at + BLOCK_TOKENS, len(text.ids))
        joined, at = join_phrases(text.words, pairs, starts_phrase, text.ids, at, end)
        output.write(joined)


def write_phrase_list(phrases: Sequence[Phrase], output: IO[bytes]) -> None:
    output.writelines(b"%b\t%b\t%.2f\n" % phrase for phrase in phrases)


def read_phrase_list(path: str) -> list[Phrase]:
    """Two words on each line. A score after them is optional, and plays no part."""
    phrases = []
    for number, line in numbered_lines(path):
        parts = fields(line)
        score = parts[2].replace(b",", b".") if len(parts) == 3 else b"0"
        if len(parts) not in (2, 3) or not is_number(score):
            raise UserError(
                f"{path}, line {number}: expected two words and a score, not {quoted(line)}"
            )
        phrases.append(Phrase(parts[0], parts[1], to_number(score)))
    if not phrases:
        warn(f"{path} lists no phrases, so nothing is joined")
    return phrases
