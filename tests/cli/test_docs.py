"""The manual's examples run as they are written."""

import lzma
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from command_reference import reference
from support import BIN, DEMO, QUESTIONS, ROOT, run, saved, topic_text

EXAMPLES = [
    pytest.param(script, expected, id=f"{page}-{number}")
    for page in ("recipes", "how-it-works")
    for number, (script, expected) in enumerate(
        re.findall(
            r"```bash\n(.*?)```\n(?:\n```text\n(.*?)```)?",
            (ROOT / f"docs/{page}.md").read_text(),
            re.DOTALL,
        )
    )
]


@pytest.mark.parametrize(("script", "expected"), EXAMPLES)
def test_example(demo_vectors, script, expected):
    for library in re.findall(r"import (torch|spacy)", script):
        pytest.importorskip(library)
    baskets = enumerate(topic_text(100, 10, 40_000, line=5).decode().splitlines())
    sales = [f"c{n},{item},{day}\n" for n, line in baskets for day, item in enumerate(line.split())]
    saved("sales.csv", "".join(["customer,item,date\n", *sales]).encode())
    shutil.copy(DEMO, "corpus.txt")
    shutil.copy(demo_vectors, "vectors.bin")
    saved("wiki-raw.txt.xz", lzma.compress(DEMO.read_bytes().title().replace(b"\n", b".\n")))
    saved("new.txt", DEMO.read_bytes().replace(b"cat", b"kitten"))
    saved("baskets.txt", topic_text(100, 10, 40_000, line=5).replace(b"t0w0", b"milk"))
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    result = run("-euo", "pipefail", "-c", script, program="bash", env=path)
    assert expected and result.stdout.decode() == expected


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "run: make docs"


def test_the_demo_data_is_what_its_script_writes():
    run(ROOT / "data/make_demo.py", ".", program=sys.executable)
    assert all(Path(each.name).read_bytes() == each.read_bytes() for each in (DEMO, QUESTIONS))


def test_make_text8_on_a_local_file():
    archive = shutil.make_archive(
        "text8", "zip", base_dir=saved("text8", DEMO.read_bytes().replace(b"\n", b" "))
    )
    sources = f"TEXT8_URL={Path(archive).resolve().as_uri()}", f"QUESTIONS_URL={QUESTIONS.as_uri()}"
    result = run(
        "-C",
        ROOT,
        "-o",
        "build",
        "text8",
        f"BIN={BIN}",
        f"OUT={Path('out').resolve()}",
        *sources,
        program="make",
    )
    assert b"184 of 184 questions" in result.stdout
    assert Path("out/text8.bin").read_bytes().startswith(b"211 200\n")
