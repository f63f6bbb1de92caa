from libc.stdint cimport int64_t, uint32_t

from word2vec_cli.core._scanners cimport w2v_span
from word2vec_cli.core._table cimport Buffer, WordTable


cdef class Vectors:
    cdef readonly str name, format
    cdef readonly int size
    cdef readonly Py_ssize_t count
    cdef readonly WordTable words  # each word once, whatever number of rows it has
    cdef readonly dict repeats  # a word's id -> its rows after the first
    cdef readonly object storage
    cdef public bint composes  # whether a word that has no row may still get a vector
    cdef const char* base
    cdef char* is_filled  # by row, if its values are worked out only when they are needed
    cdef Buffer offset_buffer, id_buffer, first_row_buffer

    cdef int add_rows(
        self, const w2v_span* words, const int64_t* offsets, size_t count, const char* readable_end
    ) except -1 nogil

    cdef bint compose_unknown(self, w2v_span word, float* vector) noexcept nogil
    cdef void fill(self, Py_ssize_t row) noexcept nogil

    cdef inline const char* values(self, Py_ssize_t row) noexcept nogil:
        """`size` floats, which need not be aligned."""
        if self.is_filled and not self.is_filled[row]:
            self.fill(row)
        return self.base + (<const int64_t*>self.offset_buffer.data)[row]

    cdef inline w2v_span spelling(self, Py_ssize_t row) noexcept nogil:
        return self.words.span((<const uint32_t*>self.id_buffer.data)[row])
