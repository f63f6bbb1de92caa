"""The loops over words and their n-grams."""

from libc.stdint cimport int32_t, int64_t, uint32_t

from word2vec_cli.core._kernels cimport (
    W2V_ROW_ALIGNMENT,
    active_kernels,
    w2v_entry,
    w2v_kernels,
    w2v_sweep,
    w2v_word_rule,
)


def sweep_slice(
    const int64_t[::1] starts, const uint32_t[:, ::1] entries, const float[:, ::1] rules,
    float[:, ::1] weights, float[:, :, ::1] ngrams, float[:, :, ::1] anchors,
    float[:, :, ::1] seen, Py_ssize_t part, int64_t first, int64_t end,
):
    """Sweeps words `first` to `end`, in the `part`-th cache line of every row."""
    cdef const w2v_kernels* kernels = active_kernels()
    cdef w2v_sweep sweep = w2v_sweep(
        &starts[0], <const w2v_entry*>&entries[0, 0], <const w2v_word_rule*>&rules[0, 0],
        &ngrams[part, 0, 0], &anchors[part, 0, 0], &seen[part, 0, 0],
        &weights[0, part * W2V_ROW_ALIGNMENT], weights.shape[1],
    )
    with nogil:
        kernels.sweep_ngrams(&sweep, first, end)


def subtract_rows(
    double[:, ::1] totals, const int64_t[::1] starts, const int32_t[::1] rows,
    const float[:, :] values,
):
    """totals[i] -= the sum of values[rows[starts[i]:starts[i + 1]]]"""
    cdef Py_ssize_t i, at, d
    for i in range(totals.shape[0]):
        for at in range(starts[i], starts[i + 1]):
            for d in range(totals.shape[1]):
                totals[i, d] -= values[rows[at], d]


def keep_standing(uint32_t[::1] buckets, int64_t[::1] starts, const int32_t[::1] row_of):
    """In place, turns each word's buckets into their rows, and drops those that have -1."""
    cdef Py_ssize_t word, row, at = 0, kept = 0
    for word in range(1, starts.shape[0]):
        while at < starts[word]:
            row = row_of[buckets[at]]
            buckets[kept] = row
            kept += row >= 0
            at += 1
        starts[word] = kept


def fill_gains(
    const int64_t[::1] starts, uint32_t[:, ::1] entries, const float[::1] gains,
    uint32_t[::1] zeros, double[::1] echoes,
):
    """Gives each entry its row's gain. A word's echo sums gain * (times that it has the row)^2."""
    cdef w2v_entry* each = <w2v_entry*>&entries[0, 0]
    cdef Py_ssize_t word, at
    for word in range(echoes.shape[0]):
        for at in range(starts[word], starts[word + 1]):
            each[at].gain = gains[each[at].row]
            echoes[word] += each[at].gain * (2 * zeros[each[at].row] + 1)
            zeros[each[at].row] += 1
        for at in range(starts[word], starts[word + 1]):
            zeros[each[at].row] = 0
