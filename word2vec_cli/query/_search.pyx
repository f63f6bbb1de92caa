"""Exact nearest neighbours: score a block of rows, then keep each query's best in a heap."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, isnan, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from word2vec_cli.core._kernels cimport W2V_PANEL, active_kernels, lowest_bit, w2v_search
from word2vec_cli.core._kernels cimport W2V_ROW_ALIGNMENT, W2V_SEARCH_ROWS, w2v_kernels
from word2vec_cli.core._memory cimport Arena
from word2vec_cli.query._matches cimport Heaps, Match, match_of, offer
from word2vec_cli.query._screen cimport RoundedQueries, Screen
from word2vec_cli.vectors._vectors cimport Vectors


cdef enum:
    LEAST_SCREENED = 48  # queries; for fewer, rounding each row costs more than it saves

PANEL = W2V_PANEL
# Levy and Goldberg's guard against dividing by zero.
cdef double COSMUL_EPSILON = 0.001
# A sum of unit vectors that is shorter than this is rounding noise.
cdef double SHORTEST_SUM = 1e-5
cdef const w2v_kernels* kernels = active_kernels()


cdef inline double inverse_norm(const float[::1] vector):
    return kernels.inverse_norm(<const char*>&vector[0], vector.shape[0])


cdef double add_up(terms, double* total, Py_ssize_t size) except -1:
    """Fills `total` with the signed sum of the terms' unit vectors, and returns its length."""
    cdef Py_buffer view  # a typed memoryview would cost more than the arithmetic
    cdef double sign, scale, squares = 0
    cdef Py_ssize_t d
    memset(total, 0, size * sizeof(double))
    for vector, sign in terms:
        PyObject_GetBuffer(vector, &view, PyBUF_SIMPLE)
        PyBuffer_Release(&view)  # `vector` keeps the values alive
        if view.len != 4 * size:
            raise ValueError("a query must be float32, of the rows' size")
        scale = kernels.inverse_norm(<const char*>view.buf, size)
        for d in range(size):
            total[d] += sign * ((<const float*>view.buf)[d] * scale)
    for d in range(size):
        squares += total[d] * total[d]
    return sqrt(squares)


def has_direction(const float[::1] vector):
    """False for zeros, or with NaN or infinity."""
    return not isnan(inverse_norm(vector))


def cancel_out(terms):
    cdef bytearray total = bytearray(len(terms[0][0]) * sizeof(double))
    return add_up(terms, <double*><char*>total, len(terms[0][0])) < SHORTEST_SUM


def cosine(const float[::1] a, const float[::1] b):
    cdef double a_scale = inverse_norm(a), b_scale = inverse_norm(b), total = 0
    cdef Py_ssize_t d
    for d in range(min(a.shape[0], b.shape[0])):
        total += a[d] * a_scale * (b[d] * b_scale)
    return total


@cython.final
cdef class Candidates:
    """The rows to rank. Each one's length is measured when it is first needed."""

    cdef Vectors vectors
    cdef Arena arena
    cdef float* inverse_norms

    def __init__(self, Vectors vectors):
        global kernels
        self.vectors, self.arena, kernels = vectors, Arena(), active_kernels()
        self.inverse_norms = <float*>self.arena.take(vectors.count * sizeof(float))

    cdef inline float inverse_norm(self, Py_ssize_t row) noexcept nogil:
        if self.inverse_norms[row] == 0:
            self.inverse_norms[row] = kernels.inverse_norm(
                self.vectors.values(row), self.vectors.size
            )
        return self.inverse_norms[row]

    def with_direction(self, rows):
        return [row for row in rows if not isnan(self.inverse_norm(row))]

    def without_direction(self):
        """Among the rows that have been measured."""
        cdef Py_ssize_t row
        return [row for row in range(self.vectors.count) if isnan(self.inverse_norms[row])]


@cython.final
cdef class Panels:
    """Queries as the kernel takes them: unit columns, PANEL of them side by side.

    An additive query is one column. A multiplicative one is a column for each term.
    """

    cdef Arena arena
    cdef float* columns
    cdef int column_count, query_count, size
    cdef bint multiply
    cdef int* first_column  # by query
    cdef int* end_column
    cdef bint* negative  # by column
    cdef RoundedQueries rounded  # or None
    cdef const float* skimmed  # the only query, if rows are to be skimmed for it

    def __init__(self, list queries, int size, bint multiply):
        self.multiply, self.size = multiply, size
        self.query_count, self.arena = len(queries), Arena()
        # A query's terms share a panel, so up to half of the room may stay empty.
        cdef size_t room = (2 * sum(map(len, queries)) if multiply else len(queries)) + W2V_PANEL
        self.columns = <float*>self.arena.take(room * self.size * sizeof(float))
        self.negative = <bint*>self.arena.take(room * sizeof(bint))
        self.first_column = <int*>self.arena.take(len(queries) * sizeof(int))
        self.end_column = <int*>self.arena.take(len(queries) * sizeof(int))
        cdef double* total = <double*>self.arena.take(self.size * sizeof(double))
        cdef float* unit = <float*>self.arena.take(self.size * sizeof(float))
        cdef Py_ssize_t query
        if kernels.integers.screen and not multiply and len(queries) >= LEAST_SCREENED:
            self.rounded = RoundedQueries(room, size)
        if len(queries) == 1 and not multiply and size >= W2V_ROW_ALIGNMENT:
            self.skimmed = unit
        for query, terms in enumerate(queries):
            if multiply and self.column_count % W2V_PANEL + len(terms) > W2V_PANEL:
                self.column_count += W2V_PANEL - self.column_count % W2V_PANEL
            self.first_column[query] = self.column_count
            if multiply:
                for vector, sign in terms:
                    self.negative[self.column_count] = sign < 0
                    self.add_column([(vector, 1)], total, unit)
            else:
                self.add_column(terms, total, unit)
            self.end_column[query] = self.column_count

    cdef int add_column(self, terms, double* total, float* unit) except -1:
        cdef double length = add_up(terms, total, self.size)
        cdef int lane = self.column_count % W2V_PANEL, d
        cdef float* panel = self.columns + <size_t>(self.column_count - lane) * self.size
        for d in range(self.size):
            panel[d * W2V_PANEL + lane] = unit[d] = total[d] / length
        if self.rounded is not None:
            self.rounded.put(self.column_count, unit)
        self.column_count += 1
        return 0

    cdef float product(self, int query, const float* cosines) noexcept nogil:
        """3CosMul: with s = (1 + cosine) / 2, the positive terms' s over the negative terms' s."""
        cdef double products[2]
        cdef int column
        products[0] = products[1] = 1
        for column in range(self.first_column[query], self.end_column[query]):
            products[self.negative[column]] *= (1 + cosines[column % W2V_PANEL]) / 2
        return products[0] / (products[1] + COSMUL_EPSILON)


@cython.final
cdef class Ranking:
    """Each query's best rows, among those that one thread has scanned."""

    cdef Panels panels
    cdef Arena arena
    cdef readonly Heaps heaps
    cdef Heaps earlier
    cdef int64_t first
    cdef float* thresholds  # by column
    cdef float* scores
    cdef Screen screen  # or None

    def __init__(self, Panels panels, int top, float least, Heaps earlier=None, int64_t first=0):
        """Scores up to `least` are of no use. In a search of all rows against all, the queries are
        the places from `first` on, and each place has its matches so far in `earlier`."""
        cdef Py_ssize_t i, columns = panels.column_count + W2V_PANEL
        self.panels, self.arena, self.earlier, self.first = panels, Arena(), earlier, first
        self.heaps = Heaps(panels.query_count, top, least)
        self.screen = Screen(panels.rounded) if panels.rounded else None
        self.thresholds = <float*>self.arena.take(columns * sizeof(float))
        self.scores = <float*>self.arena.take(W2V_SEARCH_ROWS * W2V_PANEL * sizeof(float))
        for i in range(columns):
            self.thresholds[i] = least if i < panels.column_count else INFINITY
        for i in range(panels.column_count if earlier is not None else 0):
            self.thresholds[i] = earlier.least(first + i)

    def scan(self, Candidates candidates, int64_t first, int64_t end, const int64_t[::1] among):
        """Scans rows `first` to `end`, or those places in `among` if it is not None."""
        cdef const char* rows[W2V_SEARCH_ROWS]
        cdef int row_numbers[W2V_SEARCH_ROWS]
        cdef float inverse_norms[W2V_SEARCH_ROWS]
        cdef float row_thresholds[W2V_SEARCH_ROWS]
        cdef uint64_t promising[W2V_SEARCH_ROWS]
        cdef bint every_row = among is None
        cdef const int64_t* listed = NULL if every_row else <int64_t*>&among[0]
        # From this place on, a row is a later query, to which these scores matter too.
        cdef int64_t later = end if self.earlier is None else self.first + self.panels.query_count
        cdef bint skims = self.panels.skimmed != NULL and self.earlier is None
        cdef int i, column, query
        cdef w2v_search search
        search.rows, search.inverse_norms, search.size = rows, inverse_norms, self.panels.size
        search.row_thresholds, search.scores = row_thresholds, self.scores
        search.promising = promising
        with nogil:
            while first < end:
                search.row_count = min(end - first, W2V_SEARCH_ROWS)
                for i in range(search.row_count):
                    row_numbers[i] = first + i if every_row else among[first + i]
                    rows[i] = candidates.vectors.values(row_numbers[i])
                    row_thresholds[i] = (
                        INFINITY if first + i < later else self.earlier.least(first + i)
                    )
                if skims:
                    search.thresholds = self.thresholds
                    kernels.skim(&search, self.panels.skimmed)
                for i in range(search.row_count):
                    if not skims or promising[i]:
                        inverse_norms[i] = candidates.inverse_norm(row_numbers[i])
                if self.screen is not None:
                    self.screen.forget_rows()
                column = query = 0
                while column < self.panels.column_count:
                    search.queries = self.panels.columns + <size_t>column * search.size
                    search.query_count = min(self.panels.column_count - column, W2V_PANEL)
                    search.thresholds = self.thresholds + column
                    if skims:
                        kernels.promising_cosines(&search)
                    elif self.screen is None:
                        kernels.cosines(&search)
                    else:
                        self.screen.score(&search, column)
                    if self.panels.multiply:
                        query = self.keep_products(&search, row_numbers, query, column)
                    else:
                        self.keep_cosines(&search, row_numbers, column, first, listed)
                    column += W2V_PANEL
                first += search.row_count

    cdef void keep_cosines(
        self, w2v_search* search, const int* rows, int column, int64_t first, const int64_t* among
    ) noexcept nogil:
        cdef uint64_t in_use = ~0ULL >> (W2V_PANEL - search.query_count), lanes
        cdef int i, lane, query
        cdef Match match
        cdef float score
        for i in range(search.row_count):
            lanes = search.promising[i] & in_use
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                query, score = column + lane, search.scores[i * W2V_PANEL + lane]
                if score > self.thresholds[query]:
                    offer(self.heaps.at(query), self.heaps.top, match_of(score, rows[i]))
                    self.thresholds[query] = max(self.thresholds[query], self.heaps.least(query))
                if score > search.row_thresholds[i]:
                    match = match_of(score, among[self.first + query])
                    offer(self.earlier.at(first + i), self.heaps.top, match)
                    (<float*>search.row_thresholds)[i] = self.earlier.least(first + i)

    cdef int keep_products(
        self, w2v_search* search, const int* rows, int query, int column
    ) noexcept nogil:
        """Returns the first query of the next panel."""
        cdef int i
        cdef float score
        while query < self.panels.query_count:
            if self.panels.first_column[query] >= column + W2V_PANEL:
                break
            for i in range(search.row_count):
                score = self.panels.product(query, search.scores + i * W2V_PANEL)
                if not isnan(score):
                    offer(self.heaps.at(query), self.heaps.top, match_of(score, rows[i]))
            query += 1
        return query
