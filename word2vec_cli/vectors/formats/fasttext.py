"""fastText's .bin model: its settings, a dictionary, then a row for each word and each bucket.
The output matrix follows, and is never read. docs/formats.md has the rest."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_DISTINCT_WORDS, MAX_NGRAM, MAX_STORED_SIZE
from word2vec_cli.core.words import NgramScheme
from word2vec_cli.files.content import Content
from word2vec_cli.files.mapped import Mapping, watched_mapping
from word2vec_cli.files.scratch import ScratchFile
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Reader, Sample

MAGIC, VERSION = struct.pack("<i", 793712314), 12
SUPERVISED = 3
_HEADER = struct.Struct("<12id3iq")
_ENTRY_END = struct.Struct("<xqb")  # after the word: its count, and whether it is a label
_SHAPE = struct.Struct("<qq")


class Header(NamedTuple):
    size: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int  # 1 hierarchical, 2 negatives, 3 softmax, 4 one against all
    model: int  # 1 CBOW, 2 skip-gram, 3 supervised
    bucket: int
    minn: int
    maxn: int
    update_rate: int
    sample: float
    entries: int
    words: int
    labels: int
    tokens: int

    @property
    def is_plausible(self) -> bool:
        return (
            0 < self.size <= MAX_STORED_SIZE
            and 1 <= self.loss <= 4
            and 1 <= self.model <= SUPERVISED
            and min(self.bucket, self.minn, self.maxn, self.words, self.labels) >= 0
            and self.entries == self.words + self.labels <= MAX_DISTINCT_WORDS
        )


class Layout(NamedTuple):
    size: int
    words: int
    scheme: NgramScheme
    line_end_has_ngrams: bool
    dictionary: int  # where it starts
    matrix: int  # where the input rows start
    end: int  # and where they end


def _reader_for(sample: Sample) -> Reader | None:
    """The oldest files have no magic number, and start with the header."""
    head = sample.head.ljust(_HEADER.size)
    is_model = head.startswith(MAGIC) or Header(*_HEADER.unpack_from(head)).is_plausible
    return _read if is_model else None


def _layout_of(name: str, data: Mapping | bytes) -> Layout:
    """Raises struct.error if the data ends before the input rows start."""
    from word2vec_cli.vectors._composed import skip_entries

    has_magic = data[:4] == MAGIC
    version = struct.unpack_from("<i", data, 4)[0] if has_magic else 0
    if version > VERSION:
        raise UserError(f"{name} is a fastText model of version {version}; up to {VERSION} is read")
    header = Header(*_HEADER.unpack_from(data, 8 * has_magic))
    damaged = UserError(f"{name} is a damaged fastText model; fetch or copy it again")
    if not header.is_plausible:
        raise damaged
    if header.maxn > MAX_NGRAM:
        raise UserError(f"{name} has n-grams of over {MAX_NGRAM} characters, which is the limit")
    dictionary = _HEADER.size + 16 * has_magic
    pruned = struct.unpack_from("<q", data, dictionary - 8)[0] if has_magic else -1
    if (at := skip_entries(data, dictionary, header.entries)) < 0:
        raise struct.error
    if pruned >= 0 or (has_magic and struct.unpack_from("B", data, at) == (1,)):
        raise UserError(f"{name} is a quantised fastText model; use the .bin that it was made from")
    at += has_magic
    rows, size = _SHAPE.unpack_from(data, at)
    if (rows, size) != (header.words + header.bucket, header.size):
        raise damaged
    # Before version 12, a classifier made no use of its n-grams.
    unused = not header.maxn or (version < VERSION and header.model == SUPERVISED)
    scheme = NgramScheme(max(header.minn, 1), header.maxn, 0 if unused else header.bucket)
    at += _SHAPE.size
    return Layout(
        size, header.words, scheme, version < VERSION, dictionary, at, at + 4 * rows * size
    )


def _unpacked(content: Content) -> Mapping | bytes:
    """A copy of the model, as far as it is needed."""
    layout, next_look = None, 0
    with ScratchFile() as scratch:
        for block in content.blocks():  # all of them, since a checksum comes last
            if not layout or scratch.size < layout.end:
                scratch.append(block)
            if not layout and scratch.size > next_look:
                try:
                    layout = _layout_of(content.name, scratch.mapped())
                except struct.error:
                    next_look = 2 * scratch.size
        return scratch.mapped()


def _read(content: Content, most: int) -> Vectors:
    from word2vec_cli.vectors._composed import ComposedVectors

    name = content.name
    data = watched_mapping(content.rest.fileno(), name) if content.in_place else _unpacked(content)
    try:
        if (layout := _layout_of(name, data)).end <= len(data):
            return ComposedVectors(name, data, layout, most)
    except struct.error, EOFError:
        pass
    raise UserError(f"{name} is a fastText model that is cut short; fetch or copy it again")


def before_inputs(header: Header, counted_words: Iterable[tuple[bytes, int]]) -> bytes:
    """A model file is this, the input rows, `before_matrix`, and the output rows."""
    return b"".join(
        [
            MAGIC + struct.pack("<i", VERSION) + _HEADER.pack(*header) + struct.pack("<q", -1),
            *(word + _ENTRY_END.pack(max(count, 1), 0) for word, count in counted_words),
            before_matrix(header.words + header.bucket, header.size),
        ]
    )


def before_matrix(rows: int, size: int) -> bytes:
    return b"\0" + _SHAPE.pack(rows, size)


FORMAT = Format("fasttext", _reader_for)
