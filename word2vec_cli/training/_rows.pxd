cimport cython
from libc.stdint cimport int32_t, uint32_t

from word2vec_cli._kernels cimport w2v_kernels
from word2vec_cli._memory cimport Arena


cdef struct Damping:
    # How far one touch moves a row towards where it would settle, over the root of the rate.
    float input_pull, output_pull
    float overshoot
    uint32_t first_output


cdef struct Copy:
    uint32_t row
    uint32_t touches  # by this worker, in this turn
    uint32_t seen  # the row's shared count of touches when it was copied


@cython.final
cdef class Rows:
    cdef const w2v_kernels* kernels
    cdef float[:, ::1] weights
    cdef uint32_t[::1] touch_counts
    cdef const int32_t[::1] hot_slots
    cdef Arena arena
    cdef Damping damping
    cdef int32_t size
    cdef uint32_t hot_span  # no later index is hot, so little of `hot_slots` is ever read
    cdef size_t stride
    cdef bint copy_all, count_all

    # Slot 0 is a dummy. Then come the hot rows or, with `copy_all`, rows as they are met.
    cdef Copy* copies
    cdef float* private
    cdef float* starts
    cdef int32_t hot_end, used, filled
    cdef int32_t* index  # row -> slot; hashed, unless it has a place for every row
    cdef bint hashed
    cdef int index_bits

    cdef void begin_turn(self) noexcept nogil
    cdef void fill_new_copies(self) noexcept nogil
    cdef void publish(self, uint32_t part, uint32_t parts) noexcept nogil
    cdef void merge(self, uint32_t part, uint32_t parts, float rate) noexcept nogil

    cdef inline int32_t slot_for(self, uint32_t row) noexcept nogil:
        """The row's slot, which is the next free one if it has none yet."""
        cdef uint32_t at = row
        if self.hashed:
            at = <uint32_t>(row * 0x9E3779B1U) >> (32 - self.index_bits)
            while self.index[at] and self.copies[self.index[at]].row != row:
                at = (at + 1) & ((1U << self.index_bits) - 1)
        cdef int32_t slot = self.index[at], is_new = slot == 0
        slot += is_new * self.used
        self.index[at] = slot
        self.copies[self.used].row, self.copies[self.used].touches = row, 0
        self.used += is_new
        return slot

    cdef inline float* use(self, uint32_t first, uint32_t index, uint32_t touches) noexcept nogil:
        """Where this worker is to read and write row `index` of the kind that starts at `first`."""
        cdef uint32_t row = first + index
        cdef int32_t slot
        if self.copy_all:
            slot = self.slot_for(row)
        else:
            slot = self.hot_slots[first + min(index, self.hot_span)]
        if self.count_all and not slot:
            self.touch_counts[row] += touches
        self.copies[slot].touches += touches
        # Chosen by index, because a branch here could not be predicted.
        cdef float* places[2]
        places[0] = &self.weights[0, 0] + row * self.stride
        places[1] = self.private + slot * self.stride
        return places[slot != 0]
