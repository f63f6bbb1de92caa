"""The interactive prompt, with history and tab completion."""

import readline
import signal
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import TextIOWrapper

from word2vec_cli.cli.console import Interrupted, note
from word2vec_cli.words import to_bytes


def prompted_lines(prompt: str, complete: Callable[[str], list[str]]) -> Iterator[list[bytes]]:
    matches = lru_cache(maxsize=1)(complete)
    readline.set_completer(lambda prefix, index: [*matches(prefix), None][index])
    readline.set_completer_delims(" \t")
    libedit = "libedit" in (readline.__doc__ or "")
    readline.parse_and_bind("bind ^I rl_complete" if libedit else "tab: complete")
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="surrogateescape")
    note("Tab completes a word, the up arrow recalls a line, and EXIT or Ctrl-D ends.")
    while True:
        try:
            line = input(f"{prompt}> ")
        except EOFError:
            print()
            return
        except Interrupted as interrupted:
            print()
            # As in a shell, Ctrl-C drops a half-typed line. On an empty one it ends the prompt.
            if interrupted.signal != signal.SIGINT or not readline.get_line_buffer().strip():
                raise
            continue
        if line.strip() == "EXIT":
            return
        if line.strip():
            yield [to_bytes(line)]
