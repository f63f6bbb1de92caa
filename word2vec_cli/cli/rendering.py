"""Words and numbers as the output formats show them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from word2vec_cli.cli.console import on_terminal
from word2vec_cli.core.words import printable, to_text
from word2vec_cli.vectors._vectors import Vectors


def _escaped(word: bytes) -> bytes:
    return printable(to_text(word)).encode()


def _in_one_field(word: bytes) -> bytes:
    return word.replace(b"\t", b"\\t").replace(b"\n", b"\\n").replace(b"\r", b"\\r")


def word_shower(style: str) -> Callable[[bytes], bytes]:
    """Pipes get a word's own bytes. People get its control characters spelled out."""
    return _escaped if style == "table" or on_terminal() else _in_one_field


def json_word(word: bytes) -> str:
    return word.decode("utf-8", "backslashreplace")


def composed_among(vectors: Vectors, words: Iterable[bytes]) -> dict[str, list[str]]:
    """The field that an answer from a subword model has in JSON."""
    composed = filter(vectors.is_composed, dict.fromkeys(words))
    return {"composed": list(map(json_word, composed))} if vectors.composes else {}


def json_line(value: object) -> bytes:
    import json

    return json.dumps(value, allow_nan=False).encode() + b"\n"


def table(rows: Sequence[Sequence[str]], left: int = 1) -> bytes:
    """Aligned columns: the first `left` to the left, and the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
    return "".join(line + "\n" for line in lines).encode()


def tsv(rows: Sequence[Sequence[str]]) -> bytes:
    return "".join("\t".join(map(printable, row)) + "\n" for row in rows).encode()


def facts(values: Mapping[str, object], style: str) -> bytes:
    """Named values: one object in JSON, and otherwise a row for each."""
    if style == "json":
        return json_line(values)

    def text(value: object) -> str:
        if isinstance(value, list):
            return " ".join(value)
        return f"{value:f}" if isinstance(value, float) else "" if value is None else str(value)

    rows = [(name, text(value)) for name, value in values.items()]
    return table(rows, left=2) if style == "table" else tsv(rows)
