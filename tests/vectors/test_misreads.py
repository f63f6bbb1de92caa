"""Files from other programs give the clean file's vectors, or an error that names the cause."""

import csv
import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import WORD2VEC, binary_file, run, saved

from word2vec_cli.core.errors import InputWarning, UserError
from word2vec_cli.vectors.read import open_vectors

pytestmark = pytest.mark.filterwarnings("error::word2vec_cli.core.errors.InputWarning")


def model(rows, size, replaced=()):
    words = [dict(replaced).get(row, f"w{row}").encode() for row in range(rows)]
    return words, np.random.default_rng(size).normal(size=(rows, size)).round(3).astype("<f4")


def contents(data, limit=None):
    vectors = open_vectors(saved("v", data), limit)
    rows = range(len(vectors))
    return [vectors.word(row) for row in rows], [list(vectors.vector(row)) for row in rows]


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("size", [4, 50, 300])
@pytest.mark.parametrize("phrase", ["barn owl", "a b", "New York City", "route 66", "são joão"])
def test_binary_words_with_spaces_stay_whole(ending, size, phrase):
    words, matrix = model(
        1200, size, {0: f"{phrase}s", 900: phrase, 901: f"x {phrase}", 1199: f"{phrase}2"}
    )
    for pack in (bytes, gzip.compress):
        assert contents(pack(binary_file(words, matrix, ending))) == (words, matrix.tolist())


@pytest.mark.parametrize("ending", [b"", b"\n"])
@pytest.mark.parametrize(("rows", "size"), [(6, 4), (900, 100)])
@pytest.mark.parametrize(
    ("kind", "named"), [(">f4", "byte order"), ("<f8", "64 bits"), ("<f2", "16 bits")]
)
def test_other_kinds_of_number_are_named(ending, rows, size, kind, named):
    words, matrix = model(rows, size)
    lines = (
        w + b" " + row.tobytes() + ending for w, row in zip(words, matrix.astype(kind), strict=True)
    )
    data = b"%d %d\n" % matrix.shape + b"".join(lines)
    for limit in (None, 1):
        with pytest.raises(UserError, match=named):
            contents(data, limit)


def test_a_binary_file_that_gained_or_lost_bytes_is_refused():
    whole = binary_file(*model(900, 100))
    at = whole.index(b"w700 ") + 50
    for data in (
        whole.replace(b"\n", b"\r\n"),
        whole[:at] + whole[at + 1 :],
        whole[:at] + b"x" + whole[at:],
    ):
        with pytest.raises(UserError, match="damaged"):
            contents(data)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize(
    "heading",
    [None, ["", 0, 1, 2], ["word", 0, 1, 2], ["V1", "V2", "V3"], ["token", "x", "y", "z"]],
    ids=str,
)
def test_tables_as_pandas_and_r_write_them(delimiter, quoting, heading):
    words, matrix = model(60, 3, {2: '"', 3: ",", 4: "007", 50: "barn owl", 51: 'a"b;c'})
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    if heading and heading[0] == "" and delimiter == " ":
        text.write(" 0 1 2\n")
    elif heading:
        writer.writerow(heading)
    writer.writerows([w.decode(), *map(float, row)] for w, row in zip(words, matrix, strict=True))
    assert contents(text.getvalue().encode()) == (words, matrix.tolist())


@pytest.mark.parametrize(
    "data",
    [
        b",word,0,1\n0,a,0.5,1.5\n1,b,2.5,3.5\n",
        b"x,y,word\n0.5,1.5,a\n2.5,3.5,b\n",
        b"Vectors;;\n;;\nword;x;y\na;0,5;1,5\nb;2,5;3,5\n;;\n",
        b"word, 0.0, 1.0,\n a , 0.5, 1.5,\n b , 2.5, 3.5,\n",
        b" 0 1\na 0.5 1.5\nb 2.5 3.5\n",
    ],
)
def test_tables_with_other_layouts(data):
    assert contents(data) == ([b"a", b"b"], [[0.5, 1.5], [2.5, 3.5]])


@pytest.mark.parametrize(
    "words", [[b'"', b",", b'"a"'], [b"7", b"8", b"9"], [b"1.0", b"2.0", b"17850.0"]]
)
def test_words_that_look_like_syntax_or_numbers_stay_words(words):
    assert contents(b"".join(word + b" 0 1.5\n" for word in words))[0] == words


def test_a_first_row_of_small_whole_numbers_is_no_heading():
    assert contents(b"a 0 1\nb 0.6 0.8\n")[0] == [b"a", b"b"]


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"1.5e-01 2.5e-01\n-3.5e-01 4.5e-01\n", "no words"),
        (b"0.5,1.5\n2.5,3.5\n", "no words"),
        (b"cat 60\ndog 50\n", "vocabulary"),
        (b"word,count\ncat,60\ndog,50\n", "vocabulary"),
        (b"new\tyork\t812.50\nlos\tangeles\t700.25\n", "another list"),
        (b"word,x,y\na,0.5,1.5\nb,2.5\nc,1.5,2\n", "line 3"),
    ],
)
def test_what_holds_no_vectors_is_named(data, named):
    with pytest.raises(UserError, match=named):
        contents(data)


@pytest.mark.parametrize("spelling", [b"-nan(ind)", b"1.#QNAN0", b"-1.#IND", b"NA", b"nan(snan)"])
def test_other_spellings_of_nan(spelling):
    assert np.isnan(contents(b"2 2\na 1 2\nb " + spelling + b" 3\n")[1][1][0])


@pytest.mark.parametrize("data", [b"3 2\na 1 2\n 3 4\nb 5 6\n", b"a,1,2\n,3,4\nb,5,6\n"])
def test_a_row_with_an_empty_word_is_left_out(data):
    with pytest.warns(InputWarning, match="word is empty") as caught:
        assert contents(data) == ([b"a", b"b"], [[1, 2], [5, 6]])
    assert len(caught) == 1


@pytest.mark.parametrize(
    "listed",
    [b"a 60\nb 50\n", b"a\t60\nb\t50\n", b"word\tkind\na\tx\nb\ty\n", b"a\tDET\nb\tNOUN\n"],
)
def test_a_word_list_may_have_more_columns(listed):
    np.save("v.npy", np.eye(2))
    saved("v.npy.words", listed)
    assert list(open_vectors("v.npy").words) == [b"a", b"b"]
    assert list(open_vectors("v.npy", 1).words) == [b"a"]


@pytest.mark.parametrize("style", ["binary", "npy"])
@pytest.mark.parametrize("change", ["emptied", "rewritten", "replaced"])
def test_a_file_that_changes_under_a_query(style, change):
    words, matrix = model(3000, 8)
    for name, rows in (("v", matrix), ("other", matrix[::-1])):
        run("convert", "-", name, "--to", style, stdin=binary_file(words, rows))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([WORD2VEC, "distance", "v", "--top", "1"], bufsize=0, **pipes) as query:
        query.stdin.write(b"w1\n")
        answer = query.stdout.readline()
        if change == "replaced":
            os.replace("other", "v")
        else:
            saved("v", Path("other").read_bytes() * (change == "rewritten"))
        said, errors = query.communicate(b"w1\n")
    if change == "replaced":
        assert (said, query.returncode) == (answer, 0)
    else:
        assert (said, query.returncode) == (b"", 2) and b"v changed" in errors


def test_a_binary_file_without_line_ends_that_lost_a_byte_is_refused():
    whole = binary_file(*model(900, 100), ending=b"")
    at = whole.index(b"w700 ") + 50
    with pytest.raises(UserError, match="damaged"):
        contents(whole[:at] + whole[at + 1 :])


@pytest.mark.parametrize("cut", [True, False])
def test_a_file_that_changes_in_the_middle_of_a_query(cut):
    saved("v", binary_file(*model(3000, 8)))
    change = "os.truncate('v', 0)" if cut else "os.utime('v', (1, 1))"
    code = "import os; from word2vec_cli.query.search import Searcher as S; search = S._scan; "
    code += f"S._scan = lambda *a: {change} or search(*a); import word2vec_cli.__main__"
    result = run("-c", code, "distance", "v", "w1", program=sys.executable, status=2)
    assert not result.stdout and "v changed" in result.errors


@pytest.mark.parametrize("heading", [b",item_id,d0,d1", b",id,0,1"])
def test_ids_after_an_index_are_the_words(heading):
    found = contents(heading + b"\n0,1001,0.5,1.5\n1,2417,2.5,3.5\n")
    assert found == ([b"1001", b"2417"], [[0.5, 1.5], [2.5, 3.5]])


def test_a_row_of_tiny_values_is_not_damage():
    words, matrix = model(900, 100)
    matrix[700] *= 1e-25
    assert contents(binary_file(words, matrix, b"")) == (words, matrix.tolist())
