/* Mean steps: the average of a context against the outputs that are its alone. Both functions
 * work on `count` vectors of each row, from vector `start` on, and hold them in registers. */
#include "cells.h"

enum { STRIP = LANES == 16 ? 10 : 8 }; /* the largest `count` */

/*     mean = the average of the inputs
 *     partial[j], summed over its lanes, gains mean . output j */
INLINE void score_mean(const int count, size_t start, const w2v_plan *plan, int k, vec *partial) {
    const w2v_step step = plan->means[k];
    const cells share = factor_of(1.0f / (float)step.input_count);
    cells sum[STRIP] = {{0}}, *mean = (cells *)plan->hidden.rows[k] + start;
    for (ptrdiff_t i = step.first; i < step.first + step.input_count; i++) {
        const cells *row = (cells *)plan->text.rows[w2v_position(step, i)] + start;
        UNROLLED for (int d = 0; d < count; d++) {
            sum[d] = plus(sum[d], times(share, row[d]));
        }
    }
    UNROLLED for (int d = 0; d < count; d++) {
        mean[d] = sum[d];
    }
    partial += step.first_score;
    float *const *output = plan->outputs + step.first_output;
    for (int j = 0; j < step.output_count; j++) {
        const cells *row = (const cells *)output[j] + start;
        products score = multiply(sum[0], row[0]);
        UNROLLED for (int d = 1; d < count; d++) {
            score = add_products(score, sum[d], row[d]);
        }
        keep_score(partial + j, score, start);
    }
}

/*     error      += sum over j of gradient[j] * output j
 *     output j   += gradient[j] * mean
 *     every sink += error, which is left at zero for the next batch */
INLINE void update_mean(const int count, size_t start, const w2v_plan *plan, int k,
                        const float *gradient, const arithmetic *maths) {
    const w2v_step step = plan->means[k];
    const arithmetic how = *maths;
    const cells *mean = (cells *)plan->hidden.rows[k] + start;
    cells *error = (cells *)plan->hidden.sinks[k] + start, change[STRIP], held_mean[STRIP];
    UNROLLED for (int d = 0; d < count; d++) {
        change[d] = begin_change(how, error[d]);
        held_mean[d] = mean[d];
    }
    gradient += step.first_score;
    float *const *output = plan->outputs + step.first_output;
    for (int j = 0; j < step.output_count; j++) {
        cells *row = (cells *)output[j] + start;
        const cells g = factor_at(gradient + j);
        UNROLLED for (int d = 0; d < count; d++) {
            const cells out = read_once(row + d);
            change[d] += times(g, out);
            row[d] = end_change(how, out, begin_change(how, out) + times(g, held_mean[d]));
        }
    }
    UNROLLED for (int d = 0; d < count; d++) {
        change[d] = end_change(how, error[d], change[d]);
        error[d] = (cells){0};
    }
    for (ptrdiff_t i = step.first; i < step.first + step.input_count; i++) {
        cells *row = (cells *)plan->text.sinks[w2v_position(step, i)] + start;
        UNROLLED for (int d = 0; d < count; d++) {
            row[d] = plus(row[d], change[d]);
        }
    }
}
