import bz2
import gzip
import lzma
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import DEMO, binary_file, parse_binary, refusal, run, saved, text_file

from word2vec_cli.core.errors import InputWarning, UserError
from word2vec_cli.vectors.read import open_vectors

WORDS = [b"the", b"#", b'"', b"123", b"nan", b"x" * 300, b"caf\xe9", b"cut\xe4\xb8", b"\x0c"]
WORDS += [each.encode() for each in ("\u00a0", "a\u2009b", "\u3000", "\u0085", "a\u2028")]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype("<f4")
MATRIX[:4] = np.frombuffer(b"\n \n ", "<f4")  # floats that look like separators
BINARY, TEXT = binary_file(WORDS, MATRIX), text_file(WORDS, MATRIX)
GLOVE = text_file(WORDS, MATRIX, header=False)


def contents(data, limit=None):
    vectors = open_vectors(saved("vectors.txt", data), limit)
    rows = range(len(vectors))
    return [vectors.word(row) for row in rows], [list(vectors.vector(row)) for row in rows]


SAME_VECTORS = {
    "binary": BINARY,
    "binary without newlines": binary_file(WORDS, MATRIX, ending=b""),
    "text": TEXT,
    "glove": GLOVE,
    "trailing spaces": TEXT.replace(b"\n", b" \n"),
    "tabs": GLOVE.replace(b" ", b"\t"),
    "runs of spaces": TEXT.replace(b" ", b"   "),
    "crlf": TEXT.replace(b"\n", b"\r\n"),
    "cr": TEXT.replace(b"\n", b"\r"),
    "blank lines": b"\n" + TEXT.replace(b"\n", b"\n \n"),
    "bom": b"\xef\xbb\xbf" + TEXT,
    "no final newline": GLOVE[:-1],
    "gzip": gzip.compress(BINARY),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(GLOVE),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAME_VECTORS)
def test_every_form_gives_the_same_vectors(form):
    assert contents(SAME_VECTORS[form]) == (WORDS, MATRIX.tolist())
    assert contents(SAME_VECTORS[form], limit=3) == (WORDS[:3], MATRIX[:3].tolist())
    assert run("convert", "-", "-", "--to", "binary", stdin=SAME_VECTORS[form]).stdout == BINARY


def test_a_zip_from_a_file_or_a_pipe():
    archive = Path(
        shutil.make_archive("packed", "zip", base_dir=saved("inner", BINARY))
    ).read_bytes()
    assert contents(archive)[0] == WORDS
    assert run("convert", "-", "-", "--to", "binary", stdin=archive).stdout == BINARY


@pytest.mark.parametrize(("rows", "size"), [(1, 1), (3, 2), (9000, 70), (3, 40_000)])
def test_any_shape_across_blocks(rows, size):
    words = [b"w%d" % i for i in range(rows)]
    matrix = np.random.default_rng(size).normal(size=(rows, size)).astype("<f4")
    binary = binary_file(words, matrix)
    for data in (
        binary,
        gzip.compress(binary, 1),
        text_file(words, matrix),
        text_file(words, matrix, False),
    ):
        assert contents(data) == (words, matrix.tolist())


def test_small_binary_files_are_never_taken_for_text():
    chance = np.random.default_rng(0)
    for _ in range(300):
        matrix = chance.normal(size=chance.integers(2, 5, 2)).astype("<f4")
        assert contents(binary_file(WORDS[: len(matrix)], matrix))[1] == matrix.tolist()


def test_numbers_as_people_write_them():
    assert contents(b"a 1e-05 +.5 3 -2. 1E+2\n")[1] == [
        np.float32([1e-5, 0.5, 3, -2, 100]).tolist()
    ]


def test_node_ids_are_words():
    assert contents(b"7 0.5 1.5\n8 2.5 3.5\n") == ([b"7", b"8"], [[0.5, 1.5], [2.5, 3.5]])


def test_words_with_spaces_take_all_but_the_last_fields():
    with pytest.warns(InputWarning, match="2 rows with more") as caught:
        words, rows = contents(b"route 66 0.5 0.6\na 1 2\n. . . 0.1 0.2\nb 3 4\n")
    assert words == [b"route 66", b"a", b". . .", b"b"] and len(caught) == 1
    assert rows[0] == np.float32([0.5, 0.6]).tolist()


def test_the_first_of_a_repeated_word_wins():
    path = saved("v", b"a 1 0\nb 0 1\na 0 2\nc 1 0.1\n")
    result = run("distance", path, "b", "--top", 1)
    assert result.stdout == b"b\ta\t1.000000\n" and result.errors.count("warning") == 1
    assert run("vector", path, "a").stdout == b"a\t1.0\t0.0\n"
    assert run("distance", path, "a").stdout.split()[1::3] == [b"c", b"b"]


@pytest.mark.parametrize("claimed", [13, 15])
def test_a_text_header_that_miscounts(claimed):
    with pytest.warns(InputWarning, match=f"has 14 rows, but its header says {claimed}"):
        assert contents(b"%d 5\n" % claimed + GLOVE)[0] == WORDS


LONG = binary_file(
    [b"w%d" % i for i in range(9000)], np.random.default_rng(0).normal(size=(9000, 90))
)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (BINARY[:-9], "expected 14 rows and found 13"),
        (gzip.compress(LONG, 1)[:-500_000], r"expected 9,000 rows and found \d"),
        (gzip.compress(BINARY)[:-20], "cut short"),
        (TEXT[:-30], "line 15: expected a word and 5 numbers"),
        (b"1000000000000 300\n" + BINARY, "header claims"),
        (b"3 -5\n", "header claims"),
        (b"3 2\na 1 2 3\nb 1 2 3\nc 1 2 3\n", "rows hold 3"),
        (b"2 2\na 0,5 1,5\nb 2,5 3,5\n", "line 2: '0,5' has a decimal comma"),
        (b"a 0,5 1,5\nb 2,5 3,5\n", "line 1: '0,5' has a decimal comma"),
        (b"a 1 2\r\nb 1 2\r\nc 1 two\r\n", "line 3: 'two' is not a number"),
        (b"0.5\t1.5\n2.5\t3.5\n", "no words"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model that is cut short"),
        (pickle.dumps({"a": 1}), "pickle"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"),
        (DEMO.read_bytes(), "if it is a corpus"),
        (b"", "empty"),
        (b"0 5\n", "no vectors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_is_named(data, expected):
    with pytest.raises(UserError, match=expected):
        contents(data)


def test_an_npy_file_of_objects_is_never_unpickled():
    np.save("v.npy", np.array([[{}]]), allow_pickle=True)
    assert "not a usable .npy" in refusal("info", "v.npy")


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
def test_the_locale_changes_nothing(locale):
    path, env = saved("v", TEXT), {"LC_ALL": locale}
    assert list(parse_binary(run("convert", path, "-", "--to", "binary", env=env).stdout)) == WORDS
    for style in ("table", "tsv", "json"):
        command = "distance", path, "\u3000".encode(), b"caf\xe9", "--format", style
        assert run(*command, env=env).stdout == run(*command).stdout != b""
