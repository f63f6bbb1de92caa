cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from word2vec_cli.core._kernels cimport W2V_LOCATED, prefetch
from word2vec_cli.core._memory cimport Arena
from word2vec_cli.training.steps._plan cimport Plan
from word2vec_cli.training.steps._rows cimport Rows


cdef enum:
    CACHED_DEPTH = 8  # tree nodes nearer the root than this need no prefetching
    COLD_NODES = 8  # and no more than this many of a path's deepest nodes get it


cdef struct Path:
    const uint32_t* nodes
    uint64_t turns
    int32_t length


@cython.final
cdef class Paths:
    cdef Arena arena
    cdef Rows rows
    cdef Plan plan
    cdef const int64_t[::1] starts
    cdef const uint32_t[::1] nodes
    cdef const uint64_t[::1] turns
    cdef int32_t longest
    cdef Path* found  # by window

    cdef void find(self, const uint32_t* centre_words, int32_t count) noexcept nogil

    # These run for each word, so they are here to be inlined.
    cdef inline void expect(self, int32_t window) noexcept nogil:
        """A path is read as far as the longest goes."""
        cdef const uint32_t* nodes = self.found[window].nodes
        prefetch(nodes)
        prefetch(nodes + W2V_LOCATED)
        prefetch(nodes + 2 * W2V_LOCATED - 1)

    cdef inline uint64_t list_nodes(self, int32_t window) noexcept nogil:
        """Adds the centre's tree nodes to the plan's outputs, and returns their labels."""
        cdef int32_t length = self.found[window].length
        cdef int32_t cold = min(max(length - CACHED_DEPTH, 0), COLD_NODES)
        cdef float** outputs = self.plan.work.outputs + self.plan.output_count
        self.rows.use_path(self.found[window].nodes, length, self.longest, outputs)
        self.plan.output_count += length
        # Always as many, because a loop's end here could not be predicted.
        memcpy(
            self.plan.work.cold + self.plan.cold_count,
            outputs + length - cold,
            COLD_NODES * sizeof(float*),
        )
        self.plan.cold_count += cold
        return self.found[window].turns
