"""Checks flags before Click sees them, because it would split a mistyped one into letters."""

import signal
from collections import deque
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import click

from word2vec_cli.cli.console import Interrupted
from word2vec_cli.core.errors import UserError, warn

HELP_FLAGS = ("-h", "-help", "--help")
# What other tools call some of our flags.
ELSEWHERE = {
    "epoch": "-iter",
    "epochs": "-iter",
    "dim": "-size",
    "lr": "-alpha",
    "ws": "-window",
    "neg": "-negative",
    "input": "-train",
    "workers": "-threads",
    "sg": "-cbow 0",
    "json": "--format json",
    "tsv": "--format tsv",
}
LITERAL_WORDS = "word2vec.literal_words"  # in ctx.meta: how many arguments followed `--`


def nearest_hint(name: str, known: Iterable[str], otherwise: str = "see --help") -> str:
    from difflib import get_close_matches

    bare = {each.lstrip("-"): each for each in known}
    if (ours := ELSEWHERE.get(name.lstrip("-"))) and ours.split()[0] in bare.values():
        return f"did you mean {ours}?"
    close = get_close_matches(name.lstrip("-"), bare, n=1, cutoff=0.7)
    return f"did you mean {bare[close[0]]}?" if close else otherwise


def _is_flag(argument: str) -> bool:
    return argument.startswith("-") and argument != "-" and " " not in argument.partition("=")[0]


class Command(click.Command):
    """Every flag takes one dash or two."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            args = self._checked(ctx, deque(args))
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for flag in self.params:
            if isinstance(flag, GroupedFlag) and ctx.params[str(flag.name)] in (None, ()):
                del ctx.params[str(flag.name)]
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # which Click would turn into exit status 1
            raise Interrupted(signal.SIGPIPE) from None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", "Options"), []).append(entry)
        for name, entries in groups.items():
            with formatter.section(name):
                formatter.write_dl(entries)

    def _checked(self, ctx: click.Context, rest: deque[str]) -> list[str]:
        options = {
            option.opts[0].lstrip("-"): option
            for option in self.params
            if isinstance(option, click.Option)
        }
        flags: list[str] = []
        positional = []
        while rest and rest[0] != "--":
            argument = rest.popleft()
            name, equals, value = argument.partition("=")
            if not _is_flag(argument):
                positional.append(argument)
            elif argument in HELP_FLAGS:
                return ["--help"]
            elif option := options.get(name.removeprefix("-").removeprefix("-")):
                rest.extendleft([value] if equals else [])
                flags += self._take(option, rest)
            else:
                known = [option.opts[0] for option in options.values()]
                raise UserError(f"unknown flag {name}; {self._hint(name, known)}")
        ctx.meta[LITERAL_WORDS] = max(len(rest) - 1, 0)
        return [*flags, "--", *positional, *list(rest)[1:]]

    def _take(self, option: click.Option, rest: deque[str]) -> list[str]:
        count = 0 if option.is_flag else option.nargs
        if len(rest) < count:
            raise UserError(f"{option.opts[0]} needs a value; see --help")
        return [option.opts[0], *(rest.popleft() for _ in range(count))]

    def _hint(self, name: str, known: list[str]) -> str:
        if any(parameter.name == "words" for parameter in self.params):
            literal = "--positive or --negative" if "--positive" in known else ""
            cure = f"if it is a word, put it after {literal or '--'}"
            if literal:
                cure += " (or after -- in distance); to subtract, put spaces around the -"
            return nearest_hint(name, known, cure)
        return nearest_hint(name, known)


class OriginalCommand(Command):
    """As in the original tools, the first of a repeated flag wins. `-train` takes many paths."""

    def _checked(self, ctx: click.Context, rest: deque[str]) -> list[str]:
        self._seen: set[click.Option] = set()
        return super()._checked(ctx, rest if rest else deque(["--help"]))

    def _take(self, option: click.Option, rest: deque[str]) -> list[str]:
        taken = super()._take(option, rest)
        if taken[1] in (other.opts[0] for other in self.params):
            raise UserError(f"{taken[0]} needs a value, but {taken[1]} follows it")
        while option.name == "train" and rest and not _is_flag(rest[0]):
            taken += [option.opts[0], rest.popleft()]
        if option in self._seen and not option.multiple:
            warn(f"{taken[0]} is given twice; the first wins, and {taken[1]} is ignored")
            return []
        self._seen.add(option)
        return taken


class Switch(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "0|1"

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> bool:
        """As in the original, any whole number but 0 is on."""
        try:
            return bool(value if isinstance(value, bool) else int(str(value)))
        except ValueError:
            self.fail(f"{value!r} is not 0 or 1", param, ctx)


SWITCH = Switch()
FILE = click.Path(readable=False, allow_dash=True)
Flag = tuple[str, Any, str]  # its name, its type (in a list if it may be repeated) and its help


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


class GroupedFlag(click.Option):
    """A flag in the original's style, which a command is handed only if it was given, because
    defaults can depend on other flags."""

    def __init__(self, *names: Any, group: str, **details: Any) -> None:
        super().__init__(*names, **details)
        self.group = group


def with_flags(groups: dict[str, list[Flag]]) -> Callable[[Any], Any]:
    return stacked(
        *(
            click.option(
                name,
                cls=GroupedFlag,
                group=group,
                type=kind[0] if isinstance(kind, list) else kind,
                multiple=isinstance(kind, list),
                required=name == "-train",
                help=text,
            )
            for group, flags in groups.items()
            for name, kind, text in flags
        )
    )


TRAIN: Flag = (
    "-train",
    [FILE],
    "The text: files or folders, plain or compressed; - is standard input.",
)
