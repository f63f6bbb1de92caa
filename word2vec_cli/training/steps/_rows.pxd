cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from word2vec_cli.core._kernels cimport w2v_homes, w2v_kernels, w2v_training
from word2vec_cli.core._memory cimport Arena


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
    cdef const w2v_training* training
    cdef float[:, ::1] weights
    cdef uint32_t[::1] touch_counts
    cdef float[::1] merge_weights
    cdef const uint8_t[::1] is_old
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

    # A turn: begin, say which rows it uses, fill their copies before each plan runs, and end.
    cdef void begin_turn(self) noexcept nogil
    cdef void expect(self, const Kind* kind, const uint32_t* indices, int32_t count) noexcept nogil
    cdef void use(
        self, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches,
        float** places,
    ) noexcept nogil
    cdef void use_path(
        self, const uint32_t* nodes, int32_t length, int32_t longest, float** places
    ) noexcept nogil
    cdef void fill_new_copies(self) noexcept nogil
    cdef void end_turn(self) noexcept nogil

    # Its merge, in this order.
    cdef void publish(self, uint32_t part) noexcept nogil
    cdef void weigh(self, uint32_t part, float rate) noexcept nogil
    cdef void merge(self, uint32_t part) noexcept nogil
