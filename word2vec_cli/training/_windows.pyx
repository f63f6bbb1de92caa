"""Turns a chunk of word ids into windows: subsampling first, then a radius for each centre.

A token's fate depends only on the epoch and its position. So a chunk can work out its
neighbours' words for itself, and no window breaks where two chunks meet.
"""

import numpy as np

from libc.string cimport memmove

from word2vec_cli._kernels cimport prefetch


cdef inline bint survives(const uint32_t* keep, uint32_t word, uint64_t bits) noexcept nogil:
    return bits >> 33 < keep[word]


cdef class Windows:
    def __init__(self, task, schedule):
        self.ids, self.keep = task.ids, task.keep
        self.chunk_tokens, self.chunks = schedule.chunk_tokens, schedule.chunks
        self.radius, self.full = task.settings.radius, task.settings.full_windows
        self.capacity = self.chunk_tokens + 2 * self.radius + 1
        self.arena = Arena()
        self.words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))
        self.first = <int32_t*>self.arena.take(self.capacity * sizeof(int32_t))
        self.end = <int32_t*>self.arena.take(self.capacity * sizeof(int32_t))

    cdef void load(self, const Epoch* epoch, int64_t visit) noexcept nogil:
        cdef const uint32_t* ids = &self.ids[0]
        cdef const uint32_t* keep = &self.keep[0]
        cdef uint32_t* words = self.words
        cdef int32_t* first = self.first
        cdef int32_t* end = self.end
        cdef uint64_t key = epoch.key, bits
        cdef int64_t chunk = (epoch.offset + visit * epoch.stride) % self.chunks
        cdef int64_t start = chunk * self.chunk_tokens, at
        cdef int64_t stop = min(start + self.chunk_tokens, self.ids.shape[0])
        cdef int32_t radius = self.radius, count = radius, left = radius, i, reach, edge
        cdef uint32_t choices = 1 if self.full else radius
        prefetch(ids + (chunk + epoch.stride) % self.chunks * self.chunk_tokens)

        for at in range(start, stop):
            bits = random_bits(key, at)
            words[count] = ids[at]
            end[count] = radius - below(choices, <uint32_t>bits)  # its radius, for now
            count += survives(keep, ids[at], bits)
        self.first_centre, self.end_centre = radius, count
        if count == radius:
            self.word_count = 0
            return

        at = start - 1
        while at >= 0 and left > 0 and words[left] != 0:
            words[left - 1] = ids[at]
            left -= survives(keep, ids[at], random_bits(key, at))
            at -= 1
        at = stop
        while at < self.ids.shape[0] and count < self.end_centre + radius and words[count - 1] != 0:
            words[count] = ids[at]
            count += survives(keep, ids[at], random_bits(key, at))
            at += 1
        if left:
            memmove(words, words + left, (count - left) * sizeof(uint32_t))
            memmove(end, end + left, (count - left) * sizeof(int32_t))
        self.word_count = count = count - left
        self.first_centre -= left
        self.end_centre -= left

        # No window crosses a line end, and a line end has no window.
        edge = 0
        for i in range(self.end_centre):
            edge = edge if words[i] else i + 1
            first[i] = min(i, max(edge, i - end[i]))
        edge = count
        for i in range(count - 1, self.first_centre - 1, -1):
            edge = edge if words[i] else i
            reach = end[i] if i < self.end_centre else 0
            end[i] = max(i + 1, min(edge, i + 1 + reach))

    cdef double rate(self, const Epoch* epoch, int64_t visit, int32_t centre) noexcept nogil:
        cdef double within = (centre - self.first_centre) / <double>(
            self.end_centre - self.first_centre + 1
        )
        cdef double progress = (visit + within) / self.chunks
        return epoch.first_rate + (epoch.last_rate - epoch.first_rate) * progress

    def of_visit(self, epoch, int64_t visit):
        """Returns (words, centres, first, end, rates), for the centres that have any context."""
        cdef Epoch settings = epoch._asdict()
        self.load(&settings, visit)
        centres = [
            i for i in range(self.first_centre, self.end_centre) if self.end[i] - self.first[i] > 1
        ]
        return (
            np.array([self.words[i] for i in range(self.word_count)], np.intp),
            np.array(centres, np.intp),
            np.array([self.first[i] for i in centres], np.intp),
            np.array([self.end[i] for i in centres], np.intp),
            np.array([self.rate(&settings, visit, i) for i in centres]),
        )
