"""Raw text to tokens that are one space apart."""

from collections.abc import Iterable
from typing import IO, NamedTuple

from word2vec_cli.corpus._tokenize import tokenize_block

BLOCK_BYTES = 1 << 18  # small enough to stay in the cache from reading to writing


class Tokenizer(NamedTuple):
    """Fields are named after their flags."""

    lower: bool = True
    punctuation: str = "keep"
    compounds: str = "split"
    unwrap: bool = False

    def __call__(self, block: bytes) -> bytes:
        drops, joins = self.punctuation == "drop", self.compounds == "keep"
        return tokenize_block(block, self.lower, drops, joins, self.unwrap)


def write_tokens(blocks: Iterable[bytes], output: IO[bytes]) -> None:
    line_open = False
    for tokens in filter(None, blocks):
        # A block that stops inside a line ends in a space, which a line end must not follow.
        if line_open and not tokens.startswith(b"\n"):
            output.write(b" ")
        line_open = tokens.endswith(b" ")
        output.write(tokens.removesuffix(b" "))
