"""The TensorBoard projector's format: lines of numbers, and a list of their words beside them."""

import os
import re
import sys
from array import array
from functools import partial
from typing import IO

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import quoted, to_text
from word2vec_cli.files.content import Content
from word2vec_cli.files.lines import fields
from word2vec_cli.vectors._parse import is_number
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Reader, Sample
from word2vec_cli.vectors.rows import are_values, read_numbers, usual_size, whole_lines, write_rows
from word2vec_cli.vectors.word_list import add_listed_words, word_list_path

_BLANK = r"(?:[^\S\x1c-\x1f\x85]|\ufeff)+"  # what JavaScript trims


def _reader_for(sample: Sample) -> Reader | None:
    if not sample.lines:
        return None
    first_fields = [fields(line)[0] for line in sample.lines]
    has_list = os.path.exists(word_list_path(sample.path)) and all(map(is_number, first_fields))
    return partial(_read, usual_size(sample) + 1) if has_list or are_values(first_fields) else None


def _read(size: int, content: Content, most: int) -> Vectors:
    vectors = Vectors(content.name, "projector", size)
    add_listed_words(vectors, read_numbers(vectors, whole_lines(content), sys.maxsize), most)
    return vectors


def _write(vectors: Vectors, rows: array[int], file: IO[bytes], header: bytes) -> None:
    for word in map(vectors.word, rows):
        if re.fullmatch(_BLANK, to_text(word)):
            raise UserError(
                f"the projector would skip the blank word {quoted(word)}, and shift every later "
                "label; leave it out with --words"
            )
    write_rows(vectors, rows, file, header, with_words=False, separator=b"\t")


FORMAT = Format("projector", _reader_for, _write, has_word_list=True)
