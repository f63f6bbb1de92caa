"""Opens any vector file. A plain binary one is mapped where it lies; the values of every other
kind go to a scratch file, which is mapped in its place."""

import re
import sys

from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.words import quoted
from word2vec_cli.files.content import Content
from word2vec_cli.files.kinds import known_kind, looks_binary
from word2vec_cli.files.mapped import Watch
from word2vec_cli.files.streams import open_content
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Reader, Sample
from word2vec_cli.vectors.formats import FORMATS, fasttext
from word2vec_cli.vectors.rows import MAX_LINE_BYTES


def open_vectors(path: str, limit: int | None = None, known_only: bool = False) -> Vectors:
    """Reads the file's first `limit` rows, or all of them."""
    most = min(limit or sys.maxsize, sys.maxsize)
    with open_content(path) as content:
        watch = content.in_place and Watch(content.rest.fileno(), content.name)
        content = _with_first_rows(content)
        try:
            vectors = _reader_for(Sample(path, content))(content, most)
        finally:
            if watch:  # a file that changed explains any other error
                watch.check()
    if not len(vectors):
        raise UserError(f"{vectors.name} holds no vectors")
    vectors.composes &= not known_only
    if vectors.repeats:
        repeats = len(vectors) - len(vectors.words)
        warn(
            f"{vectors.name} has {counted(repeats, 'row')} with an earlier row's word, "
            f"such as {quoted(vectors.words[next(iter(vectors.repeats))])}; queries use the first"
        )
    return vectors


def _with_first_rows(content: Content) -> Content:
    """Lengthens the head until it holds a few rows, however long they are."""
    head = b""
    for block in content.blocks():
        head += block
        if len(head.splitlines()) > 3 or len(head) > MAX_LINE_BYTES:
            return content._replace(head=head)
    return content._replace(head=head, complete=True)


def _reader_for(sample: Sample) -> Reader:
    name, head = sample.name, sample.head
    if not head.strip():
        raise UserError(f"{name} is empty; if it was downloaded, fetch it again")
    if (kind := known_kind(head)) and not head.startswith(fasttext.MAGIC):
        raise UserError(f"{name} is not a vector file: it is {kind}")
    if re.match(rb"\s*<(!doctype|html|head|\?xml)", head, re.IGNORECASE):
        raise UserError(f"{name} is a web page, not a vector file; download the file it links to")
    for each in FORMATS.values():
        if reader := each.reader_for(sample):
            return reader
    if looks_binary(head):
        raise UserError(f"{name} is not a vector file: it holds binary data with no header")
    raise UserError(
        f"{name} is not a vector file: its lines are not a word and numbers; if it is a corpus, "
        f"make vectors with: word2vec -train {name} -output FILE"
    )
