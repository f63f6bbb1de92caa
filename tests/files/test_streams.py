"""Every stream is read whole, or refused."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import binary_file, refusal, run, saved
from xopen import xopen

from word2vec_cli.core.errors import UserError
from word2vec_cli.corpus.source import Source

FIRST, SECOND = b"one two three\n" * 9000, b"four five\n" * 300_000


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(data)
    return packed.getvalue()


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def read(data):
    return b"".join(Source([saved("input", data)]).blocks())


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]


every_codec = pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])


@every_codec
def test_every_stream_is_read_past_any_padding(pack):
    assert read(pack(FIRST) + pack(b"") + bytes(8) + pack(SECOND) + bytes(70_000)) == FIRST + SECOND


@every_codec
def test_a_damaged_or_cut_later_stream_is_refused(pack):
    first, second = pack(FIRST), pack(SECOND)
    for rest in (flipped(second, 0), flipped(second, 2), second[:3], second[:-2], b"stray text"):
        with pytest.raises(UserError, match=r"damaged|cut short"):
            read(first + rest)


def test_skippable_frames_are_skipped():
    skipped = struct.pack("<II", 0x184D2A5A, 5) + b"hello"
    assert read(skipped + zstd(FIRST) + skipped + zstd(SECOND) + skipped) == FIRST + SECOND


@pytest.mark.parametrize("archive", [tar, zipped, lambda members: gzip.compress(tar(members))])
def test_an_archive_reads_as_its_folder_would(archive):
    members = {"./d/b.gz": gzip.compress(SECOND), "./d/._a": bytes(99), "./d/a/z": FIRST[:-1]}
    assert read(archive(members)) == FIRST + SECOND
    vectors = binary_file([b"a"], [[0.5, 2]])
    assert (
        run("convert", "-", "-", "--to", "binary", stdin=archive({"v": vectors})).stdout == vectors
    )
    assert "archive of 2 files" in refusal("info", saved("two", archive(members)))


def test_joined_tars_are_read_and_damaged_ones_refused():
    assert read(tar({"a": FIRST}) + tar({"b": SECOND})) == FIRST + SECOND
    whole = tar({"a": FIRST, "b": SECOND})
    second_header = whole.index(b"ustar", 512) - 257
    cuts = (whole[: second_header + more] for more in (0, 100, 5000))
    for data in (flipped(whole, second_header + 3), *cuts, flipped(gzip.compress(whole), -6)):
        with pytest.raises(UserError, match=r"damaged|cut short"):
            read(data)


def test_a_document_is_not_an_archive_of_text():
    with pytest.raises(UserError, match="Office document"):
        read(zipped({"[Content_Types].xml": b"<a/>", "word/document.xml": FIRST}))


def test_tiny_files_share_blocks():
    Path("many").mkdir()
    paths = [saved(f"many/{number:03}", b"w%d" % number) for number in range(500)]
    assert list(Source(paths).blocks()) == [b"".join(b"w%d\n" % n for n in range(500))]
