"""The interactive prompt, with history and tab completion where Python has `readline`."""

import signal
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import TextIOWrapper

from word2vec_cli.cli.console import Interrupted, note
from word2vec_cli.core.words import to_bytes


def _start_editing(complete: Callable[[str], list[str]]) -> Callable[[], str] | None:
    """Returns what gives the half-typed line, if anything can."""
    try:
        import readline
    except ImportError:
        note("EXIT or Ctrl-D ends.")
        return None
    matches = lru_cache(maxsize=1)(complete)
    readline.set_completer(lambda prefix, index: [*matches(prefix), None][index])
    readline.set_completer_delims(" \t")
    libedit = readline.backend == "editline"
    readline.parse_and_bind("bind ^I rl_complete" if libedit else "tab: complete")
    note("Tab completes a word, the up arrow recalls a line, and EXIT or Ctrl-D ends.")
    return None if libedit else readline.get_line_buffer  # libedit's may be an earlier line


def prompted_lines(prompt: str, complete: Callable[[str], list[str]]) -> Iterator[list[bytes]]:
    half_typed, just_cleared = _start_editing(complete), False
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="surrogateescape")
    while True:
        try:
            line, just_cleared = input(f"{prompt}> "), False
        except EOFError:
            print()
            return
        except Interrupted as interrupted:
            # As in a shell, Ctrl-C drops a half-typed line. On an empty one it ends the prompt.
            is_empty = not half_typed().strip() if half_typed else just_cleared
            if interrupted.signal != signal.SIGHUP:
                print()
            if interrupted.signal != signal.SIGINT or is_empty:
                raise
            just_cleared = True
            continue
        if line.strip() == "EXIT":
            return
        if line.strip():
            yield [to_bytes(line)]
