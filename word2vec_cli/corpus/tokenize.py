"""Raw text to one-space-apart, lower-case tokens."""

from typing import IO

from word2vec_cli.core.machine import Threads, io_threads
from word2vec_cli.corpus._tokenize import tokenize_block
from word2vec_cli.corpus.source import Source

BLOCK_BYTES = 1 << 18  # small enough to stay in the cache from reading to writing


def write_tokens(source: Source, output: IO[bytes]) -> None:
    line_open = False
    with Threads(io_threads()) as threads:
        for tokens in filter(None, threads.stream(tokenize_block, source.blocks(BLOCK_BYTES))):
            # A block that stops inside a line ends in a space, which a line end must not follow.
            if line_open and not tokens.startswith(b"\n"):
                output.write(b" ")
            line_open = tokens.endswith(b" ")
            output.write(tokens.removesuffix(b" "))
