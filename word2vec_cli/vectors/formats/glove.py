"""GloVe's format: a word and its numbers a line, with no header."""

import re
from collections.abc import Sequence
from functools import partial

from word2vec_cli.files.lines import cells, fields
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Reader, Sample
from word2vec_cli.vectors.rows import check_not_a_list, read_lines, usual_size, write_rows


def _reader_for(sample: Sample) -> Reader | None:
    if not (size := sample.lines and usual_size(sample)):
        return None
    check_not_a_list(sample.name, size, [fields(line) for line in sample.lines])
    return partial(read_lines, "glove", size, respell=_unquoted)


def _unquoted(vectors: Vectors) -> Sequence[bytes] | None:
    """pandas and R quote words as CSV does. In GloVe's own files, a `"` is just a word."""
    if b'"' not in vectors.words.text_bytes():
        return None
    with_quotes = [word for word in vectors.words if b'"' in word]
    needed = any(re.search(rb'[ \t"]', word[1:-1]) for word in with_quotes)
    well_formed = all(re.fullmatch(rb'"(?:[^"]|"")+"', word) for word in with_quotes)
    if not (well_formed and (needed or 1 < len(with_quotes) == len(vectors.words))):
        return None
    words = map(vectors.word, range(len(vectors)))
    return [cells(word, b",")[0] if b'"' in word else word for word in words]


FORMAT = Format("glove", _reader_for, write_rows)
