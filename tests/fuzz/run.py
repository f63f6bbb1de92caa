"""Fuzzes our scanners and readers: run.py SECONDS [TARGET...]. `make fuzz` runs it."""

import bz2
import gzip
import io
import lzma
import os
import struct
import subprocess
import sys
import tarfile
import tempfile
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["word2vec_cli"]):
    from word2vec_cli.core.errors import UserError
    from word2vec_cli.corpus import phrases
    from word2vec_cli.corpus._tokenize import tokenize_block
    from word2vec_cli.corpus.encode import encode_text
    from word2vec_cli.corpus.source import Source
    from word2vec_cli.query.question_files import read_pairs, read_questions
    from word2vec_cli.training.model.checkpoint import load_checkpoint
    from word2vec_cli.vectors.formats import FORMATS, fasttext
    from word2vec_cli.vectors.formats.text import AS_THE_ORIGINAL
    from word2vec_cli.vectors.read import open_vectors
    from word2vec_cli.vectors.write import write_vectors

TESTS = Path(__file__).resolve().parents[1]
FINDINGS = TESTS.parent / "build/findings"


def text(path, data):
    """The tokenizer, the word scanner and table, phrases, and the list readers."""
    with suppress(UserError):  # not UTF-8
        once = tokenize_block(data + b"\n")
        assert tokenize_block(once) == once
        tokenize_block(data + b"\n", False, True, True, True)
    with suppress(UserError):
        list(Source([path], field=["text"]).blocks())
    for reader in (read_pairs, read_questions, phrases.read_phrase_list):
        with suppress(UserError):
            reader(path)
    encoded, joined = encode_text(Source([path]).blocks(), 1), io.BytesIO()
    phrases.write_joined(encoded, phrases.find_phrases(encoded, 1, 0, 1), joined)
    words = b"".join(encoded.words[i] for i in encoded.ids if i)
    assert joined.getvalue().translate(None, b"_ \n") == words.replace(b"_", b"")


def vectors(path, data):
    """Every vector reader and writer, and the checkpoint reader behind its checksum."""
    if data.startswith(b"\x89"):
        Path(path).write_bytes(data + struct.pack("<I", zlib.crc32(data)))
        load_checkpoint(path)
        return
    loaded = open_vectors(path)
    loaded.vector_of(data[-9:])
    for style in (AS_THE_ORIGINAL, FORMATS["text"], FORMATS["binary"]):
        write_vectors(loaded, os.devnull, style)


ROW = struct.pack("<3f", 0.1, -2.5, 1e-8)
HEADER = fasttext.Header(3, 5, 5, 1, 5, 1, 2, 2, 3, 1, 4, 100, 1e-4, 2, 2, 0, 9)
MODEL = fasttext.before_inputs(HEADER, [(b"</s>", 2), ("größe".encode(), 7)]) + 5 * ROW
SEEDS = {
    text: [
        "King's ΟΔΟΣ, e\u0301 中文 😀\r\nnew york new york </s> a_very_long_word_indeed\n".encode(),
        b": section\na b c d\n",
        b'a,"b",1.5\na;b;2,5\n',
        "a b\n".encode("utf-16"),
        b"id,text\n1,a b c\n2,d e f\n",
        b'{"a": "b"}\n',
        b"a NN\nb VB\n\nc NN\nd NN\n",
        lzma.compress(b"a b\n") + bytes(4) + lzma.compress(b"c\n"),
        bz2.compress(b"a b\n"),
        tarfile.TarInfo("a").tobuf() + bytes(1024),
    ],
    vectors: [
        b"2 3\na " + ROW + b"\nbb " + ROW + b"\n",
        gzip.compress(b"2 3\na " + ROW + b"bb " + ROW),
        b"3 2\r\na 1e-05 +.5\r\n. . . nan -inf\nlong_word_of_many_bytes 123456789012345678901 2\n",
        b"a\t0.25\t-3\nb 1E+38 1e-45\n",
        b"2 3\r\nbarn owl " + ROW + b"\r\nb " + ROW + b"\r\n",
        b"3 3\na " + ROW + b"barn owl " + ROW + b"b " + ROW,
        b',word,0,1\n0,"a ""b",0.5,-nan(ind)\n1,b,1.#INF,\n',
        b'"V1" "V2"\n"a" 0.5 1\n"b c" 2 3\n',
        MODEL,
        MODEL[8:84] + MODEL[92:].replace(fasttext.before_matrix(5, 3), struct.pack("<qq", 5, 3)),
        *(path.read_bytes()[:-4] for path in TESTS.glob("released/*.checkpoint")),
    ],
}
TARGETS = {target.__name__: target for target in SEEDS}


def fuzz(target, seconds, folder):
    path, corpus = os.path.join(folder, "input"), Path(folder, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)

    def one_input(data):
        Path(path).write_bytes(data)
        with suppress(UserError):
            target(path, data)

    warnings.simplefilter("ignore")
    options = (
        f"-max_total_time={seconds} -max_len=2048 -timeout=10 -verbosity=0 -print_final_stats=1"
    )
    atheris.Setup(
        ["fuzz", str(corpus), f"-artifact_prefix={FINDINGS}/", *options.split()], one_input
    )
    atheris.Fuzz()


def in_own_process(name, seconds):
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.call([sys.executable, "-P", __file__, "--one", name, seconds, folder])


if sys.argv[1] == "--one":
    fuzz(TARGETS[sys.argv[2]], *sys.argv[3:])
else:
    FINDINGS.mkdir(exist_ok=True)
    with ThreadPoolExecutor() as pool:
        names = sys.argv[2:] or TARGETS
        sys.exit(any(list(pool.map(lambda name: in_own_process(name, sys.argv[1]), names))))
