"""The per-token loops of phrase finding. A pair is two neighbouring ids, kept as eight bytes."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span
from word2vec_cli.core._table cimport ABSENT, WordTable


def count_pairs(
    WordTable pairs, const uint32_t[::1] ids, const uint8_t[::1] eligible, uint32_t part,
    uint32_t parts,
):
    """Counts the pairs of eligible words that fall to this part."""
    cdef w2v_span batch[W2V_SPAN_BATCH]
    cdef uint32_t numbers[W2V_SPAN_BATCH]
    cdef Py_ssize_t at = 0, last = ids.shape[0] - 1, count, i
    cdef uint32_t mixed
    cdef bint ours
    with nogil:
        while at < last:
            count = 0
            while count < W2V_SPAN_BATCH and at < last:
                mixed = (ids[at] * 0x85EBCA6BU + ids[at + 1]) * 0x9E3779B1U
                batch[count].start, batch[count].length = <const char*>&ids[at], 8
                ours = <uint64_t>mixed * parts >> 32 == part
                count += eligible[ids[at]] & eligible[ids[at + 1]] & ours
                at += 1
            pairs.look_up(batch, count, <const char*>&ids[last], True, numbers)
            for i in range(count):
                pairs.counts()[numbers[i]] += 1


def join_phrases(
    WordTable words, WordTable phrases, const uint8_t[::1] starts_phrase, const uint32_t[::1] ids,
    int64_t at, int64_t end,
):
    """The text of ids[at:end] with its phrases joined, and where the next stretch starts."""
    cdef size_t room = 0
    cdef int64_t i, last = ids.shape[0] - 1  # always a line end
    cdef bint joins, was_joined = False
    cdef uint32_t phrase
    cdef w2v_span word, pair
    for i in range(at, min(end, last) + 1):
        room += words.span(ids[i]).length + 1
    result = PyBytes_FromStringAndSize(NULL, room)
    cdef char* start = result
    cdef char* out = start
    while at < end or was_joined:
        if ids[at]:
            word = words.span(ids[at])
            memcpy(out, word.start, word.length)
            out += word.length
            joins = starts_phrase[ids[at]] and not was_joined
            if joins:
                pair = w2v_span(<const char*>&ids[at], 8)
                phrases.look_up(&pair, 1, <const char*>&ids[last], False, &phrase)
                joins = phrase != <uint32_t>ABSENT
            out[0] = c"_" if joins else c" "
            out += ids[at + 1] != 0
            was_joined = joins
        else:
            out[0] = c"\n"
            out += 1
        at += 1
    return memoryview(result)[:out - start], at
