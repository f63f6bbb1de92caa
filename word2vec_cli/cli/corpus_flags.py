"""The flags that say how a corpus is read, which every command that reads one shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from word2vec_cli.cli.parsing import SWITCH, Flag
from word2vec_cli.core.errors import UserError, warn
from word2vec_cli.files.streams import expand_folders

if TYPE_CHECKING:
    from word2vec_cli.corpus.source import Source
    from word2vec_cli.corpus.tokenize import Tokenizer

RECORDS: list[Flag] = [
    (
        "-field",
        [str],
        "Read this field of JSON lines, CSV, TSV or Parquet; a.b is inside a. Repeatable.",
    ),
    ("-group-by", str, "An event log: records with the same value here make a line of -field ids."),
    ("-order-by", str, "Their order within the line, as numbers, times or text. [the file's]"),
    (
        "-records",
        click.Choice(["auto", "none", "jsonl", "csv", "parquet"]),
        "The format. auto tells it by content; none reads any file as text. [auto]",
    ),
]
RULES: list[Flag] = [
    ("-lower", SWITCH, "0 keeps case. This and the next three turn tokenizing on. [1]"),
    ("-punctuation", click.Choice(["keep", "drop"]), "Whether split-off marks are words. [keep]"),
    (
        "-compounds",
        click.Choice(["split", "keep"]),
        "keep leaves spider-man and 3.14 whole. [split]",
    ),
    ("-unwrap", SWITCH, "Hard-wrapped text: only an empty line ends a line. [0]"),
]
TOKENIZING: list[Flag] = [
    ("-tokenize", SWITCH, "Lower-case the text and split off punctuation first. [0]"),
    *RULES,
]
_RULE_NAMES = [name[1:] for name, _, _ in RULES]


def settle_tokenizing(given: dict[str, Any]) -> None:
    """Any rule turns the tokenizer on."""
    rules = [name for name in _RULE_NAMES if name in given]
    if rules and not given.setdefault("tokenize", True):
        raise UserError(f"-{rules[0]} is a rule of the tokenizer, which -tokenize 0 turns off")
    if given.get("group_by") and given.get("tokenize"):
        warn("an event log's values are ids, so they are not tokenized")


def _taken(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given.pop(name) for name in names if name in given}


def take_tokenizer(given: dict[str, Any]) -> Tokenizer | None:
    """This and the next take their flags out of the `given` ones."""
    if not given.pop("tokenize", False):
        return None
    from word2vec_cli.corpus.tokenize import Tokenizer

    return Tokenizer(**_taken(given, *_RULE_NAMES))


def take_source(paths: Sequence[str], given: dict[str, Any]) -> Source:
    from word2vec_cli.corpus.source import Source

    records = _taken(given, "records", "field", "group_by", "order_by")
    return Source(expand_folders(paths), **records).tokenized(take_tokenizer(given))
