"""Scans of the vocabulary: what a mistyped word may have meant, and how a word may go on."""

from libc.string cimport memcmp

from word2vec_cli.core._scanners cimport w2v_span
from word2vec_cli.core._table cimport WordTable


cdef inline char folded(char byte) noexcept nogil:
    if byte == c" " or byte == c"-":
        return c"_"
    return byte + 32 if c"A" <= byte <= c"Z" else byte


cdef int edits(w2v_span a, w2v_span b) noexcept nogil:
    """0 or 1 changed, added, dropped or swapped bytes apart from case; otherwise 2."""
    cdef size_t shorter = min(a.length, b.length), head = 0, tail = 0
    if max(a.length, b.length) > shorter + 1:
        return 2
    while head < shorter and folded(a.start[head]) == folded(b.start[head]):
        head += 1
    while head + tail < shorter:
        if folded(a.start[a.length - 1 - tail]) != folded(b.start[b.length - 1 - tail]):
            break
        tail += 1
    cdef size_t differing = max(a.length, b.length) - head - tail
    if differing == 2 and a.length == b.length:
        if a.start[head] == b.start[head + 1] and a.start[head + 1] == b.start[head]:
            return 1
    return min(differing, <size_t>2)


def near_spellings(WordTable words, bytes word):
    """The words that differ only in case, then those a typo away."""
    cdef w2v_span wanted = w2v_span(word, len(word))
    cdef Py_ssize_t id
    cdef int distance
    found = [], []
    for id in range(words.size):
        distance = edits(wanted, words.span(id))
        if distance < 2:
            found[distance].append(words[id])
    return found[0] + found[1]


def starting_with(WordTable words, bytes prefix, Py_ssize_t most):
    """The first words that start with `prefix`."""
    cdef const char* wanted = prefix
    cdef size_t length = len(prefix)
    cdef Py_ssize_t id
    found = []
    for id in range(words.size):
        if words.span(id).length >= length and memcmp(words.span(id).start, wanted, length) == 0:
            found.append(words[id])
            if len(found) == most:
                break
    return found
