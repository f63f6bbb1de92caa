"""The entry points: they choose a command, and turn its outcome into an exit status."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

import click

from word2vec_cli import __version__
from word2vec_cli.cli.console import BAD_INPUT, Interrupted, on_failure, say
from word2vec_cli.cli.parsing import HELP_FLAGS, nearest_hint
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import STOP_SIGNALS, on_stop_signal

# Each command's module, which is imported only when it is used: start-up is most of a query.
COMMANDS = {
    "train": "train",
    "distance": "neighbours",
    "analogy": "neighbours",
    "similarity": "lookups",
    "vector": "lookups",
    "info": "lookups",
    "accuracy": "accuracy",
    "embed": "embed",
    "align": "align",
    "compare": "align",
    "classes": "listings",
    "words": "listings",
    "convert": "convert",
    "plot": "plot",
    "tokenize": "text",
    "phrase": "text",
}


def load_command(name: str) -> click.Command:
    command: click.Command = getattr(
        import_module(f"word2vec_cli.cli.commands.{COMMANDS[name]}"), name
    )
    return command


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return load_command(cmd_name)
        if ctx.resilient_parsing:
            return None
        raise UserError(f"unknown command '{cmd_name}'; {nearest_hint(cmd_name, COMMANDS)}")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (not args or args[0] in HELP_FLAGS):
            args = ["--help"]
        elif args and args[0] in ("-version", "--version"):
            args = ["--version"]
        elif args and args[0].startswith("-"):
            args = ["train", *args]
        return super().parse_args(ctx, args)


def _show_version(ctx: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        from word2vec_cli.core._kernels import active_isa

        click.echo(f"word2vec {__version__} ({active_isa()} kernels)")
        ctx.exit()


@click.group(cls=Commands)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the kernels in use.",
)
def cli() -> None:
    """Train word vectors, and query them. A flag first means train.

    \b
      word2vec -train corpus.txt -output vectors.bin -binary 1
      word2vec distance vectors.bin france
      word2vec analogy vectors.bin king - man + woman
    """


_signals_heard: list[int] = []


def _interrupt(number: int, _frame: object) -> NoReturn:
    _signals_heard.append(number)
    for action in on_stop_signal:
        action()
    raise Interrupted(number)


def _hearing_signals(work: Callable[[], int | None]) -> int:
    """A library may turn the interruption into an error of its own, as DuckDB does."""
    try:
        return work() or 0
    except Exception:
        if _signals_heard:
            raise Interrupted(_signals_heard[0]) from None
        raise


def _outcome(work: Callable[[], int | None]) -> int:
    try:
        status = _hearing_signals(work)
        sys.stdout.flush()
        return status
    except Interrupted as interrupted:
        status = 128 + interrupted.signal
    except BrokenPipeError:
        status = 128 + signal.SIGPIPE
    except (UserError, click.ClickException, MemoryError, OSError) as error:
        say(f"error: {_explain(error)}")
        status = BAD_INPUT
    except Exception:
        sys.excepthook(*sys.exc_info())  # a fault of ours, which must still end every MPI rank
        status = BAD_INPUT
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second one would cut the ending short
    for action in on_failure:
        action(status)
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return f"{' '.join(error.format_message().split()).rstrip('.')}; see --help"
    if isinstance(error, MemoryError):
        return "out of memory; raise the limit, or use a smaller input, -size or -threads"
    if isinstance(error, OSError):
        return f"{error.filename or 'input or output failed'}: {error.strerror or error}"
    return str(error)


def _run(command: Callable[[], click.Command], name: str, *first: str) -> NoReturn:
    # We start our own threads. OpenBLAS's would spin beside them, and vary the results.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(100_000)  # results are many small objects, and none of them is in a cycle
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # closed by the shell: no other file may take its number
            setattr(sys, stream, open(os.devnull, "r+"))  # noqa: SIM115
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    arguments = [*first, *sys.argv[1:]]
    status = _outcome(lambda: command().main(arguments, name, standalone_mode=False))
    if status == 128 + signal.SIGPIPE:  # as other tools in a pipeline end
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
    os._exit(status)  # threads may still be busy, and freeing a large model takes a while


def word2vec() -> NoReturn:
    _run(lambda: cli, "word2vec")


def distance() -> NoReturn:
    _run(lambda: load_command("distance"), "distance", "--format=classic")


def word_analogy() -> NoReturn:
    _run(lambda: load_command("analogy"), "word-analogy", "--format=classic")


def compute_accuracy() -> NoReturn:
    _run(lambda: load_command("accuracy"), "compute-accuracy", "--format=classic")


def word2phrase() -> NoReturn:
    _run(lambda: load_command("phrase"), "word2phrase")
