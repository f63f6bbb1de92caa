"""Turns a chunk of word ids into windows: subsampling first, then a radius for each centre.

A token's fate depends only on the epoch and its position. So a chunk can work out its
neighbours' words for itself, and no window breaks where two chunks meet.

With -window 0 a context is a sample of the centre's line, of the size of a full window.
"""

import numpy as np

from libc.string cimport memmove

from word2vec_cli.core._kernels cimport W2V_TILE_INPUTS, prefetch
from word2vec_cli.core._random cimport below, random_bits


cdef enum:
    PREFETCHED_TOKENS = 512
    LOADED_TOKENS = 1024  # loaded at once, in whole chunks
    TRIES_PER_SAMPLED_WORD = 4  # subsampling may have dropped the word at a sampled position


cdef inline bint survives(Sieve sieve, int64_t position) noexcept nogil:
    cdef uint32_t word = sieve.ids[position], threshold = sieve.keep[min(word, sieve.last)]
    if sieve.merge_runs and position and word == sieve.ids[position - 1]:
        return False
    return (random_bits(sieve.key, position) >> 33 < threshold) & (word != sieve.left_out)


def repeats(const uint32_t[::1] words):
    return repeats_among(&words[0], words.shape[0]) if words.shape[0] else 1


cdef float repeats_among(const uint32_t* words, int32_t count) noexcept nogil:
    """How many times a word stands in the tile around it, on average. The least is 1."""
    cdef int32_t same = 0, apart, i
    for apart in range(1, W2V_TILE_INPUTS // 2 + 1):
        for i in range(count - apart):
            same += words[i] == words[i + apart]
    return 1 + 2.0 * same / max(count, 1)


cdef inline int64_t line_at(const int64_t[::1] line_ends, int64_t position) noexcept nogil:
    """The first line that ends at `position` or later."""
    cdef int64_t low = 0, high = line_ends.shape[0] - 1, middle
    while low < high:
        middle = (low + high) // 2
        if line_ends[middle] < position:
            low = middle + 1
        else:
            high = middle
    return low


cdef class Windows:
    def __init__(self, data, schedule):
        self.ids, self.keep, self.left_out = data.ids, data.keep, data.layout.words
        self.merge_runs = data.lines.merge_runs
        self.chunk_tokens, self.chunks = schedule.chunk_tokens, schedule.chunks
        self.radius, self.full = data.settings.radius, data.settings.full_windows
        self.chunks_at_once = max(1, LOADED_TOKENS // self.chunk_tokens)
        self.whole_lines, self.line_ends = data.settings.window == 0, data.line_ends
        self.capacity = self.chunks_at_once * data.most_words_loaded(self.chunk_tokens) + 1
        self.arena = Arena()
        self.words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))
        self.windows = <Window*>self.arena.take(self.capacity * sizeof(Window))
        self.centre_words = <uint32_t*>self.arena.take(self.capacity * sizeof(uint32_t))

    cdef Sieve sieve(self, uint64_t key) noexcept nogil:
        return Sieve(
            &self.ids[0], &self.keep[0], self.keep.shape[0] - 1, self.left_out, self.merge_runs, key
        )

    cdef void load(self, const Epoch* epoch, int64_t first_place, int64_t end) noexcept nogil:
        """Takes up to `chunks_at_once` chunks, by their places in the epoch."""
        cdef int64_t length = self.ids.shape[0], place, chunk, start, stop, ahead, i
        self.word_count = self.count = 0
        for place in range(first_place, end):
            chunk = (epoch.offset + place * epoch.stride) % self.chunks
            # The next chunk is far away, and will be wanted soon.
            ahead = (chunk + epoch.stride) % self.chunks * self.chunk_tokens
            for i in range(0, min(self.chunk_tokens, PREFETCHED_TOKENS, length - ahead), 16):
                prefetch(&self.ids[ahead + i])
            start = chunk * self.chunk_tokens
            stop = min(start + self.chunk_tokens, length)
            if self.whole_lines:
                self.add_line_samples(epoch.key, start, stop)
            else:
                self.add_windows(epoch.key, start, stop)
        for i in range(self.count):
            self.centre_words[i] = self.words[self.windows[i].centre]

    cdef void add_windows(self, uint64_t key, int64_t start, int64_t stop) noexcept nogil:
        cdef const uint32_t* ids = &self.ids[0]
        cdef Sieve sieve = self.sieve(key)
        cdef uint32_t* words = self.words + self.word_count
        cdef Window* window = self.windows + self.count
        cdef int64_t at
        cdef int32_t radius = self.radius, count = radius, left = radius, i, reach
        cdef int32_t base, first_centre, end_centre, line_start, line_end, first
        cdef int32_t shortest = radius if self.full else 1

        for at in range(start, stop):
            words[count] = ids[at]
            count += survives(sieve, at)
        end_centre = count
        if count == radius:
            return

        at = start - 1
        while at >= 0 and left > 0 and words[left] != 0:
            words[left - 1] = ids[at]
            left -= survives(sieve, at)
            at -= 1
        at = stop
        while at < self.ids.shape[0] and count < end_centre + radius and words[count - 1] != 0:
            words[count] = ids[at]
            count += survives(sieve, at)
            at += 1
        if left:
            memmove(words, words + left, (count - left) * sizeof(uint32_t))
        first_centre, end_centre, count = radius - left, end_centre - left, count - left
        base = self.word_count
        self.word_count += count

        # Radii go round from a random start. Each is as uniform as an independent draw would be,
        # and the CPU can predict how long the loops over a window run.
        reach = shortest + below(radius - shortest + 1, random_bits(key, ~start))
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

    cdef void add_line_samples(self, uint64_t key, int64_t start, int64_t stop) noexcept nogil:
        """Goes round each centre's line in even steps from a random position, so that every other
        word is as likely to be met, and a short line is met whole."""
        cdef const uint32_t* ids = &self.ids[0]
        cdef Sieve sieve = self.sieve(key)
        cdef uint32_t* words = self.words
        cdef int32_t wanted = 2 * self.radius, first, count
        cdef int64_t line = line_at(self.line_ends, start), centre, line_start, at
        cdef int64_t others, tries, step, other
        for centre in range(start, stop):
            if ids[centre] == 0:
                line += 1
                continue
            line_start = self.line_ends[line - 1] + 1
            others = self.line_ends[line] - line_start - 1
            if not others or not survives(sieve, centre):
                continue
            tries = min(others, TRIES_PER_SAMPLED_WORD * wanted)
            other, step = random_bits(key, ~centre) % others, others // tries
            first, count = self.word_count, 0
            while tries and count < wanted:
                at = line_start + other
                at += at >= centre
                words[first + count] = ids[at]
                count += survives(sieve, at)
                other += step - others * (other + step >= others)
                tries -= 1
            if count:
                words[first + count] = ids[centre]
                self.windows[self.count] = Window(first, count, first + count)
                self.count += 1
                self.word_count += count + 1

    cdef double rate(self, const Epoch* epoch, double place) noexcept nogil:
        return epoch.first_rate + (epoch.last_rate - epoch.first_rate) * place / self.chunks

    def at_place(self, epoch, int64_t place):
        """Returns the words, and for each window its centre, first word, end and rate."""
        cdef Epoch settings = epoch._asdict()
        self.load(&settings, place, place + 1)
        rates = self.rate(&settings, place), self.rate(&settings, place + 1)
        windows = [self.windows[i] for i in range(self.count)]
        return (
            np.array([self.words[i] for i in range(self.word_count)], np.intp),
            np.array([each["centre"] for each in windows], np.intp),
            np.array([each["first"] for each in windows], np.intp),
            np.array([each["first"] + each["count"] + 1 for each in windows], np.intp),
            np.linspace(*rates, self.count, endpoint=False),
        )
