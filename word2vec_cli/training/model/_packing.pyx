"""Rows as 16-bit integers, each of which counts units of 2^-point."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t

from word2vec_cli.core._random cimport random_bits


cdef enum:
    OFFSET = 32768  # makes a value positive, so that a cast rounds it down
    GOLDEN_STEP = 40503  # 2^16 over the golden ratio: its multiples are evenly spread


def pack(const float[:, ::1] floats, int16_t[:, ::1] packed, int point):
    """A packed row may have more padding."""
    cdef float most = 2 * OFFSET - 1, scale = 1 << point, value
    cdef Py_ssize_t size = floats.shape[1], row, d
    with nogil:
        for row in range(floats.shape[0]):
            for d in range(size):
                value = floats[row, d] * scale + <float>(OFFSET + 0.5)
                packed[row, d] = <int32_t>min(max(value, 0), most) - OFFSET
            for d in range(size, packed.shape[1]):
                packed[row, d] = 0


def unpack(const int16_t[:, ::1] packed, float[:, ::1] floats, int point):
    cdef Py_ssize_t size = floats.shape[1], row, d
    cdef float unit = 1.0 / (1 << point)
    with nogil:
        for row in range(packed.shape[0]):
            for d in range(size):
                floats[row, d] = packed[row, d] * unit


def scale_packed(int16_t[:, ::1] packed, const int64_t[::1] rows, double factor):
    """packed[rows] *= factor, which is at most 1. Rounding is random, or a factor near 1 would
    leave small values as they are."""
    cdef int32_t fraction = round(factor * 2 * OFFSET)
    cdef Py_ssize_t size = packed.shape[1], i, d
    cdef int16_t* row
    cdef uint16_t chance
    with nogil:
        for i in range(rows.shape[0]):
            row, chance = &packed[rows[i], 0], random_bits(fraction, rows[i])
            for d in range(size):
                row[d] = (row[d] * fraction + chance) >> 16
                chance += GOLDEN_STEP
