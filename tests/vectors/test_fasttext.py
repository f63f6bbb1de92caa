import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st
from support import parse_binary, refusal, run, saved, unit

from word2vec_cli.core.errors import UserError
from word2vec_cli.vectors.read import open_vectors

LEE = datapath("lee_fasttext_new.bin")
WHOLE = Path(LEE).read_bytes()


@pytest.mark.parametrize(
    "name",
    ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "crime-and-punishment", "toy-model"],
)
def test_every_version_gives_gensims_vectors(name, isa):
    theirs, ours = (
        load_facebook_vectors(datapath(f"{name}.bin")),
        open_vectors(datapath(f"{name}.bin")),
    )
    assert [word.decode() for word in ours.words] == theirs.index_to_key
    for word in {*theirs.index_to_key, "nightly", "příliš", "раскольников", "😀"} - {"</s>"}:
        assert np.allclose(ours.vector_of(word.encode()), theirs[word], atol=1e-6)


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "crime-and-punishment", "pang_lee_polarity_fasttext"]
)
def test_convert_gives_the_vec_file_that_fasttext_wrote(name):
    ours, theirs = (
        parse_binary(run("convert", datapath(f"{name}.{kind}"), "-", "--to", "binary").stdout)
        for kind in ("bin", "vec")
    )
    assert list(ours) == list(theirs)
    assert np.allclose(list(ours.values()), list(theirs.values()), rtol=1e-3, atol=1e-5)


def test_a_pipe_compression_a_limit_and_a_missing_output_matrix_change_nothing():
    asked = "the", "fire", "firefighterz"
    expected = run("vector", LEE, *asked).stdout
    assert run("vector", "-", *asked, stdin=WHOLE).stdout == expected
    assert run("vector", saved("m.gz", gzip.compress(WHOLE)), *asked).stdout == expected
    assert run("vector", LEE, "--limit", 2, *asked).stdout == expected
    assert run("vector", saved("m", WHOLE[:-60_000]), *asked).stdout == expected


def test_an_unknown_word_works_wherever_a_word_does():
    theirs, word = load_facebook_vectors(LEE), "goverment"
    answer = json.loads(run("distance", LEE, word, "--top", 3, "--format", "json").stdout)
    assert (answer["composed"], answer["unknown"]) == ([word], [])
    assert [each["word"] for each in answer["results"]] == [
        w for w, _ in theirs.most_similar(word, topn=3)
    ]
    answer = json.loads(run("similarity", LEE, word, "the", "--format", "json").stdout)
    assert answer["cosine"] == pytest.approx(unit(theirs[word]) @ unit(theirs["the"]), abs=1e-5)
    listed = saved("words", f"{word}\nthe\n".encode())
    kept = parse_binary(run("convert", LEE, "-", "--to", "binary", "--words", listed).stdout)
    assert np.allclose(list(kept.values()), theirs[[word, "the"]], atol=1e-6)
    assert word.encode() in run("distance", LEE, "fire", "--among", listed).stdout
    assert b"Out of" not in run("analogy", LEE, word, "a", "the", "--format", "classic").stdout
    for command in ("distance", "vector"):
        assert "unknown word" in run(command, LEE, word, "--known-only", status=1).errors


def test_accuracy_counts_the_words_that_it_composed():
    pairs = saved("pairs", b"the a 1\nfire firez 9\nfirez goverment 2\nthe fire 3\n")
    questions = b"firez fire goverment the\nthe fire a firez\n"  # the last answer has no row
    asked = "accuracy", LEE, "--pairs", pairs, "--questions", "-"
    report = json.loads(run(*asked, "--format", "json", stdin=questions).stdout)
    assert (report["composed"], report["seen"], report["pairs"][0]["seen"]) == (2, 1, 4)
    assert "2 words composed" in run(*asked, stdin=questions).errors
    report = json.loads(run(*asked, "--known-only", "--format", "json", stdin=questions).stdout)
    assert (report["seen"], report["pairs"][0]["seen"]) == (0, 2)


def changed(at, value):
    return WHOLE[:at] + value + WHOLE[at + len(value) :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((WHOLE[:end], "cut short") for end in (6, 80, 1000, len(WHOLE) // 2)),
        (changed(4, struct.pack("<i", 13)), "version 13"),
        (changed(8, struct.pack("<i", -1)), "damaged"),
        (changed(40, struct.pack("<i", 999)), "damaged"),
        (changed(48, struct.pack("<i", 10**6)), "limit"),
        (changed(84, bytes(8)), "quantised"),
        (WHOLE[:2000] + WHOLE[2050:], "damaged|cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(data, cause):
    for content in (data, gzip.compress(data)):
        with pytest.raises(UserError, match=cause):
            open_vectors(saved("model", content))


def test_a_model_is_no_corpus():
    assert "-init" in refusal("-train", LEE, "-output", "v")


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_never_crashes(changes):
    data = bytearray(WHOLE)
    for at, value in changes:
        data[at] = value
    try:
        vectors = open_vectors(saved("model", data))
    except UserError:
        return
    assert len(vectors.vector(len(vectors) - 1)) == vectors.size
    vectors.vector_of(b"x" * 100_000)
