cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from word2vec_cli.core._memory cimport Arena
from word2vec_cli.training.steps._plan cimport Plan
from word2vec_cli.training.steps._rows cimport Rows


cdef enum:
    DRAWN_AHEAD = 64


@cython.final
cdef class Noise:
    cdef Arena arena
    cdef Rows rows
    cdef Plan plan
    cdef const uint32_t[:, ::1] alias
    cdef uint32_t touches
    cdef float** ring
    cdef uint32_t words[DRAWN_AHEAD]
    cdef int32_t negative, sets, laps_per_draw
    cdef int32_t next_set, until_draw
    cdef uint64_t laps, key, draws

    cdef void restart(self, uint64_t key) noexcept nogil
    cdef void list_next_set(self, float** targets, int32_t target_count) noexcept nogil
    cdef float* draw(self) noexcept nogil
    cdef void draw_ahead(self) noexcept nogil
