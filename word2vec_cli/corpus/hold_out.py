"""Keeps the end of each line from training, to ask about it afterwards."""

from collections.abc import Iterable, Iterator

from word2vec_cli.corpus.source import whole_lines
from word2vec_cli.files.lines import fields


class HoldOut:
    def __init__(self, words: int) -> None:
        self._words = words
        # Blocks of lines: each is the last word that was kept, then those that were not.
        self.asked: list[bytes] = []

    def without_ends(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in whole_lines(blocks):
            kept, asked = [], []
            for line in block.splitlines():
                if len(words := fields(line)) >= self._words + 2:
                    asked.append(b" ".join(words[-self._words - 1 :]))
                    line = b" ".join(words[: -self._words])
                kept.append(line)
            self.asked.append(b"\n".join([*asked, b""]))
            yield b"\n".join([*kept, b""])
