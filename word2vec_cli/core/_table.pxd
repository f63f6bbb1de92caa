cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from word2vec_cli.core._scanners cimport w2v_span


cdef enum:
    ABSENT = -1


cdef struct Slot:
    # A word of up to 11 bytes is its own key, with its length; a longer one is keyed by a hash.
    uint64_t head
    uint32_t tail  # never 0 in a used slot
    uint32_t id


cdef struct Buffer:
    char* data
    size_t capacity


cdef int grow(Buffer* buffer, size_t used, size_t needed) except -1 nogil


@cython.final
cdef class WordTable:
    cdef Slot* slots
    cdef size_t slot_count
    cdef Buffer text_buffer, start_buffer, count_buffer
    cdef Py_ssize_t size

    cdef int look_up(
        self, const w2v_span* words, size_t count, const char* readable_end, bint add,
        uint32_t* ids,
    ) except -1 nogil
    cdef int reserve(self, size_t words) except -1 nogil
    cdef int append(self, w2v_span word) except -1 nogil

    cdef inline int64_t* counts(self) noexcept nogil:
        return <int64_t*>self.count_buffer.data

    cdef inline w2v_span span(self, Py_ssize_t id) noexcept nogil:
        cdef const int64_t* starts = <const int64_t*>self.start_buffer.data
        return w2v_span(self.text_buffer.data + starts[id], starts[id + 1] - starts[id])
