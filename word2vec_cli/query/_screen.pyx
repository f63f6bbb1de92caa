"""Spares a large search most of its float arithmetic, and changes no result. See csrc/screen.h."""

from libc.stdint cimport INT8_MAX, int8_t, uint8_t

from word2vec_cli.core._kernels cimport W2V_PANEL, W2V_SEARCH_ROWS, active_kernels, w2v_fours_in


cdef enum:
    PAUSE_PANELS = 8


cdef class RoundedQueries:
    def __init__(self, size_t room, int size):
        self.arena, self.kernels, self.size = Arena(), active_kernels(), size
        self.columns = <int32_t*>self.arena.take(room * w2v_fours_in(size) * sizeof(int32_t))
        self.scratch = <int32_t*>self.arena.take(w2v_fours_in(size) * sizeof(int32_t))
        self.units = <float*>self.arena.take(room * sizeof(float))

    cdef void put(self, int column, const float* query) noexcept:
        cdef int most = self.kernels.integers.most_query_byte, lane = column % W2V_PANEL, d
        cdef int32_t* panel = self.columns + <size_t>(column - lane) * w2v_fours_in(self.size)
        cdef int8_t* values = <int8_t*>self.scratch
        cdef w2v_rounded rounded = self.kernels.integers.round_to_bytes(
            <const char*>query, 1, self.size, most, values
        )
        for d in range(self.size):
            (<uint8_t*>&panel[d // 4 * W2V_PANEL + lane])[d % 4] = values[d] + most + 1
        self.units[column], self.error = rounded.unit, max(self.error, rounded.error)


cdef class Screen:
    """One thread's block of rows, as bytes."""

    def __init__(self, RoundedQueries queries):
        cdef size_t row_bytes = w2v_fours_in(queries.size) * sizeof(int32_t)
        self.arena, self.queries = Arena(), queries
        self.rows = <int32_t*>self.arena.take(W2V_SEARCH_ROWS * row_bytes)
        self.rounded_rows = <w2v_rounded*>self.arena.take(W2V_SEARCH_ROWS * sizeof(w2v_rounded))

    cdef void forget_rows(self) noexcept nogil:
        self.has_rows = False

    cdef void score(self, w2v_search* search, int column) noexcept nogil:
        """Works out at least the cosines that beat a threshold, for the panel at `column`."""
        cdef const w2v_kernels* kernels = self.queries.kernels
        cdef size_t fours = w2v_fours_in(search.size)
        cdef int i, passed = 0
        if self.pause:
            self.pause -= 1
            kernels.cosines(search)
            return
        for i in range(0 if self.has_rows else search.row_count):
            self.rounded_rows[i] = kernels.integers.round_to_bytes(
                search.rows[i], search.inverse_norms[i], search.size, INT8_MAX,
                <int8_t*>(self.rows + i * fours),
            )
        self.has_rows = True
        search.screen.rows, search.screen.rounded_rows = self.rows, self.rounded_rows
        search.screen.queries = self.queries.columns + column * fours
        search.screen.query_units = self.queries.units + column
        search.screen.query_error = self.queries.error
        kernels.integers.screen(search)
        for i in range(search.row_count):
            passed += search.promising[i] != 0
        # It cannot tell rows apart while thresholds are low, or if all vectors are much alike.
        if passed == search.row_count:
            self.pause = PAUSE_PANELS
            kernels.cosines(search)
        else:
            kernels.promising_cosines(search)
