"""Reads text once: counts it in parallel and leaves its word ids in a mapped temporary file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from threading import local
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_THREADS
from word2vec_cli.core.machine import Threads, usable_cpus, usable_memory
from word2vec_cli.core.words import LINE_END
from word2vec_cli.corpus._count import count_block, renumber
from word2vec_cli.corpus.tokenize import Tokenizer
from word2vec_cli.corpus.vocabulary import Census, ids_in
from word2vec_cli.files.scratch import ScratchFile


@dataclass(eq=False)
class _Counter:
    """The words that one thread has met, under ids of its own.

    A thread takes blocks in their order, so a word's id tells where it first met it.
    """

    words: WordTable = field(default_factory=lambda: WordTable([LINE_END]))
    block_numbers: list[int] = field(default_factory=lambda: [0])
    sizes_after: list[int] = field(default_factory=lambda: [1])

    def census(self) -> Census:
        new_words = np.diff(self.sizes_after, prepend=0)
        block_of_word = np.repeat(np.array(self.block_numbers, np.int64), new_words)
        return Census(self.words, block_of_word << 32 | np.arange(len(self.words)))


class _Block(NamedTuple):
    """Where one block's ids lie in the file, and whose ids they are."""

    counter: _Counter
    offset: int
    size: int


class Encoder:
    """`count` some text, choose words from the census, then ask for the text's `ids`."""

    def __init__(
        self, threads: int, tokenize: Tokenizer | None = None, keep_ids: bool = True
    ) -> None:
        self._file = ScratchFile() if keep_ids else None
        self._threads = Threads(usable_cpus(threads))
        self._tokenize = tokenize
        self._counters = [_Counter() for _ in range(self._threads.count)]
        self._blocks: list[_Block] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.__exit__()
        self._counters.clear()
        self._blocks.clear()
        if self._file:
            self._file.__exit__()

    def count(
        self, blocks: Iterable[tuple[int, bytes]], on_bytes: Callable[[int], None] | None = None
    ) -> Census:
        """Counts blocks of text, which come numbered in their order in the whole corpus."""
        file, threads = self._file, self._threads

        def placed() -> Iterator[tuple[int, memoryview]]:
            for counter, ids, size in self._count_each(blocks):
                if file and ids:
                    self._blocks.append(_Block(counter, file.size, len(ids)))
                    yield file.reserve(len(ids)), ids
                if on_bytes:
                    on_bytes(size)

        threads.map(lambda block: file.write_at(*block) if file else None, placed())
        censuses = threads.map(_Counter.census, self._counters)
        while len(censuses) > 1:  # in pairs, since each merge takes as long as a table is large
            pairs = [censuses[first : first + 2] for first in range(0, len(censuses), 2)]
            censuses = threads.map(partial(reduce, Census.absorb), pairs)
        return censuses[0]

    def _count_each(
        self, blocks: Iterable[tuple[int, bytes]]
    ) -> Iterator[tuple[_Counter, memoryview, int]]:
        unclaimed, thread, memory = list(self._counters), local(), usable_memory()

        def count_one(numbered: tuple[int, bytes]) -> tuple[_Counter, memoryview, int]:
            number, block = numbered
            if not hasattr(thread, "counter"):
                thread.counter = unclaimed.pop()
            counter: _Counter = thread.counter
            ids = count_block(counter.words, self._tokenize(block) if self._tokenize else block)
            counter.block_numbers.append(number)
            counter.sizes_after.append(len(counter.words))
            # A table that grows, or is merged, is held twice for a moment.
            if 2 * sum(each.words.nbytes for each in self._counters) > memory:
                raise UserError(
                    f"the corpus has too many distinct words to count in {memory >> 20:,} MB "
                    "of memory; clean it, for example with -tokenize 1, or use fewer -threads"
                )
            return counter, ids, len(block)

        return self._threads.stream(count_one, blocks)

    def ids(self, words: WordTable) -> NDArray[np.uint32]:
        """The text as ids in `words`, mapped from the file. Other words get `len(words)`."""
        file = self._file
        assert file

        def final_ids(counter: _Counter) -> tuple[_Counter, NDArray[np.uint32]]:
            return counter, np.minimum(ids_in(words, counter.words), len(words))

        new_ids = dict(self._threads.map(final_ids, self._counters))

        def rewrite(block: _Block) -> None:
            old = np.frombuffer(file.read_at(block.offset, block.size), np.uint32)
            file.write_at(block.offset, renumber(old, new_ids[block.counter]))

        self._threads.map(rewrite, self._blocks)
        return np.frombuffer(file.mapped(), np.uint32)


class Text(NamedTuple):
    words: WordTable  # every word, however rare or long; word 0 is the line end
    ids: NDArray[np.uint32]


def encode_text(
    blocks: Iterable[bytes], threads: int = MAX_THREADS, tokenize: Tokenizer | None = None
) -> Text:
    with Encoder(threads, tokenize) as encoder:
        words = encoder.count(enumerate(blocks)).words
        return Text(words, encoder.ids(words))
