"""Tells records, and our own outputs, from prose. Their syntax would be trained on as words."""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.content import Content

SAMPLE_ROWS = 50
_SYNTAX = re.compile(rb"[{\[]|[\n\r][^\n]")  # all of these have a bracket, or several lines
_STRING = r'"(?:\\.|[^"\\\n])*"'
_JSON = re.compile(
    rf"(?:\s*(?:#|//|```).*\n){{0,5}}\s*(?=(?:\[\s*)?\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*[,\]])"
)
_NAME = r' ?"?[^\W\d][\w.()/#%-]{0,40}(?: [\w.()/#%-]{1,20}){0,3}"? ?'
# A title may stand above it, and an index column has no name.
_HEADING = re.compile(
    rf'(?:.{{0,200}}\n){{0,3}}?((?:{_NAME}|"")?([,;\t|]){_NAME}(?:\2{_NAME})*)\2*\n'
)
_USUAL_NAMES = re.compile(
    r"(?:\w*[ _])?(?:id|text|label|title|body|content|sentence|review|user|item|date|timestamp)",
    re.I,
)
_TAG = re.compile(r"[A-Z][A-Z$]*(?:[-_|:+][A-Za-z$]+)*|[\W_]+|-[A-Z]+-")
_VECTOR_ROW = re.compile(r"\S+(?:[ \t]-?\d+\.\d+(?:e[-+]?\d+)?){3,}[ \t]?")
_OUR_LIST = re.compile(r"(?:\d+ \d+\n</s> -?\d+\.\d|</s> \d+\n\S+ \d+\n)")


def check_is_prose(content: Content) -> None:
    if not _SYNTAX.search(content.head):  # quick, for a folder of very many files
        return
    text = content.head.decode("utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", 4 * SAMPLE_ROWS)
    lines = lines if content.complete and len(lines) <= 4 * SAMPLE_ROWS else lines[:-1]
    if cure := _ours(text, lines) or _json(text) or _conll(lines) or _table(text, content.complete):
        raise UserError(f"{content.name} {cure}; or add -records none to read it as it is")


def _ours(text: str, lines: Sequence[str]) -> str | None:
    rows = [line for line in lines[1:5] if line]
    if _OUR_LIST.match(text) or (len(rows) > 1 and all(map(_VECTOR_ROW.fullmatch, rows))):
        return "holds vectors, a vocabulary or classes, not text; move it out of the corpus"
    return None


def _listed(names: Sequence[str]) -> str:
    return f" with the fields {', '.join(filter(None, names[:12]))}" if names else ""


def _json(text: str) -> str | None:
    if not (before := _JSON.match(text)):
        return None
    names: list[str] = []
    with suppress(ValueError, RecursionError):
        record = json.JSONDecoder().raw_decode(text[before.end() :].lstrip("[ \t\n"))[0]
        names = list(record) if isinstance(record, dict) else []
    return f"holds JSON lines or JSON{_listed(names)}; choose one with -field NAME"


def _conll(lines: Sequence[str]) -> str | None:
    """A word a line with its tags, and an empty line after each sentence."""
    if "" not in lines[1:-1] and not (lines and lines[0].startswith(("# sent_id", "1\t"))):
        return None
    rows = [
        line.split("\t" if "\t" in line else None)
        for line in lines
        if line.strip() and line[0] != "#"
    ]
    if len(rows) < 4 or len(set(map(len, rows))) > 1 or 3 * lines.count("") > 2 * len(rows):
        return None
    tags = [each for each in [*zip(*rows, strict=True)][1:] if all(map(_TAG.fullmatch, each))]
    if not any(
        len(set(each)) <= max(12, len(rows) / 3) and re.search(r"\w", "".join(each))
        for each in tags
    ):
        return None
    column = 2 if all(row[0][:1].isdigit() for row in rows) else 1
    return (
        "is in CoNLL's format; put each sentence on a line with: "
        f"""awk '!/^#/ {{printf "%s", NF ? ${column} " " : "\\n"}}'"""
    )


def _kind(cell: str) -> str:
    if not re.search(r"[^\W\d]", cell):
        return "number"
    return "text" if cell.count(" ") > 1 else "code" if re.search(r"\d", cell) else "name"


def _table(text: str, complete: bool) -> str | None:
    """Rows of one width, under names that are unlike them. Baskets have no such first line."""
    if not (heading := _HEADING.match(text)):
        return None
    try:
        reader = csv.reader(
            io.StringIO(text[heading.start(1) :]), delimiter=heading[2], skipinitialspace=True
        )
        names, *rows = islice(filter(any, reader), SAMPLE_ROWS)
    except csv.Error:
        return None
    rows = rows if complete else rows[:-1]
    even = [row for row in rows if len(row) == len(names)]
    if (
        not even
        or len(even) < 0.9 * len(rows)
        or any(set(row) & set(names) - {""} for row in even[:5] if heading[2] == "\t")
    ):
        return None
    # In prose, a space follows each comma.
    unlike = (
        len(even) > 2
        and f"{heading[2]} " not in heading[1]
        and any(
            all(_kind(cell) != _kind(name) for cell in column if cell) and any(column)
            for name, *column in zip(names, *even, strict=True)
        )
    )
    if not (
        unlike or sum(bool(_USUAL_NAMES.fullmatch(name.strip())) for name in names) > len(names) / 3
    ):
        return None
    return f"is a CSV or TSV table{_listed(names)}; choose one with -field NAME"
