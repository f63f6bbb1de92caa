cimport cython
from libc.stdint cimport int32_t

from word2vec_cli.core._kernels cimport w2v_kernels, w2v_rounded, w2v_search
from word2vec_cli.core._memory cimport Arena


@cython.final
cdef class RoundedQueries:
    cdef Arena arena
    cdef const w2v_kernels* kernels
    cdef int size
    cdef int32_t* columns
    cdef int32_t* scratch
    cdef float* units
    cdef float error

    cdef void put(self, int column, const float* query) noexcept


@cython.final
cdef class Screen:
    cdef Arena arena
    cdef RoundedQueries queries
    cdef int32_t* rows
    cdef w2v_rounded* rounded_rows
    cdef bint has_rows
    cdef int pause

    cdef void forget_rows(self) noexcept nogil
    cdef void score(self, w2v_search* search, int column) noexcept nogil
