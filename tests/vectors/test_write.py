import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import ROOT, binary_file, parse_binary, refusal, run, saved, train

from word2vec_cli.core._table import WordTable
from word2vec_cli.vectors.formats.text import AS_THE_ORIGINAL
from word2vec_cli.vectors.matrix import vectors_of
from word2vec_cli.vectors.write import write_vectors


def awkward_floats():
    """Every magnitude, by random bits, and the edges of every power of ten."""
    chance = np.random.default_rng(0)
    drawn = chance.integers(2**32, size=60_000, dtype=np.uint32).view("<f4")
    powers = np.float32(10.0 ** np.arange(-45, 39))
    edges = [np.nextafter(powers, np.float32(side)) for side in (0, np.inf)]
    ties = np.arange(1, 200) / 128
    values = np.concatenate(
        [
            [0, -0.0, np.inf, -np.inf],
            powers,
            *edges,
            ties,
            chance.normal(size=20_000),
            drawn[np.isfinite(drawn)],
        ]
    )
    return values[: len(values) // 10 * 10].astype("<f4").reshape(-1, 10)


@pytest.mark.parametrize("style", ["text", "glove", "npy", "projector"])
def test_a_round_trip_loses_no_bit(style):
    matrix = awkward_floats()
    original = binary_file([b"caf\xe9", *(b"%d" % i for i in range(1, len(matrix)))], matrix)
    run("convert", saved("in", original), "out", "--to", style)
    assert run("convert", "out", "-", "--to", "binary").stdout == original
    if style in ("npy", "projector"):
        read_by_numpy = (
            np.load("out") if style == "npy" else np.loadtxt("out", "<f4", delimiter="\t")
        )
        assert np.array_equal(read_by_numpy, matrix)
        assert Path("out.words").read_bytes().startswith(b"caf\xe9\n1\n")


def test_short_numbers_stay_short():
    row = b"a 0.1 -0.418 3.0 1.5e-07 2.5e+10\n"
    assert run("convert", "-", "-", "--to", "glove", stdin=row).stdout == row


def test_trained_text_is_what_printf_writes():
    matrix = awkward_floats()
    words = [b"w%d" % i for i in range(len(matrix))]
    write_vectors(vectors_of(WordTable(words), matrix, ""), "out", AS_THE_ORIGINAL)
    rows = (
        word + b" " + b"".join(b"%f " % x for x in row) + b"\n"
        for word, row in zip(words, matrix, strict=True)
    )
    assert Path("out").read_bytes() == b"%d 10\n" % len(words) + b"".join(rows)


@pytest.mark.parametrize("binary", [0, 1])
def test_gensim_reads_our_files_and_we_read_its(binary):
    ours = parse_binary(train())
    loaded = KeyedVectors.load_word2vec_format(saved("ours", train(binary=binary)), binary=binary)
    assert [word.encode() for word in loaded.index_to_key] == list(ours)
    np.testing.assert_allclose(loaded.vectors, list(ours.values()), atol=6e-7)
    loaded.save_word2vec_format("theirs", binary=binary)
    assert run("convert", "theirs", "-", "--to", "binary").stdout == binary_file(
        ours, loaded.vectors
    )


def test_shrinking_and_compressing():
    source = saved("in", b"a 1.0\nb 2.0\nc 3.0\nd 4.0\n")
    result = run(
        "convert",
        source,
        "out.gz",
        "--to",
        "text",
        "--limit",
        3,
        "--words",
        "-",
        stdin=b"d\nc\na\n",
    )
    assert gzip.decompress(Path("out.gz").read_bytes()) == b"2 1\nc 3.0\na 1.0\n"
    assert "has 1 word with no vector, such as 'd'" in result.errors


def test_a_word_that_a_format_cannot_carry_is_named():
    source = saved("in", b"a 1 2\nb 1 2\nroute 66 3 4\n")
    assert "'route 66'" in refusal("convert", source, "out", "--to", "binary")
    assert not os.path.exists("out")
    assert run("convert", source, "-", "--to", "text", status=2).stdout == b""
    run("convert", source, "out", "--to", "npy")
    assert run("vector", "out", "route 66").stdout == b"route 66\t3.0\t4.0\n"
    assert "also an input" in refusal("convert", "out", "out.words", "--to", "text")
    assert "two files" in refusal("convert", source, "-", "--to", "npy")


def test_a_listed_word_may_look_like_a_word_and_a_count():
    source = saved("in", b"a 1 2\nroute 1 2\nroute 66 3 4\n")
    run("convert", source, "out", "--to", "npy", "--words", saved("list", b"route 66\na 12\n"))
    assert Path("out.words").read_bytes() == b"route 66\na\n"


def test_a_blank_label_is_not_written_for_the_projector():
    source = saved("in", "a 1 2\n\u00a0 3 4\n".encode())
    assert "'\\xa0'" in refusal("convert", source, "out", "--to", "projector")
    assert os.listdir() == ["in"]


@pytest.mark.parametrize("style", ["binary", "text", "glove", "npy", "projector"])
def test_files_that_a_release_wrote_still_open(style):
    rows = [[0.5, -1.25, 3e-7], [1, 2, 4], [-0.1, 0, 12345.678], [0.25, 0.75, -2.5]]
    result = run("convert", ROOT / f"tests/released/vectors.{style}", "-", "--to", "binary")
    assert result.stdout == binary_file([b"cat", b'"', b"caf\xe9", b"7"], rows)
