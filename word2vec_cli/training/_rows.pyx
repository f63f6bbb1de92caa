"""A worker's private copies of rows, and the damped merge that brings their changes back.

Hogwild copies only the hottest rows, lock step copies every row that it touches, and an MPI
rank's whole model is such a copy. Adding up the changes would overshoot: workers that start
from the same row all correct the same error. If each touch closes a share c of that error, n
touches close 1 - e^(-cn). So the change from n of a row's N touches gets the weight

    f(cN) / f(cn),  with f(x) = (1 - e^-x) / x

which makes the total what N touches in sequence would have done. That is the plain sum for
rows that are rarely used, and the mean for those that are used all the time.
"""

from libc.math cimport expm1f, sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from word2vec_cli._kernels cimport W2V_ROW_ALIGNMENT, active_kernels, prefetch


cdef extern from * nogil:
    """
    #define add_atomically(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
    """
    void add_atomically(uint32_t* address, uint32_t value)


cdef enum:
    LOOK_AHEAD = 6


cdef inline float merge_weight(
    Damping damping, uint32_t row, uint32_t own, uint32_t total, float rate
) noexcept nogil:
    if total <= own:
        return 1
    cdef float pull = damping.input_pull if row < damping.first_output else damping.output_pull
    # The pull falls more slowly than the rate, because rows grow longer as they are trained.
    pull = max(pull * sqrtf(rate), 1e-12)
    return min(damping.overshoot * expm1f(-pull * total) * own / (expm1f(-pull * own) * total), 1)


cdef inline void prefetch_row(const float* row, size_t stride) noexcept nogil:
    cdef size_t line
    for line in range(stride // W2V_ROW_ALIGNMENT):
        prefetch(row + line * W2V_ROW_ALIGNMENT)


cdef inline bint in_part(Copy copy, uint32_t part, uint32_t parts) noexcept nogil:
    # Sixteen rows' counts share a cache line, so they share a part.
    return copy.touches and copy.row // 16 % parts == part


cdef class Rows:
    def __init__(self, model, sharing):
        self.kernels = active_kernels()
        self.weights, self.touch_counts = model.weights, model.touches
        self.size, self.stride = model.layout.size, model.layout.stride
        self.hot_slots, self.damping = sharing.hot_slots, sharing.damping._asdict()
        self.copy_all, self.count_all = sharing.copies > 0, sharing.count_all
        self.hot_end = self.used = self.filled = 1 + len(sharing.hot_rows)
        words = model.layout.words
        self.hot_span = min((sharing.hot_rows % words).max(initial=0) + 1, words - 1)
        self.index_bits = min(2 * sharing.copies + 1, model.layout.rows).bit_length()
        self.hashed = model.layout.rows >> self.index_bits > 0

        cdef size_t slots = self.hot_end + sharing.copies + 1
        self.arena = Arena()
        self.copies = <Copy*>self.arena.take(slots * sizeof(Copy))
        self.private = <float*>self.arena.take(slots * self.stride * sizeof(float))
        self.starts = <float*>self.arena.take(slots * self.stride * sizeof(float))
        self.index = <int32_t*>self.arena.take(sizeof(int32_t) << self.index_bits)
        for slot, row in enumerate(sharing.hot_rows.tolist(), 1):
            self.copies[slot].row = row

    cdef void begin_turn(self) noexcept nogil:
        cdef int32_t slot
        memset(self.index, 0, sizeof(int32_t) << self.index_bits)
        for slot in range(self.hot_end):
            self.copies[slot].touches = 0
        self.used, self.filled = self.hot_end, 1

    cdef void fill_new_copies(self) noexcept nogil:
        """Copies in the rows that were given a slot, all together so that misses overlap."""
        cdef size_t row_bytes = self.stride * sizeof(float)
        cdef int32_t slot
        cdef uint32_t row
        for slot in range(self.filled, self.used):
            row = self.copies[min(slot + LOOK_AHEAD, self.used - 1)].row
            prefetch_row(&self.weights[row, 0], self.stride)
            row = self.copies[slot].row
            self.copies[slot].seen = self.touch_counts[row]
            # From the copy, since another thread may change the shared row in between.
            memcpy(self.private + slot * self.stride, &self.weights[row, 0], row_bytes)
            memcpy(self.starts + slot * self.stride, self.private + slot * self.stride, row_bytes)
        self.filled = self.used

    cdef void publish(self, uint32_t part, uint32_t parts) noexcept nogil:
        """Adds this turn's touches to the shared counts, for one part of the rows."""
        cdef int32_t slot
        for slot in range(1, self.filled):
            if in_part(self.copies[slot], part, parts):
                add_atomically(&self.touch_counts[self.copies[slot].row], self.copies[slot].touches)

    cdef void merge(self, uint32_t part, uint32_t parts, float rate) noexcept nogil:
        cdef int32_t slot, ahead
        cdef uint32_t total
        cdef Copy copy
        for slot in range(1, self.filled):
            ahead = min(slot + 2 * LOOK_AHEAD, self.filled - 1)
            if in_part(self.copies[ahead], part, parts):
                prefetch_row(&self.weights[self.copies[ahead].row, 0], self.stride)
                prefetch_row(self.private + ahead * self.stride, self.stride)
                prefetch_row(self.starts + ahead * self.stride, self.stride)
            copy = self.copies[slot]
            if in_part(copy, part, parts):
                total = self.touch_counts[copy.row] - copy.seen
                self.kernels.add_change(
                    &self.weights[copy.row, 0],
                    self.private + slot * self.stride,
                    self.starts + slot * self.stride,
                    merge_weight(self.damping, copy.row, copy.touches, total, rate),
                    self.size,
                )


def merge_round(list workers, float rate, uint32_t parts, uint32_t part):
    """Merges one part of every worker's rows, in order. The number of parts changes nothing."""
    cdef Rows rows
    cdef Py_ssize_t count = len(workers), i
    cdef bytearray storage = bytearray(count * sizeof(void*))
    cdef void** each = <void**><char*>storage
    for i, rows in enumerate(workers):
        each[i] = <void*>rows
    with nogil:
        for i in range(count):
            (<Rows>each[i]).publish(part, parts)
        for i in range(count):
            (<Rows>each[i]).merge(part, parts, rate)


def damped_changes(
    const float[:, ::1] weights, const float[:, ::1] agreed, const int64_t[::1] rows,
    const uint32_t[::1] own, const uint32_t[::1] total, damping, float rate, float[:, ::1] changes,
):
    """Fills `changes` with one rank's weighted share of the change to each of `rows`."""
    cdef const w2v_kernels* kernels = active_kernels()
    cdef Damping pulls = damping._asdict()
    cdef Py_ssize_t stride = weights.shape[1], i, ahead
    for i in range(rows.shape[0]):
        ahead = rows[min(i + LOOK_AHEAD, rows.shape[0] - 1)]
        prefetch_row(&weights[ahead, 0], stride)
        prefetch_row(&agreed[ahead, 0], stride)
        memset(&changes[i, 0], 0, stride * sizeof(float))
        if own[i]:
            kernels.add_change(
                &changes[i, 0], &weights[rows[i], 0], &agreed[rows[i], 0],
                merge_weight(pulls, rows[i], own[i], total[i], rate), stride,
            )


def apply_changes(
    float[:, ::1] weights, float[:, ::1] agreed, const int64_t[::1] rows,
    const float[:, ::1] changes,
):
    """weights[rows] = agreed[rows] = agreed[rows] + changes"""
    cdef Py_ssize_t stride = weights.shape[1], i, d
    cdef float* row
    for i in range(rows.shape[0]):
        prefetch_row(&agreed[rows[min(i + LOOK_AHEAD, rows.shape[0] - 1)], 0], stride)
        row = &agreed[rows[i], 0]
        for d in range(stride):
            row[d] += changes[i, d]
        memcpy(&weights[rows[i], 0], row, stride * sizeof(float))
