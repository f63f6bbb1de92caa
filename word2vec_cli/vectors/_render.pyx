"""Rows as the bytes of a vector file."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from word2vec_cli.core._scanners cimport (
    W2V_NUMBER_BYTES,
    w2v_format_exact,
    w2v_format_fixed,
    w2v_span,
)
from word2vec_cli.vectors._vectors cimport Vectors


def format_rows(
    Vectors vectors, const int64_t[::1] rows, bint with_words, str numbers, bytes between,
    bytes ending,
):
    cdef bint raw = numbers == "raw", fixed = numbers == "fixed"
    cdef char separator = ord(between)
    cdef const char* ending_bytes = ending
    cdef Py_ssize_t ending_length = len(ending), room = 0, i, d
    cdef w2v_span word
    cdef float value
    for i in range(rows.shape[0]):
        room += vectors.spelling(rows[i]).length + 1 + ending_length
        room += vectors.size * (4 if raw else W2V_NUMBER_BYTES)
    result = PyBytes_FromStringAndSize(NULL, room)
    cdef char* start = result
    cdef char* out = start
    with nogil:
        for i in range(rows.shape[0]):
            if with_words:
                word = vectors.spelling(rows[i])
                memcpy(out, word.start, word.length)
                out[word.length] = separator
                out += word.length + 1
            if raw:
                memcpy(out, vectors.values(rows[i]), 4 * vectors.size)
                out += 4 * vectors.size
            else:
                for d in range(vectors.size):
                    memcpy(&value, vectors.values(rows[i]) + 4 * d, 4)
                    out = w2v_format_fixed(out, value) if fixed else w2v_format_exact(out, value)
                    out[0] = separator
                    out += 1
                out -= 1
            memcpy(out, ending_bytes, ending_length)
            out += ending_length
    return memoryview(result)[:out - start]


def exact_digits(const float[::1] vector):
    cdef char[W2V_NUMBER_BYTES] text
    cdef Py_ssize_t d
    return [text[:w2v_format_exact(text, vector[d]) - text] for d in range(vector.shape[0])]


def first_word_with(Vectors vectors, const int64_t[::1] rows, bytes forbidden):
    """The first of the rows' words that is empty or holds a forbidden byte, or None."""
    cdef bint[256] is_forbidden
    cdef w2v_span word
    cdef Py_ssize_t i
    cdef size_t at
    for i in range(256):
        is_forbidden[i] = i in forbidden
    for i in range(rows.shape[0]):
        word = vectors.spelling(rows[i])
        at = 0
        while at < word.length and not is_forbidden[<unsigned char>word.start[at]]:
            at += 1
        if at < word.length or not word.length:
            return vectors.word(rows[i])
    return None
