"""The weighted mean of each line's vectors."""

from libc.math cimport isnan
from libc.stdint cimport int64_t, uint32_t

from word2vec_cli.core._kernels cimport active_kernels, w2v_kernels
from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span, w2v_split_words
from word2vec_cli.core._table cimport ABSENT
from word2vec_cli.vectors._vectors cimport Vectors


def average_lines(Vectors vectors, bytes text, const float[::1] weights, float[:, ::1] means):
    """Adds to the zeros in `means`, whose last row is spare. Without `weights` for the rows, each
    vector is scaled to length 1. Returns the words, those with no vector, and lines with none."""
    cdef const w2v_kernels* kernels = active_kernels()
    cdef const char* cursor = text
    cdef const char* end = cursor + len(text)
    cdef const char* values
    cdef w2v_span spans[W2V_SPAN_BATCH]
    cdef uint32_t ids[W2V_SPAN_BATCH]
    cdef Py_ssize_t lines = means.shape[0] - 1, line = 0, words = 0, used = 0, empty = 0, count
    cdef Py_ssize_t known = 0, row, i, d
    cdef float* composed = &means[lines, 0]
    cdef float weight
    cdef bint is_weighted = weights is not None
    with nogil:
        while line < lines and (count := w2v_split_words(&cursor, end, spans)):
            vectors.words.look_up(spans, count, end, False, ids)
            for i in range(count):
                if not spans[i].length:
                    for d in range(vectors.size if known else 0):
                        means[line, d] /= known
                    line, used, empty, known = line + 1, used + known, empty + (not known), 0
                    continue
                words += 1
                if ids[i] != <uint32_t>ABSENT:
                    row = (<const int64_t*>vectors.first_row_buffer.data)[ids[i]]
                    values, weight = vectors.values(row), weights[row] if is_weighted else 1
                elif vectors.compose_unknown(spans[i], composed):
                    values, weight = <const char*>composed, 1
                else:
                    continue
                inverse_norm = kernels.inverse_norm(values, vectors.size)
                if not isnan(inverse_norm):
                    weight = weight if is_weighted else inverse_norm
                    kernels.add_rows(&means[line, 0], &values, 1, vectors.size, weight)
                    known += 1
    return words, words - used, empty
