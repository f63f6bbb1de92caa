"""Turns a chunk of word ids into windows: subsampling first, then a radius for each centre.

A token's fate depends only on the epoch and its position. So a chunk can work out its
neighbours' words for itself, and no window breaks where two chunks meet.
"""

import numpy as np

from libc.string cimport memmove

from word2vec_cli._kernels cimport prefetch


cdef enum:
    PREFETCHED_TOKENS = 512


cdef struct Sieve:
    const uint32_t* keep
    uint32_t last, left_out
    uint64_t key


cdef inline bint survives(Sieve sieve, uint32_t word, uint64_t position) noexcept nogil:
    cdef uint32_t threshold = sieve.keep[min(word, sieve.last)]
    return (random_bits(sieve.key, position) >> 33 < threshold) & (word != sieve.left_out)


cdef class Windows:
    def __init__(self, task, schedule):
        self.ids, self.keep, self.left_out = task.ids, task.keep, task.layout.words
        self.chunk_tokens, self.chunks = schedule.chunk_tokens, schedule.chunks
        self.radius, self.full = task.settings.radius, task.settings.full_windows
        self.capacity = self.chunk_tokens + 2 * self.radius + 1
        self.arena = Arena()
        self.words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))
        self.first = <int32_t*>self.arena.take(self.capacity * sizeof(int32_t))
        self.end = <int32_t*>self.arena.take(self.capacity * sizeof(int32_t))

    cdef void load(self, const Epoch* epoch, int64_t visit) noexcept nogil:
        cdef const uint32_t* ids = &self.ids[0]
        cdef Sieve sieve = Sieve(&self.keep[0], self.keep.shape[0] - 1, self.left_out, epoch.key)
        cdef uint32_t* words = self.words
        cdef int32_t* first = self.first
        cdef int32_t* end = self.end
        cdef int64_t chunk = (epoch.offset + visit * epoch.stride) % self.chunks
        cdef int64_t start = chunk * self.chunk_tokens, at
        cdef int64_t stop = min(start + self.chunk_tokens, self.ids.shape[0])
        cdef int32_t radius = self.radius, count = radius, left = radius, i, reach, edge
        cdef int32_t shortest = radius if self.full else 1

        # The next visit's text is far away, and will be wanted soon.
        at = (chunk + epoch.stride) % self.chunks * self.chunk_tokens
        for i in range(0, min(self.chunk_tokens, PREFETCHED_TOKENS, self.ids.shape[0] - at), 16):
            prefetch(ids + at + i)

        for at in range(start, stop):
            words[count] = ids[at]
            count += survives(sieve, ids[at], at)
        self.first_centre, self.end_centre = radius, count
        if count == radius:
            self.word_count = 0
            return

        at = start - 1
        while at >= 0 and left > 0 and words[left] != 0:
            words[left - 1] = ids[at]
            left -= survives(sieve, ids[at], at)
            at -= 1
        at = stop
        while at < self.ids.shape[0] and count < self.end_centre + radius and words[count - 1] != 0:
            words[count] = ids[at]
            count += survives(sieve, ids[at], at)
            at += 1
        if left:
            memmove(words, words + left, (count - left) * sizeof(uint32_t))
        self.word_count = count = count - left
        self.first_centre -= left
        self.end_centre -= left

        # Radii go round from a random start. Each is as uniform as an independent draw would be,
        # and the CPU can predict how long the loops over a window run.
        reach = shortest + below(radius - shortest + 1, random_bits(sieve.key, ~chunk))
        # No window crosses a line end, and a line end has no window.
        edge = 0
        for i in range(count):
            reach = reach + 1 if reach < radius else shortest
            edge = edge if words[i] else i + 1
            first[i], end[i] = min(i, max(edge, i - reach)), i + 1 + reach
        edge = count
        for i in range(count - 1, -1, -1):
            edge = edge if words[i] else i
            end[i] = max(i + 1, min(edge, end[i]))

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
