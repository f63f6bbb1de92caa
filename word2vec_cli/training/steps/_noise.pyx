"""Negatives. They come from a ring of sets, in which each is used for several laps before it is
drawn afresh, because a fresh one is rarely in the cache. Its uses are a whole ring apart, so that
the windows that share it do not overlap: neighbours that share negatives learn measurably less.
"""

from word2vec_cli.core._kernels cimport prefetch
from word2vec_cli.core._random cimport below, random_bits


def most_sets_drawn(sets_used, batching):
    """An upper bound, for the room that a turn's copies need."""
    laps = sets_used // batching.ring_sets + 1
    return batching.ring_sets * (laps // batching.ring_laps + 2)


cdef class Noise:
    def __init__(self, data, batching, Rows rows, Plan plan):
        self.rows, self.plan, self.alias = rows, plan, data.alias
        self.negative = data.settings.negative
        self.sets, self.laps_per_draw = batching.ring_sets, batching.ring_laps
        self.touches = batching.ring_laps * batching.streams
        self.arena = Arena()
        self.ring = <float**>self.arena.take(self.sets * self.negative * sizeof(float*))

    cdef void restart(self, uint64_t key) noexcept nogil:
        self.key = key
        self.next_set = self.until_draw = self.laps = self.draws = 0

    cdef void list_next_set(self, float** targets, int32_t target_count) noexcept nogil:
        """Adds a set to the plan's outputs, leaving out any negative that is one of `targets`."""
        cdef int32_t negative = self.negative, due = self.until_draw, count = 0, i, k
        cdef float** noise = self.ring + self.next_set * negative
        cdef float** outputs = self.plan.work.outputs + self.plan.output_count
        cdef float* row
        cdef bint differs
        # The first lap draws them all. Each later one takes its own evenly spaced share.
        while due < negative:
            noise[due] = self.draw()
            due += self.laps_per_draw if self.laps else 1
        self.until_draw = due - negative
        self.next_set += 1
        if self.next_set == self.sets:
            self.next_set, self.until_draw = 0, self.laps % self.laps_per_draw
            self.laps += 1
        for i in range(negative):
            row, differs = noise[i], True
            for k in range(target_count):
                differs &= row != targets[k]
            outputs[count] = row
            count += differs
        self.plan.output_count += count

    cdef float* draw(self) noexcept nogil:
        cdef uint64_t at = self.draws % DRAWN_AHEAD
        cdef float* row
        if at == 0:
            self.draw_ahead()
        self.rows.use(&self.rows.outputs, &self.words[at], 1, self.touches, &row)
        self.plan.add_cold(row)
        self.draws += 1
        return row

    cdef void draw_ahead(self) noexcept nogil:
        """Many words at once, so that their cache misses overlap."""
        cdef const uint32_t* alias = &self.alias[0, 0]
        cdef const uint32_t* entry
        cdef uint32_t words = self.alias.shape[0], word
        cdef int32_t i
        cdef uint64_t bits[DRAWN_AHEAD]
        for i in range(DRAWN_AHEAD):
            bits[i] = random_bits(self.key, self.draws + i)
            prefetch(alias + 2 * <size_t>below(words, bits[i] >> 32))
        for i in range(DRAWN_AHEAD):
            word = below(words, bits[i] >> 32)
            entry = alias + 2 * <size_t>word
            self.words[i] = word ^ (word ^ entry[1]) * (<uint32_t>bits[i] >= entry[0])
        self.rows.expect(&self.rows.outputs, self.words, DRAWN_AHEAD)
