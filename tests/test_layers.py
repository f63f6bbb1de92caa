"""Imports point one way: down the table in docs/architecture.md."""

import re

from support import ROOT

PACKAGE = ROOT / "word2vec_cli"
# From the bottom up. A module belongs to the longest of these that its name starts with.
LAYERS = [
    "core",
    "files",
    "vectors",
    "corpus",
    "query",
    "training.presets",
    "training.settings",
    "training.model",
    "training.data",
    "training.steps",
    "training.trainers",
    "training",
    "cli",
    "cli.commands",
]


def layer_of(module):
    return LAYERS.index(
        max((name for name in LAYERS if f"{module}.".startswith(f"{name}.")), key=len)
    )


def test_no_import_points_upward():
    imports = [
        (".".join(path.relative_to(PACKAGE).with_suffix("").parts), imported)
        for path in PACKAGE.glob("*/**/*.p[yx]*")
        if path.suffix != ".pyc"
        for imported in re.findall(
            r"^\s*(?:from|c?import) word2vec_cli\.([\w.]+)", path.read_text(), re.M
        )
    ]
    assert len(imports) > 300
    assert [pair for pair in imports if layer_of(pair[0]) < layer_of(pair[1])] == []
