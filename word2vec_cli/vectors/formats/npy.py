"""NumPy's format: a matrix, and a list of its rows' words beside it."""

import io
import os
from functools import partial

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_STORED_SIZE
from word2vec_cli.files.content import Content
from word2vec_cli.files.mapped import watched_mapping
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.contract import Format, Reader, Sample
from word2vec_cli.vectors.rows import write_rows
from word2vec_cli.vectors.word_list import add_listed_words


def _reader_for(sample: Sample) -> Reader | None:
    return _read if sample.head.startswith(b"\x93NUMPY") else None


def _read(content: Content, most: int) -> Vectors:
    import numpy as np

    if not content.in_place or not os.path.isfile(content.name):
        raise UserError(f"{content.name}: a .npy file cannot be read compressed or from a pipe")
    data = watched_mapping(content.rest.fileno(), content.name)
    try:
        layout = np.load(content.name, mmap_mode="r", allow_pickle=False)
        matrix = np.ndarray(layout.shape, layout.dtype, data, layout.offset, layout.strides)
    except Exception as error:  # NumPy's header parser raises many kinds
        raise UserError(f"{content.name} is not a usable .npy matrix: {error}") from None
    if matrix.ndim != 2 or matrix.dtype.kind != "f" or not 0 < matrix.shape[1] <= MAX_STORED_SIZE:
        raise UserError(f"{content.name} must hold floats in two dimensions, a row for each word")
    with np.errstate(all="ignore"):
        floats = np.ascontiguousarray(matrix[:most], "<f4")
    vectors = Vectors(content.name, "npy", floats.shape[1])
    add_listed_words(vectors, len(matrix), most)
    vectors.attach(floats)
    return vectors


def _header(rows: int, size: int) -> bytes:
    from numpy.lib.format import write_array_header_1_0

    header = io.BytesIO()
    write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (rows, size)})
    return header.getvalue()


_write = partial(write_rows, with_words=False, numbers="raw", ending=b"")
FORMAT = Format("npy", _reader_for, _write, has_word_list=True, compresses=False, header=_header)
