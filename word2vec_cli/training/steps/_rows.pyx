"""A worker's private copies of rows, and the damped merge that brings their changes back.

Hogwild copies only the hottest rows, lock step copies every row that it touches, and an MPI
rank's whole model is such a copy. Adding up the changes would overshoot: workers that start
from the same row all correct the same error. If each touch closes a share c of that error, n
touches close 1 - e^(-cn). So the change from n of a row's N touches gets the weight

    f(cN) / f(cn),  with f(x) = (1 - e^-x) / x

which makes the total what N touches in sequence would have done. That is the plain sum for
rows that are rarely used, and the mean for those that are used all the time.
"""

from libc.math cimport sqrtf
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from word2vec_cli.core._kernels cimport W2V_ROW_ALIGNMENT, active_kernels, prefetch, w2v_home
from word2vec_cli.core._random cimport below, random_bits


cdef extern from * nogil:
    """
    #define add_atomically(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
    """
    void add_atomically(uint32_t* address, uint32_t value)


cdef enum:
    LOOK_AHEAD = 12
    PATHS_PER_SAMPLE = 8


cdef inline float crowding(float x) noexcept nogil:
    """1 / f(x) = x + x / (e^x - 1), to within 0.6%, from the series for e^x."""
    cdef float x2 = x * x
    return x + 120 / (120 + 60 * x + x2 * (20 + 5 * x + x2))


cdef inline float merge_weight(
    Damping damping, uint32_t row, uint32_t own, uint32_t total, float rate
) noexcept nogil:
    cdef float pull = damping.input_pull if row < damping.first_output else damping.output_pull
    # The pull falls more slowly than the rate, because rows grow longer as they are trained.
    pull *= sqrtf(rate)
    return min(damping.overshoot * crowding(pull * own) / crowding(pull * total), <float>1)


cdef inline void prefetch_row(const float* row, size_t stride) noexcept nogil:
    cdef size_t line
    for line in range(stride // W2V_ROW_ALIGNMENT):
        prefetch(row + line * W2V_ROW_ALIGNMENT)


cdef inline uint32_t part_of(uint32_t row, uint32_t parts) noexcept nogil:
    # Sixteen rows' counts share a cache line, so they share a part.
    return below(parts, row // 16 * 0x9E3779B1U)


cdef inline uint32_t place_in_index(Rows rows, uint32_t row) noexcept nogil:
    return <uint32_t>(row * 0x9E3779B1U) >> (32 - rows.index_bits) if rows.hashed else row


cdef inline int32_t slot_for(Rows rows, uint32_t row) noexcept nogil:
    """The row's slot, which is the next free one if it has none yet."""
    cdef uint32_t at = place_in_index(rows, row)
    if rows.hashed:
        while rows.index[at] and rows.copies[rows.index[at]].row != row:
            at = (at + 1) & ((1U << rows.index_bits) - 1)
    cdef int32_t slot = rows.index[at], is_new = slot == 0, free = rows.used
    slot += is_new * free
    rows.index[at] = slot
    rows.copies[free].row, rows.copies[free].touches = row, 0
    rows.used = free + is_new
    return slot


cdef inline void count_hot(
    Rows rows, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches
) noexcept nogil:
    cdef Copy* copies = rows.copies + kind.first_slot
    cdef uint32_t hot = kind.homes.hot
    cdef int32_t i
    for i in range(count):
        copies[min(indices[i], hot)].touches += touches


cdef inline void count_shared(
    Rows rows, const Kind* kind, const uint32_t* indices, int32_t count, uint32_t touches
) noexcept nogil:
    cdef int32_t i
    for i in range(count if rows.count_all else 0):
        if indices[i] >= kind.homes.hot:  # hot rows' counts change only in a merge, atomically
            rows.touch_counts[kind.first_row + indices[i]] += touches


cdef Kind give_slots(Rows rows, uint32_t first_row, uint32_t hot) noexcept:
    cdef uint32_t first_slot = rows.used, i
    cdef float* shared = &rows.weights[0, 0] + first_row * rows.stride
    cdef float* private = rows.private + first_slot * rows.stride
    for i in range(hot):
        rows.copies[first_slot + i].row = first_row + i
    rows.used += hot + 1
    return Kind(first_row, first_slot, w2v_homes(shared, private, hot, rows.stride))


cdef class Rows:
    def __init__(self, model, weights, bint is_fixed, sharing, parts):
        """`weights` holds the model's rows, as floats or in fixed point."""
        self.kernels = active_kernels()
        self.training = &self.kernels.integers.training if is_fixed else &self.kernels.floats
        self.weights, self.touch_counts = weights, model.touches
        self.merge_weights, self.parts = model.merge_weights, parts
        self.is_old = model.is_old
        self.size, self.stride = model.layout.size, weights.shape[1]
        self.damping = sharing.damping._asdict()
        self.copy_all, self.count_all = sharing.copies > 0, sharing.count_all
        self.touches_by_others = sharing.touches_by_others
        self.hot_end = 1 + sum(sharing.hot) + len(sharing.hot)
        self.index_bits = min(2 * sharing.copies + 1, model.layout.rows).bit_length()
        self.hashed = model.layout.rows >> self.index_bits > 0

        cdef size_t slots = self.hot_end + sharing.copies + 1
        self.arena = Arena()
        self.copies = <Copy*>self.arena.take(slots * sizeof(Copy))
        self.private = <float*>self.arena.take(slots * self.stride * sizeof(float))
        self.starts = <float*>self.arena.take(
            (1 if self.copy_all else slots) * self.stride * sizeof(float)
        )
        self.index = <int32_t*>self.arena.take(sizeof(int32_t) << self.index_bits)
        self.changes = <Change*>self.arena.take(slots * sizeof(Change))
        self.part_starts = <int32_t*>self.arena.take((parts + 2) * sizeof(int32_t))
        self.used = 1
        self.inputs = give_slots(self, model.layout.first_rows[0], sharing.hot[0])
        self.outputs = give_slots(self, model.layout.first_rows[1], sharing.hot[1])
        self.nodes = give_slots(self, model.layout.first_rows[2], sharing.hot[2])

    cdef void begin_turn(self) noexcept nogil:
        cdef int32_t slot
        memset(self.index, 0, sizeof(int32_t) << self.index_bits)
        for slot in range(self.hot_end):
            self.copies[slot].touches = 1  # so that it is merged even if no sample meets it
        self.used, self.filled, self.paths = self.hot_end, 1, 0

    cdef void use(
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
                slot = slot_for(self, first_row + indices[i])
                copies[slot].touches += touches
                places[i] = self.private + slot * homes.stride
            return
        for i in range(count):
            places[i] = w2v_home(homes, indices[i])
        count_hot(self, kind, indices, count, touches)
        count_shared(self, kind, indices, count, touches)

    cdef void use_path(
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
            count_hot(self, &self.nodes, nodes, length, PATHS_PER_SAMPLE)
        count_shared(self, &self.nodes, nodes, length, 1)

    cdef void expect(self, const Kind* kind, const uint32_t* indices, int32_t count) noexcept nogil:
        """Fetches what `use` will need for these rows, which it would miss one after another."""
        cdef int32_t i
        for i in range(count if self.copy_all else 0):
            prefetch(&self.copies[self.index[place_in_index(self, kind.first_row + indices[i])]])
        for i in range(count if self.count_all else 0):
            prefetch(&self.touch_counts[kind.first_row + indices[i]])

    cdef void fill_new_copies(self) noexcept nogil:
        """Copies in the rows that were given a slot, all together so that misses overlap."""
        cdef size_t stride = self.stride, row_bytes = stride * sizeof(float)
        cdef int32_t slot
        cdef uint32_t row
        for slot in range(self.filled, min(self.filled + LOOK_AHEAD, self.used)):
            prefetch_row(&self.weights[self.copies[slot].row, 0], stride)
        for slot in range(self.filled, self.used):
            row = self.copies[min(slot + LOOK_AHEAD, self.used - 1)].row
            prefetch_row(&self.weights[row, 0], stride)
            prefetch(&self.touch_counts[row])
            row = self.copies[slot].row
            self.copies[slot].seen = self.touch_counts[row]
            memcpy(self.private + slot * stride, &self.weights[row, 0], row_bytes)
            prefetch_row(self.private + min(slot + LOOK_AHEAD, self.used) * stride, stride)
            if not self.copy_all:  # from the copy, since another thread may change the shared row
                memcpy(self.starts + slot * stride, self.private + slot * stride, row_bytes)
        self.filled = self.used

    cdef void end_turn(self) noexcept nogil:
        """Sorts the copies that may have changed by part, so that none reads them all."""
        cdef int32_t* ends = self.part_starts + 1
        cdef int32_t slot
        cdef uint32_t part
        cdef Copy copy
        memset(self.part_starts, 0, (self.parts + 2) * sizeof(int32_t))
        for slot in range(1, self.filled):
            self.copies[slot].touches *= self.copies[slot].row > 0  # dummies stand for row 0
            copy = self.copies[slot]
            ends[part_of(copy.row, self.parts) + 1] += copy.touches > 0
        for part in range(self.parts):
            ends[part + 1] += ends[part]
        for slot in range(1, self.filled):
            copy = self.copies[slot]
            if copy.touches:
                part = part_of(copy.row, self.parts)
                self.changes[ends[part]].copy, self.changes[ends[part]].slot = copy, slot
                ends[part] += 1

    cdef void publish(self, uint32_t part) noexcept nogil:
        """Adds this turn's touches to the shared counts."""
        cdef int32_t at
        cdef Copy copy
        for at in range(self.part_starts[part], self.part_starts[part + 1]):
            copy = self.changes[at].copy
            if self.copy_all:
                self.touch_counts[copy.row] += copy.touches
            else:
                add_atomically(&self.touch_counts[copy.row], copy.touches)

    cdef void weigh(self, uint32_t part, float rate) noexcept nogil:
        cdef int32_t end = self.part_starts[part + 1], at
        cdef uint32_t total
        cdef float weight
        cdef Copy copy
        for at in range(self.part_starts[part], end):
            copy = self.changes[min(at + LOOK_AHEAD, end - 1)].copy
            prefetch(&self.touch_counts[copy.row])
            prefetch(&self.merge_weights[copy.row])
            copy = self.changes[at].copy
            total = self.touch_counts[copy.row] - copy.seen
            if not self.copy_all:
                # Workers that are still in their turns have not counted their touches yet.
                total = max(total, copy.touches + self.touches_by_others[copy.row])
            weight = merge_weight(self.damping, copy.row, copy.touches, total, rate)
            self.changes[at].weight = weight
            if self.copy_all:
                self.merge_weights[copy.row] += weight

    cdef void merge(self, uint32_t part) noexcept nogil:
        """row += weight * (copy - start)

        Where no starts are kept, the row is the start until its first merge, so that one takes
        away every worker's weight * start at once.
        """
        cdef int32_t end = self.part_starts[part + 1], at
        cdef size_t stride = self.stride
        cdef float keep = 1
        cdef const float* start = self.starts
        cdef Change change
        for at in range(self.part_starts[part], end):
            change = self.changes[min(at + LOOK_AHEAD, end - 1)]
            prefetch_row(&self.weights[change.copy.row, 0], stride)
            prefetch_row(self.private + change.slot * stride, stride)
            prefetch(&self.merge_weights[change.copy.row])
            change = self.changes[at]
            if self.copy_all:
                keep = 1 - self.merge_weights[change.copy.row]
                self.merge_weights[change.copy.row] = 0
            else:
                start = self.starts + change.slot * stride
            self.training.blend(
                &self.weights[change.copy.row, 0], keep, change.weight,
                self.private + change.slot * stride, start, self.size,
            )


def merge_round(list workers, float rate, uint32_t part):
    """Merges one part of every worker's rows, in order. The number of parts changes nothing."""
    cdef Rows rows
    cdef Py_ssize_t count = len(workers), i
    cdef bytearray storage = bytearray(count * sizeof(void*))
    cdef void** each = <void**><char*>storage
    for i, rows in enumerate(workers):
        each[i] = <void*>rows
    with nogil:
        for i in range(count):
            (<Rows>each[i]).publish(part)
        for i in range(count):
            (<Rows>each[i]).weigh(part, rate)
        for i in range(count):
            (<Rows>each[i]).merge(part)


def damped_changes(
    const float[:, ::1] weights, const float[:, ::1] agreed, const int64_t[::1] rows,
    const uint32_t[::1] own, const uint32_t[::1] total, damping, float rate, float[:, ::1] changes,
):
    """Fills `changes` with one rank's weighted share of the change to each of `rows`."""
    blend = active_kernels().floats.blend
    cdef Damping pulls = damping._asdict()
    cdef Py_ssize_t stride = weights.shape[1], i, ahead
    cdef float weight
    for i in range(rows.shape[0]):
        ahead = rows[min(i + LOOK_AHEAD, rows.shape[0] - 1)]
        prefetch_row(&weights[ahead, 0], stride)
        prefetch_row(&agreed[ahead, 0], stride)
        weight = merge_weight(pulls, rows[i], own[i], total[i], rate) if own[i] else 0
        blend(&changes[i, 0], 0, weight, &weights[rows[i], 0], &agreed[rows[i], 0], stride)


def scale_rows(float[:, ::1] weights, const int64_t[::1] rows, float factor):
    """weights[rows] *= factor, with no copy of them."""
    cdef Py_ssize_t i, d
    cdef float* row
    for i in range(rows.shape[0]):
        row = &weights[rows[i], 0]
        for d in range(weights.shape[1]):
            row[d] *= factor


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
