cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from word2vec_cli.core._memory cimport Arena


cdef struct Epoch:
    uint64_t key, offset, stride
    double first_rate, last_rate
    bint frozen


cdef struct Sieve:
    const uint32_t* ids
    const uint32_t* keep
    uint32_t last, left_out
    bint merge_runs
    uint64_t key


cdef struct Window:
    # The context is the `count` words from `first` on, passing over the centre.
    int32_t first, count, centre


cdef float repeats_among(const uint32_t* words, int32_t count) noexcept nogil


@cython.final
cdef class Windows:
    cdef const uint32_t[::1] ids, keep
    cdef const int64_t[::1] line_ends
    cdef Arena arena
    cdef int64_t chunk_tokens, chunks, chunks_at_once
    cdef int32_t radius, capacity
    cdef uint32_t left_out
    cdef bint full, whole_lines, merge_runs

    # The kept words of a few chunks, each with those just outside it that its windows reach.
    cdef uint32_t* words
    cdef int32_t word_count
    # One for each of the chunks' own words that has any context.
    cdef Window* windows
    cdef uint32_t* centre_words
    cdef int32_t count

    cdef Sieve sieve(self, uint64_t key) noexcept nogil
    cdef void load(self, const Epoch* epoch, int64_t first_place, int64_t end) noexcept nogil
    cdef void add_windows(self, uint64_t key, int64_t start, int64_t stop) noexcept nogil
    cdef void add_line_samples(self, uint64_t key, int64_t start, int64_t stop) noexcept nogil
    cdef double rate(self, const Epoch* epoch, double place) noexcept nogil
