/* Passes words' changes on to their n-grams, and theirs back. See training/trainers/subwords.py. */
#include "kernels.h"
#include "simd.h"

enum { SLICE = W2V_ROW_ALIGNMENT / LANES, ENTRIES_AHEAD = 32 };

INLINE void mean_of_ngrams(const w2v_sweep *sweep, int64_t word, vec *mean) {
    const vec *ngrams = (vec *)sweep->ngrams;
    vec sum[SLICE] = {{0}};
    for (int64_t at = sweep->starts[word]; at < sweep->starts[word + 1]; at++) {
        __builtin_prefetch(ngrams + (size_t)sweep->entries[at + ENTRIES_AHEAD].row * SLICE);
        UNROLLED for (int d = 0; d < SLICE; d++) {
            sum[d] += ngrams[(size_t)sweep->entries[at].row * SLICE + d];
        }
    }
    UNROLLED for (int d = 0; d < SLICE; d++) {
        mean[d] = sum[d] * sweep->rules[word].share;
    }
}

/*     drift         = the mean of the word's n-grams, less what it was after the word's last turn
 *     every n-gram += its gain * push * (row - anchor - resist * drift)
 *     anchor = row += follow * drift */
KERNEL void sweep_ngrams(const w2v_sweep *given, int64_t first, int64_t end) {
    const w2v_sweep sweep = *given;
    for (int64_t word = first; word < end; word++) {
        const w2v_word_rule rule = sweep.rules[word];
        vec *row = (vec *)(sweep.rows + word * sweep.stride), mean[SLICE], step[SLICE];
        vec *anchor = (vec *)sweep.anchors + word * SLICE, *seen = (vec *)sweep.seen + word * SLICE;
        ivec moved = {0};
        __builtin_prefetch(sweep.rows + (word + 8) * sweep.stride, 1);
        mean_of_ngrams(&sweep, word, mean);
        UNROLLED for (int d = 0; d < SLICE; d++) {
            moved |= row[d] != anchor[d];
        }
        /* A word that did not occur has not corrected anything. */
        const int occurred = bits_of(moved) != 0;
        UNROLLED for (int d = 0; d < SLICE; d++) {
            const vec drift = mean[d] - seen[d];
            step[d] = rule.push * (row[d] - anchor[d] - rule.resist * drift);
            anchor[d] = row[d] += rule.follow * (1 - occurred * rule.resist) * drift;
            seen[d] = mean[d] + occurred * rule.echo * step[d];
        }
        if (!occurred || !rule.push)
            continue;
        for (int64_t at = sweep.starts[word]; at < sweep.starts[word + 1]; at++) {
            const w2v_entry entry = sweep.entries[at];
            UNROLLED for (int d = 0; d < SLICE; d++) {
                ((vec *)sweep.ngrams)[(size_t)entry.row * SLICE + d] += entry.gain * step[d];
            }
        }
    }
}

/* sum += scale * the sum of the rows, none of which need be aligned */
KERNEL void add_rows(float *restrict sum, const char *const *rows, size_t count, int32_t size,
                     float scale) {
    for (size_t i = 0; i < count; i++)
        for (int d = 0; d < size; d += W2V_ROW_ALIGNMENT)
            __builtin_prefetch(rows[i] + d * sizeof *sum);
    for (size_t i = 0; i < count; i++)
        for (int d = 0; d < size; d++)
            sum[d] += scale * value_at(rows[i], d);
}
