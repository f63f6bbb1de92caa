"""Turns a chunk of word ids into windows: subsampling first, then a radius for each centre.

A token's fate depends only on the epoch and its position. So a chunk can work out its
neighbours' words for itself, and no window breaks where two chunks meet.
"""

import numpy as np

from libc.string cimport memmove

from word2vec_cli._kernels cimport prefetch


cdef enum:
    PREFETCHED_TOKENS = 512
    SPAN_TOKENS = 1024  # loaded at once, in whole chunks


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
        self.span_chunks = max(1, SPAN_TOKENS // self.chunk_tokens)
        self.capacity = self.span_chunks * (self.chunk_tokens + 2 * self.radius) + 1
        self.arena = Arena()
        self.words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))
        self.windows = <Window*>self.arena.take(self.capacity * sizeof(Window))
        self.centre_words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))

    cdef void load(self, const Epoch* epoch, int64_t first_visit, int64_t end) noexcept nogil:
        """Takes up to `span_chunks` visits."""
        cdef int64_t visit
        cdef Py_ssize_t i
        self.word_count = self.count = 0
        for visit in range(first_visit, end):
            self.add_chunk(epoch, visit)
        for i in range(self.count):
            self.centre_words[i] = self.words[self.windows[i].centre]

    cdef void add_chunk(self, const Epoch* epoch, int64_t visit) noexcept nogil:
        cdef const uint32_t* ids = &self.ids[0]
        cdef Sieve sieve = Sieve(&self.keep[0], self.keep.shape[0] - 1, self.left_out, epoch.key)
        cdef uint32_t* words = self.words + self.word_count
        cdef Window* window = self.windows + self.count
        cdef int64_t chunk = (epoch.offset + visit * epoch.stride) % self.chunks
        cdef int64_t start = chunk * self.chunk_tokens, at
        cdef int64_t stop = min(start + self.chunk_tokens, self.ids.shape[0])
        cdef int32_t radius = self.radius, count = radius, left = radius, i, reach
        cdef int32_t base, first_centre, end_centre, line_start, line_end, first
        cdef int32_t shortest = radius if self.full else 1

        # The next visit's text is far away, and will be wanted soon.
        at = (chunk + epoch.stride) % self.chunks * self.chunk_tokens
        for i in range(0, min(self.chunk_tokens, PREFETCHED_TOKENS, self.ids.shape[0] - at), 16):
            prefetch(ids + at + i)

        for at in range(start, stop):
            words[count] = ids[at]
            count += survives(sieve, ids[at], at)
        end_centre = count
        if count == radius:
            return

        at = start - 1
        while at >= 0 and left > 0 and words[left] != 0:
            words[left - 1] = ids[at]
            left -= survives(sieve, ids[at], at)
            at -= 1
        at = stop
        while at < self.ids.shape[0] and count < end_centre + radius and words[count - 1] != 0:
            words[count] = ids[at]
            count += survives(sieve, ids[at], at)
            at += 1
        if left:
            memmove(words, words + left, (count - left) * sizeof(uint32_t))
        first_centre, end_centre, count = radius - left, end_centre - left, count - left
        base = self.word_count
        self.word_count += count

        # Radii go round from a random start. Each is as uniform as an independent draw would be,
        # and the CPU can predict how long the loops over a window run.
        reach = shortest + below(radius - shortest + 1, random_bits(sieve.key, ~chunk))
        # No window crosses a line end, and a line end has no window.
        line_start = line_end = 0
        while line_end < end_centre:
            while line_end < count and words[line_end]:
                line_end += 1
            for i in range(max(line_start, first_centre), min(line_end, end_centre)):
                reach = reach + 1 if reach < radius else shortest
                first = max(line_start, i - reach)
                window[0] = Window(base + first, min(line_end - 1, i + reach) - first, base + i)
                window += window.count > 0
            line_start = line_end = line_end + 1
        self.count = window - self.windows

    cdef double rate(self, const Epoch* epoch, double visit) noexcept nogil:
        return epoch.first_rate + (epoch.last_rate - epoch.first_rate) * visit / self.chunks

    def of_visit(self, epoch, int64_t visit):
        """Returns the words, and for each window its centre, first word, end and rate."""
        cdef Epoch settings = epoch._asdict()
        self.load(&settings, visit, visit + 1)
        rates = self.rate(&settings, visit), self.rate(&settings, visit + 1)
        windows = [self.windows[i] for i in range(self.count)]
        return (
            np.array([self.words[i] for i in range(self.word_count)], np.intp),
            np.array([each["centre"] for each in windows], np.intp),
            np.array([each["first"] for each in windows], np.intp),
            np.array([each["first"] + each["count"] + 1 for each in windows], np.intp),
            np.linspace(*rates, self.count, endpoint=False),
        )
