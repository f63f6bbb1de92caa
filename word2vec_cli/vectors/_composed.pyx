"""The vectors of a subword model. Each is the mean of some rows of the file, and is worked out
when it is first needed."""

from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memchr, memcmp, memcpy, memset

from word2vec_cli.core._kernels cimport active_kernels, w2v_kernels
from word2vec_cli.core._memory cimport Arena
from word2vec_cli.core._ngrams cimport Scheme, hash_ngrams, most_ngrams
from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span
from word2vec_cli.core._table cimport ABSENT
from word2vec_cli.vectors._vectors cimport Vectors


cdef extern from "<alloca.h>" nogil:
    """
    #define set_after_writes(flag) __atomic_store_n(flag, 1, __ATOMIC_RELEASE)
    """
    void* alloca(size_t size)
    void set_after_writes(char* flag)


cdef enum:
    AFTER_WORD = 10  # a NUL, the count and the type
    # This bounds the stack that one word takes. Words with more keep their first n-grams.
    MOST_NGRAMS = 1 << 16


def skip_entries(const unsigned char[::1] data, Py_ssize_t at, Py_ssize_t count):
    """Where so many entries of the dictionary end, or -1 if the data ends first."""
    cdef const unsigned char* end
    for _ in range(count):
        if at >= data.shape[0]:
            return -1
        end = <const unsigned char*>memchr(&data[at], 0, data.shape[0] - at)
        at = end - &data[0] + AFTER_WORD if end else data.shape[0] + 1
    return at if at <= data.shape[0] else -1


cdef class ComposedVectors(Vectors):
    cdef readonly object scheme
    cdef const unsigned char[::1] data
    cdef const char* raw_rows
    cdef Py_ssize_t dictionary, model_words, words_read
    cdef Scheme rule
    cdef bint line_end_has_ngrams
    cdef Vectors past_the_limit
    cdef Arena arena
    cdef const w2v_kernels* kernels

    def __init__(self, str name, const unsigned char[::1] data, layout, Py_ssize_t most):
        """`layout` must have been checked against the data."""
        super().__init__(name, "fasttext", layout.size)
        self.data, self.dictionary, self.model_words = data, layout.dictionary, layout.words
        self.raw_rows = <const char*>&data[0] + <Py_ssize_t>layout.matrix
        self.scheme, self.rule = layout.scheme, layout.scheme._asdict()
        self.line_end_has_ngrams, self.kernels = layout.line_end_has_ngrams, active_kernels()
        self.composes = self.rule.bucket > 0
        self.past_the_limit, self.arena = Vectors(name, "", self.size), Arena()
        self.words_read = most = min(most, self.model_words)
        cdef const char* cursor = <const char*>&data[0] + self.dictionary
        cursor = self.read_words(self, cursor, most)
        self.read_words(self.past_the_limit, cursor, self.model_words - most)
        self.base = <const char*>self.arena.take(most * self.size * sizeof(float))
        self.is_filled = <char*>self.arena.take(most)

    cdef const char* read_words(self, Vectors into, const char* cursor, size_t count) except NULL:
        cdef const char* end = <const char*>&self.data[0] + self.data.shape[0]
        cdef w2v_span words[W2V_SPAN_BATCH]
        cdef int64_t offsets[W2V_SPAN_BATCH]
        cdef size_t first, batch, i
        cdef const char* word_end
        into.expect(count)
        for first in range(0, count, W2V_SPAN_BATCH):
            batch = min(count - first, <size_t>W2V_SPAN_BATCH)
            for i in range(batch):
                word_end = <const char*>memchr(cursor, 0, max(end - cursor, 0))
                if not word_end:
                    raise EOFError  # the file has changed since it was checked
                words[i] = w2v_span(cursor, word_end - cursor)
                offsets[i] = (first + i) * self.size * sizeof(float)
                cursor = word_end + AFTER_WORD
            into.add_rows(words, offsets, batch, end)
        return cursor

    cdef void compose(self, w2v_span word, Py_ssize_t own_row, float* vector) noexcept nogil:
        """The mean of the word's own row, unless that is -1, and its n-grams'."""
        cdef size_t row_bytes = self.size * sizeof(float), count = 0, i
        word.length = min(word.length, 2 * MOST_NGRAMS // (most_ngrams(self.rule, 0) or 1))
        cdef size_t room = most_ngrams(self.rule, word.length) + 1
        cdef uint32_t* buckets = <uint32_t*>alloca(room * sizeof(uint32_t))
        cdef const char** rows = <const char**>alloca(room * sizeof(char*))
        if self.line_end_has_ngrams or word.length != 4 or memcmp(word.start, b"</s>", 4):
            count = hash_ngrams(self.rule, word, buckets)
        for i in range(count):
            rows[i] = self.raw_rows + (self.model_words + buckets[i]) * row_bytes
        if own_row >= 0:
            rows[count] = self.raw_rows + own_row * row_bytes
            count += 1
        memset(vector, 0, row_bytes)
        self.kernels.add_rows(vector, rows, count, self.size, 1.0 / (count or 1))

    cdef void fill(self, Py_ssize_t row) noexcept nogil:
        # Threads may fill a row at the same time, so it is never seen half summed.
        cdef float* vector = <float*>alloca(self.size * sizeof(float))
        self.compose(self.spelling(row), row, vector)
        memcpy(<float*>self.base + row * self.size, vector, self.size * sizeof(float))
        set_after_writes(&self.is_filled[row])

    cdef bint compose_unknown(self, w2v_span word, float* vector) noexcept nogil:
        cdef uint32_t later
        cdef Py_ssize_t own_row = -1, d
        if not (self.composes and word.length):
            return False
        self.past_the_limit.words.look_up(&word, 1, word.start + word.length, False, &later)
        if later != <uint32_t>ABSENT:
            own_row = self.words_read + (<int64_t*>self.past_the_limit.first_row_buffer.data)[later]
        self.compose(word, own_row, vector)
        for d in range(self.size):
            if vector[d]:
                return True
        return False  # nothing was learned of any of its n-grams

    def add_composed(self, words):
        added = {word: self.vector_of(word) for word in words if self.is_composed(word)}
        cdef bytes values = b"".join(added.values())
        cdef char* rows = <char*>memcpy(self.arena.take(len(values)), <char*>values, len(values))
        cdef char* is_filled = <char*>self.arena.take(self.count + len(added))
        memset(is_filled + self.count, True, len(added))
        self.is_filled = <char*>memcpy(is_filled, self.is_filled, self.count)
        self.add_words(added, rows - self.base, self.size * sizeof(float))

    def counts(self):
        cdef bytearray counts = bytearray(8 * self.count)
        cdef Py_ssize_t at = self.dictionary, row
        for row in range(self.words_read):
            at += self.spelling(row).length + AFTER_WORD
            memcpy(<char*>counts + 8 * row, &self.data[at - AFTER_WORD + 1], 8)
        return memoryview(counts).cast("q")

    def bucket_rows(self):
        """The bytes of the buckets' rows."""
        cdef Py_ssize_t row_bytes = self.size * sizeof(float)
        start = self.raw_rows - <const char*>&self.data[0] + self.model_words * row_bytes
        return self.data[start:start + self.rule.bucket * row_bytes]
