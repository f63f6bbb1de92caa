"""The outputs of hierarchical softmax: each centre word's way through the tree."""

cimport cython


@cython.final
cdef class Paths:
    def __init__(self, data, size_t windows, Rows rows, Plan plan):
        self.starts, self.nodes, self.turns = data.path_starts, data.path_nodes, data.path_turns
        self.longest, self.rows, self.plan, self.arena = data.longest_path, rows, plan, Arena()
        self.found = <Path*>self.arena.take(windows * sizeof(Path))

    cdef void find(self, const uint32_t* centre_words, int32_t count) noexcept nogil:
        """For all the loaded windows in one loop, so that the cache misses overlap."""
        cdef const int64_t* starts = &self.starts[0]
        cdef const uint32_t* nodes = &self.nodes[0]
        cdef const uint64_t* turns = &self.turns[0]
        cdef int32_t at
        cdef size_t word
        for at in range(count):
            word = centre_words[at]
            self.found[at] = Path(
                nodes + starts[word], turns[word], starts[word + 1] - starts[word]
            )
