import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEMO, WORD2VEC, flags, parse_binary, refusal, run, saved, train
from xopen import xopen

from word2vec_cli.corpus.encode import Encoder
from word2vec_cli.corpus.source import text_blocks
from word2vec_cli.corpus.vocabulary import Selection
from word2vec_cli.files.content import Content

TEXT = DEMO.read_bytes()
clean = cache(train)


def zipped(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"part{number}", member)
    return buffer.getvalue()


def zstd(data):
    with xopen("packed.zst", "wb", threads=0) as file:
        file.write(data)
    return Path("packed.zst").read_bytes()


def tarred():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.add(DEMO, "demo.txt")
    return buffer.getvalue()


SAVED_AS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "utf-16": lambda text: text.decode().encode("utf-16"),
    "utf-16-be": lambda text: b"\xfe\xff" + text.decode().encode("utf-16-be"),
    "no final newline": lambda text: text[:-1],
    "blanks": lambda text: text.replace(b" ", b" \t ").replace(b"\n", b" \n "),
    "literal line ends": lambda text: text.replace(b"\n", b" </s> ", 100),
    "gzip": gzip.compress,
    "two gzip members": lambda text: gzip.compress(text[:999]) + gzip.compress(text[999:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd,
    "zip": zipped,
    "tar": lambda _: tarred(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_text_is_saved_it_gives_the_same_vectors(way):
    data = SAVED_AS[way](TEXT)
    if way == "blanks":
        data = data.rstrip(b" ")
    assert train(saved("misleading.gz", data)) == clean()
    assert train("-", stdin=data) == clean()


def test_folders_several_paths_and_fifos_give_the_same_vectors():
    lines = TEXT.splitlines(keepends=True)
    os.makedirs("parts/b")
    saved("parts/a", b"".join(lines[:100])[:-1])
    saved("parts/b/c", gzip.compress(b"".join(lines[100:300])))
    saved("parts/c", b"")
    saved("parts/d", b"".join(lines[300:]))
    saved("parts/.DS_Store", bytes(100))
    assert train("parts") == clean()
    rest = " ".join(flags(output="-", binary=1, threads=1, size=16, iter=2))
    script = f"{WORD2VEC} -train parts/a <(zcat < parts/b/c) {rest} -train parts/d"
    assert run("-c", script, program="bash").stdout == clean()


PIECES = [
    b" ",
    b"\t",
    b"\n",
    b"\r",
    b"\r\n",
    b"a",
    b"b",
    b"\0",
    b"\x0c",
    b"\xff",
    b"</s>",
    b"x" * 11,
    b"y" * 70,
]


@given(st.lists(st.sampled_from(PIECES), max_size=300).map(b"".join), st.integers(1, 200))
def test_counts_order_and_ids_match_plain_python_whatever_the_blocks(text, block_size):
    ended = re.sub(rb"\r\n?", b"\n", text + b"\n" * (text[-1:] not in b"\r\n"))
    tokens = [token for token in re.split(rb"[ \t]", ended.replace(b"\n", b" </s> ")) if token]
    counts = Counter(tokens)
    order = [
        b"</s>",
        *(word for word, _ in counts.most_common() if word != b"</s>" and len(word) <= 1000),
    ]
    blocks = text_blocks(Content("text", b"", io.BytesIO(text), False), block_size)
    with Encoder(2) as encoder:
        vocabulary = Selection().choose(encoder.count(enumerate(blocks)))
        ids = encoder.ids(vocabulary.words)
    assert list(vocabulary.words) == order
    assert vocabulary.counts.tolist() == [counts[word] for word in order]
    assert [order[i] for i in ids] == tokens


def test_odd_bytes_and_long_words_are_kept_and_overlong_ones_counted():
    odd = [b"caf\xe9", b"cut\xe4\xb8", "a\u00a0b".encode(), "中".encode() * 333]
    corpus = saved("c.txt", (b" ".join([*odd, b"z" * 1001, b"y" * 3_000_000]) + b"\n") * 5)
    result = run("-train", corpus, "-output", "-", "-binary", 1, "-sample", 0)
    assert list(parse_binary(result.stdout)) == [b"</s>", *odd]
    assert (
        result.errors.count("skipped") == 1
        and "skipped 10 words longer than 1,000" in result.errors
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a b c\n", "3 words, 3 distinct; 0 reach -min-count 5"),
        (b"a " * 99, "at least two distinct"),
        (b"a\nb\n" * 9, "none of the 18 lines has two words"),
        (b"%PDF-1.7\n" + TEXT, "not text: it is a PDF"),
        (b"\x89PNG\r\n\x1a\n" + TEXT, "not text: it is an image"),
        (TEXT.decode().encode("utf-16-le"), "save it as UTF-8"),
        (TEXT.decode().encode("utf-16")[:-1], "damaged"),
        (gzip.compress(TEXT)[:9000], "cut short"),
        (lzma.compress(TEXT)[:9000], "cut short"),
        (b"\x1f\x8b" + TEXT, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_trained_is_named(data, expected):
    assert expected in refusal("-train", saved("c", data), "-output", "v")
    assert not os.path.exists("v")


def test_a_vector_file_is_not_a_corpus(demo_vectors):
    assert "not text" in refusal("-train", demo_vectors, "-output", "v")


@pytest.mark.parametrize(
    "listed", [b"c\nzz\na\n", b"</s> 9\r\nc 1\r\nzz 70\r\na 3", b"\xef\xbb\xbfc\n\nzz\na\nc\n"]
)
def test_read_vocab_chooses_words_and_order_but_not_counts(listed):
    text = b"a b a c b b\n" * 2
    given = flags(read_vocab=saved("list", listed), save_vocab="-", output="v", sample=0, hs=1)
    assert run("-train", "-", *given, stdin=text).stdout == b"</s> 2\nc 2\nzz 0\na 4\n"
    assert [line.split()[0] for line in Path("v").read_bytes().splitlines()[1:]] == [
        b"</s>",
        b"c",
        b"zz",
        b"a",
    ]


def test_max_vocab_keeps_exactly_the_most_frequent():
    given = flags(max_vocab=2, save_vocab="-")
    assert run("-train", "-", *given, stdin=b"d c b b c a a a\n").stdout == b"</s> 1\na 3\nc 2\n"


def test_words_are_in_order_of_count_however_large():
    counts = {b"a": 32_767, b"b": 2, b"c": 70_000, b"d": 32_766, b"e": 32_768, b"f": 70_000}
    text = b"".join((word + b" ") * count for word, count in counts.items())
    listed = run("-train", "-", *flags(min_count=1, save_vocab="-"), stdin=text).stdout
    assert listed.split()[2::2] == sorted(counts, key=counts.get, reverse=True)


def test_ties_keep_their_order_however_threads_take_their_blocks():
    blocks = [b"w%d w%d " % (number + 1, number) for number in range(0, 30_000, 2)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with Encoder(2) as encoder:
            census = encoder.count(enumerate(block for block in blocks for _ in range(2)))
    finally:
        sys.setswitchinterval(interval)
    assert list(Selection().choose(census).words)[1:] == b"".join(blocks).split()
