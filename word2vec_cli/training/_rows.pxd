cimport cython
from libc.stdint cimport int32_t, uint32_t

from word2vec_cli._kernels cimport w2v_home, w2v_homes, w2v_kernels
from word2vec_cli._memory cimport Arena
from word2vec_cli.training._windows cimport random_bits


cdef enum:
    PATHS_PER_SAMPLE = 8


cdef struct Damping:
    # How far one touch moves a row towards where it would settle, over the root of the rate.
    float input_pull, output_pull
    float overshoot
    uint32_t first_output


cdef struct Kind:
    # Input vectors, output vectors or tree nodes. The hot ones have the slots from `first_slot`
    # on, and the slot after those is a dummy that counts the touches of all the rest.
    uint32_t first_row, first_slot
    w2v_homes homes


cdef struct Copy:
    uint32_t row
    uint32_t touches  # by this worker, in this turn
    uint32_t seen  # the row's shared count of touches when it was copied


cdef struct Change:
    Copy copy
    int32_t slot
    float weight


@cython.final
cdef class Rows:
    cdef const w2v_kernels* kernels
    cdef float[:, ::1] weights
    cdef uint32_t[::1] touch_counts
    cdef float[::1] merge_weights
    cdef Kind inputs, outputs, nodes
    cdef Arena arena
    cdef Damping damping
    cdef int32_t size
    cdef size_t stride
    cdef bint copy_all, count_all
    cdef const uint32_t[::1] touches_by_others  # by row: as expected during one turn

    # By slot: the hot rows or, with `copy_all`, rows as they are met. Slot 0 stands for none.
    cdef Copy* copies
    cdef float* private
    cdef float* starts  # with `copy_all` only slot 0, all zeros: shared rows stay as they started
    cdef int32_t hot_end, used, filled
    cdef int32_t* index  # row -> slot; hashed, unless it has a place for every row
    cdef bint hashed
    cdef int index_bits
    cdef uint32_t paths

    # After a turn, part p of the merge is changes[part_starts[p]:part_starts[p + 1]].
    cdef Change* changes
    cdef int32_t* part_starts
    cdef uint32_t parts

    cdef Kind give_slots(self, uint32_t first_row, uint32_t hot) noexcept
    cdef void begin_turn(self) noexcept nogil
    cdef void expect(
        self, const Kind* kind, const uint32_t* indices, int32_t count
    ) noexcept nogil
    cdef void fill_new_copies(self) noexcept nogil
    cdef void end_turn(self) noexcept nogil
    cdef void publish(self, uint32_t part) noexcept nogil
    cdef void weigh(self, uint32_t part, float rate) noexcept nogil
    cdef void merge(self, uint32_t part) noexcept nogil

    cdef inline uint32_t place_in_index(self, uint32_t row) noexcept nogil:
        return <uint32_t>(row * 0x9E3779B1U) >> (32 - self.index_bits) if self.hashed else row

    cdef inline int32_t slot_for(self, uint32_t row) noexcept nogil:
        """The row's slot, which is the next free one if it has none yet."""
        cdef uint32_t at = self.place_in_index(row)
        if self.hashed:
            while self.index[at] and self.copies[self.index[at]].row != row:
                at = (at + 1) & ((1U << self.index_bits) - 1)
        cdef int32_t slot = self.index[at], is_new = slot == 0, free = self.used
        slot += is_new * free
        self.index[at] = slot
        self.copies[free].row, self.copies[free].touches = row, 0
        self.used = free + is_new
        return slot

    cdef inline void use(
        self, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches,
        float** places,
    ) noexcept nogil:
        """Finds where this worker is to read and write some rows, each so many times."""
        # In locals, or the compiler would read them again after every store.
        cdef Copy* copies = self.copies
        cdef w2v_homes homes = kind.homes
        cdef uint32_t first_row = kind.first_row
        cdef size_t slot
        cdef int32_t i
        if self.copy_all:
            for i in range(count):
                slot = self.slot_for(first_row + indices[i])
                copies[slot].touches += touches
                places[i] = self.private + slot * homes.stride
            return
        for i in range(count):
            places[i] = w2v_home(homes, indices[i])
        self.count_hot(kind, indices, count, touches)
        self.count_shared(kind, indices, count, touches)

    cdef inline void use_path(
        self, const uint32_t* nodes, int32_t length, int32_t longest, float** places
    ) noexcept nogil:
        """`use`, for a tree path. The end of a loop over it could not be predicted, so this
        reads and writes as much as for the longest, and counts only a sample of the hot touches."""
        if self.copy_all:
            self.use(&self.nodes, nodes, length, 1, places)
            return
        self.kernels.locate(&self.nodes.homes, nodes, longest, places)
        self.paths += 1
        if random_bits(0, self.paths) % PATHS_PER_SAMPLE == 0:  # a text may have any period
            self.count_hot(&self.nodes, nodes, length, PATHS_PER_SAMPLE)
        self.count_shared(&self.nodes, nodes, length, 1)

    cdef inline void count_hot(
        self, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches
    ) noexcept nogil:
        cdef Copy* copies = self.copies + kind.first_slot
        cdef uint32_t hot = kind.homes.hot
        cdef int32_t i
        for i in range(count):
            copies[min(indices[i], hot)].touches += touches

    cdef inline void count_shared(
        self, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches
    ) noexcept nogil:
        cdef int32_t i
        for i in range(count if self.count_all else 0):
            if indices[i] >= kind.homes.hot:  # hot rows' counts change only in a merge, atomically
                self.touch_counts[kind.first_row + indices[i]] += touches
