"""The per-token loops of encoding."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint32_t

from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span, w2v_split_words
from word2vec_cli.core._table cimport WordTable

from word2vec_cli.core.words import LINE_END


# Padded, because the table reads a whole key's worth of bytes from a word's start.
cdef bytes padded_line_end = LINE_END.ljust(16)
cdef w2v_span line_end = w2v_span(padded_line_end, len(LINE_END))


def count_block(WordTable table, bytes text):
    """Counts a block's words, and returns their ids as uint32. A line end counts as `</s>`."""
    cdef const char* cursor = text
    cdef const char* end = cursor + len(text)
    cdef w2v_span spans[W2V_SPAN_BATCH]
    cdef size_t count, i, total = 0
    # No block has more tokens than bytes. Pages that are not used cost nothing.
    result = PyBytes_FromStringAndSize(NULL, 4 * len(text))
    cdef uint32_t* ids = <uint32_t*><char*>result
    cdef int64_t* counts
    with nogil:
        while True:
            count = w2v_split_words(&cursor, end, spans)
            if not count:
                break
            for i in range(count):
                if not spans[i].length:
                    spans[i] = line_end
            table.look_up(spans, count, end, True, ids + total)
            counts = table.counts()
            for i in range(total, total + count):
                counts[ids[i]] += 1
            total += count
    return memoryview(result)[:4 * total]


def renumber(const uint32_t[::1] ids, const uint32_t[::1] new_ids):
    """new_ids[ids], as bytes."""
    result = PyBytes_FromStringAndSize(NULL, 4 * ids.shape[0])
    cdef uint32_t* out = <uint32_t*><char*>result
    cdef Py_ssize_t i
    with nogil:
        for i in range(ids.shape[0]):
            out[i] = new_ids[ids[i]]
    return result
