cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from word2vec_cli.core._memory cimport Arena

# A score and a row in one number, which is larger for a higher score and then for an earlier row.
ctypedef int64_t Match


cdef inline int32_t in_order(int32_t bits) noexcept nogil:
    """A float's bits as a number that sorts as the float does, and back."""
    return bits ^ (bits >> 31 & INT32_MAX)


cdef inline Match match_of(float score, int32_t row) noexcept nogil:
    cdef int32_t bits
    score += 0  # -0 ties with 0
    memcpy(&bits, &score, sizeof(bits))
    return in_order(bits) * (1LL << 32) + (<int64_t>INT32_MAX - row)


cdef inline float score_of(Match match) noexcept nogil:
    cdef int32_t bits = in_order(match >> 32)
    cdef float score
    memcpy(&score, &bits, sizeof(score))
    return score


cdef inline int32_t row_of(Match match) noexcept nogil:
    return <int64_t>INT32_MAX - <uint32_t>match


cdef inline void offer(Match* heap, int size, Match match) noexcept nogil:
    """The heap's root is its worst match, which a better one replaces."""
    cdef int at = 0, child = 1
    if match <= heap[0]:
        return
    while child < size:
        child += heap[min(child + 1, size - 1)] < heap[child]
        if match <= heap[child]:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = match


@cython.final
cdef class Heaps:
    cdef Arena arena
    cdef Match* matches
    cdef Py_ssize_t count
    cdef int top

    cdef inline Match* at(self, Py_ssize_t query) noexcept nogil:
        return self.matches + query * self.top

    cdef inline float least(self, Py_ssize_t query) noexcept nogil:
        """The score of the query's worst match, which another must beat."""
        return score_of(self.at(query)[0])
