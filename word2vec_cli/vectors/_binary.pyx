"""Finds the rows of a binary vector file, and stops at the first that does not add up."""

cimport cython
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcpy

from word2vec_cli.core._kernels cimport prefetch
from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span
from word2vec_cli.vectors._vectors cimport Vectors

from word2vec_cli.core.limits import MAX_STORED_WORD_BYTES


cdef enum:
    ROWS_AHEAD = 12
    PHRASE_BYTES = 256  # how far a word is followed past a space in it
    NEAR_BYTES = 40  # and how soon its next space must come

cdef int64_t longest_word = MAX_STORED_WORD_BYTES


cpdef inline bint is_sane(double value) noexcept nogil:
    """Of four bytes that are not a number as it was written, 70% read as one outside this range."""
    return (1e-15 < fabs(value) < 1e8) | (value == 0) | (not isfinite(value))


cdef inline float value_at(const char* place) noexcept nogil:
    cdef float value
    memcpy(&value, place, 4)
    return value


cdef inline const char* end_of_text(const char* text, const char* end) noexcept nogil:
    """The first space or control byte, or the first that breaks the shape of UTF-8."""
    cdef int length, i
    while text < end and <uint8_t>text[0] > c" ":
        length = 1 + (<uint8_t>text[0] >= 0xC2) + (<uint8_t>text[0] >= 0xE0)
        length += <uint8_t>text[0] >= 0xF0
        if text + length > end or 0x7F <= <uint8_t>text[0] < 0xC2:
            break
        for i in range(1, length):
            if text[i] & 0xC0 != 0x80:
                return text
        text += length
    return text


def is_wordlike(bytes word):
    cdef const char* text = word
    return end_of_text(text, text + len(word)) == text + len(word)


@cython.final
cdef class BinaryRows:
    cdef Vectors vectors
    cdef readonly int64_t most
    cdef int64_t row_bytes
    cdef int ending_bytes  # a row ends in nothing, in LF or in CRLF
    cdef bint sane  # whether the first rows' values were, so that others' can be doubted
    cdef const char* end

    def __init__(self, Vectors vectors, bytes ending, bint sane, int64_t most):
        self.vectors, self.most, self.row_bytes = vectors, most, 4 * vectors.size
        self.ending_bytes, self.sane = len(ending), sane

    cdef inline const char* next_row(self, const char* values) noexcept nogil:
        """NULL if the row does not end as the others do. The last may lack its ending."""
        cdef const char* at = values + self.row_bytes
        if at > self.end:
            return NULL
        if at == self.end:
            return at
        at += self.ending_bytes == 2 and at[0] == c"\r" and at + 1 < self.end
        if at[0] != c"\n" and self.ending_bytes:
            return NULL
        return at + (at[0] == c"\n")

    cdef int odd_values(self, const char* values) noexcept nogil:
        cdef int count = 0, d
        for d in range(self.vectors.size):
            count += not is_sane(value_at(values + 4 * d))
        return count

    cdef bint adds_up(self, const char* values) noexcept nogil:
        """Whether sane values start here, and then the next row's word."""
        cdef const char* word = self.next_row(values)
        if not word:
            return False
        word = end_of_text(word, self.end)
        return (word == self.end or word[0] == c" ") and not self.odd_values(values)

    cdef inline const char* values_after(self, const char* space) noexcept nogil:
        """They follow the first space, unless only a later one makes the row add up: gensim writes
        words such as `barn owl`."""
        cdef const char* later = space
        cdef const char* limit = min(space + PHRASE_BYTES, self.end - 1)
        cdef int64_t near = min(limit - space, NEAR_BYTES)
        if self.ending_bytes and self.next_row(space + 1):
            return space + 1
        if not self.ending_bytes and not memchr(space + 1, c" ", near):
            return space + 1
        while later < limit:
            later = end_of_text(later + 1, limit)
            if later[0] != c" " or self.adds_up(space + 1):
                break
            if self.adds_up(later + 1):
                return later + 1
        return space + 1

    cdef inline bint is_garbled(self, const char* values) noexcept nogil:
        """A row that gained or lost a byte. Its last value lies beside the next word, so looking at
        that one costs no cache miss."""
        if self.ending_bytes or not self.sane or is_sane(value_at(values + self.row_bytes - 4)):
            return False
        cdef int huge = 0, d
        for d in range(self.vectors.size):  # weight decay can leave a row of tiny values
            huge += fabs(value_at(values + 4 * d)) > 1e8
        return huge > 0 and self.odd_values(values) > 2

    def scan(self, const unsigned char[::1] data, int64_t start, int64_t offset, bint last):
        """Adds the rows in data[start:], which lies at `offset` in the storage, and returns where
        they end. Unless this is the `last` of the data, a row needs a view of what follows it."""
        if start < data.shape[0]:
            with nogil:
                self.end = <const char*>&data[0] + data.shape[0]
                start = self.add_rows(<const char*>&data[0], start, offset, last)
        return start

    cdef int64_t add_rows(
        self, const char* text, int64_t start, int64_t offset, bint last
    ) except -1 nogil:
        cdef w2v_span words[W2V_SPAN_BATCH]
        cdef int64_t offsets[W2V_SPAN_BATCH]
        cdef const char* at = text + start
        cdef const char* batch_start = at
        cdef const char* values
        cdef int64_t needed = 1 + self.row_bytes + (0 if last else 2 * PHRASE_BYTES), ahead
        cdef int count = W2V_SPAN_BATCH
        while count == W2V_SPAN_BATCH:
            # Where a later word starts is not known yet, but the last batch gives a good guess.
            count, ahead, batch_start = 0, ROWS_AHEAD * (at - batch_start) // W2V_SPAN_BATCH, at
            while count < W2V_SPAN_BATCH and self.vectors.count + count < self.most:
                prefetch(at + ahead - 24)
                prefetch(at + ahead + 40)
                prefetch(at + ahead + (40 if self.ending_bytes else 104))
                values = <const char*>memchr(at, c" ", min(self.end - at, longest_word + 1))
                if not values or self.end - values < needed:
                    break
                values = self.values_after(values)
                if not self.next_row(values) or self.is_garbled(values):
                    break
                words[count] = w2v_span(at, values - 1 - at)
                offsets[count] = offset + (values - text)
                at = self.next_row(values)
                count += 1
            self.vectors.add_rows(words, offsets, count, self.end)
        return at - text
