cimport cython

from word2vec_cli.core._memory cimport Arena


cdef struct Match:
    float score
    int row


cdef inline bint worse(Match a, Match b) noexcept nogil:
    return (a.score < b.score) | ((a.score == b.score) & (a.row > b.row))


cdef inline void offer(Match* heap, int size, Match match) noexcept nogil:
    """The heap's root is its worst match, which a better one replaces."""
    cdef int at = 0, child = 1
    if not worse(heap[0], match):
        return
    while child < size:
        child += worse(heap[min(child + 1, size - 1)], heap[child])
        if not worse(heap[child], match):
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
