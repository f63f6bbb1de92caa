"""The best rows of each query: in heaps during a search, and then in order."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport INT64_MIN
from libc.string cimport memcpy

from word2vec_cli.core._scanners cimport W2V_NUMBER_BYTES, w2v_format_fixed, w2v_span
from word2vec_cli.vectors._vectors cimport Vectors


cdef class Heaps:
    def __init__(self, Py_ssize_t count, int top, float least):
        cdef Py_ssize_t i
        self.count, self.top, self.arena = count, top, Arena()
        self.matches = <Match*>self.arena.take(count * top * sizeof(Match))
        for i in range(count * top):
            self.matches[i] = match_of(least, -1)

    def absorb(self, Heaps other, Py_ssize_t first=0):
        """Takes in the other's heaps, from its `first` on."""
        cdef Py_ssize_t query, i
        with nogil:
            for query in range(self.count):
                for i in range(self.top):
                    offer(self.at(query), self.top, other.at(first + query)[i])

    def sort(self):
        """Puts each query's best first, after which they are no longer heaps."""
        cdef Py_ssize_t query
        cdef int size
        cdef Match* heap
        cdef Match last
        with nogil:
            for query in range(self.count):
                heap = self.at(query)
                for size in range(self.top - 1, 0, -1):
                    last, heap[size], heap[0] = heap[size], heap[0], INT64_MIN
                    offer(heap, size, last)

    def best(self, Py_ssize_t query, excluded, int count):
        """After `sort`."""
        cdef Match* found = self.at(query)
        cdef int size = self.top, kept, i
        cdef Py_ssize_t row
        for row in (-1, *excluded):
            kept = 0
            for i in range(size):
                found[kept] = found[i]
                kept += row_of(found[i]) != row
            size = kept
        return Matches((<char*>found)[:min(size, count) * sizeof(Match)])


@cython.final
cdef class Matches:
    """(row, score) pairs, the best first."""

    cdef bytes data

    def __init__(self, bytes data=b""):
        self.data = data

    def __len__(self):
        return len(self.data) // sizeof(Match)

    def __iter__(self):
        cdef const Match* found = <const Match*><char*>self.data
        return iter([(row_of(found[i]), score_of(found[i])) for i in range(len(self))])

    def rows(self):
        """As the bytes of int32."""
        cdef const Match* found = <const Match*><char*>self.data
        cdef size_t count = len(self), i
        rows = PyBytes_FromStringAndSize(NULL, count * sizeof(int32_t))
        for i in range(count):
            (<int32_t*><char*>rows)[i] = row_of(found[i])
        return rows

    def as_lines(self, bytes prefix, Vectors vectors):
        """For each: the prefix, the word with any tab or line end spelled out, a tab, the score."""
        cdef const Match* found = <const Match*><char*>self.data
        cdef size_t count = len(self), prefix_bytes = len(prefix), room = 0, i, at
        cdef w2v_span word
        for i in range(count):
            word = vectors.spelling(row_of(found[i]))
            room += prefix_bytes + 2 * word.length + W2V_NUMBER_BYTES + 2
        lines = PyBytes_FromStringAndSize(NULL, room)
        cdef char* out = lines
        for i in range(count):
            out = <char*>memcpy(out, <char*>prefix, prefix_bytes) + prefix_bytes
            word = vectors.spelling(row_of(found[i]))
            for at in range(word.length):
                out[0] = word.start[at]
                if out[0] in b"\t\n\r":
                    out[0], out[1] = c"\\", (<const char*>b"tn..r")[out[0] - c"\t"]
                    out += 1
                out += 1
            out[0] = c"\t"
            out = w2v_format_fixed(out + 1, score_of(found[i]))
            out[0] = c"\n"
            out += 1
        return lines[:out - <char*>lines]
