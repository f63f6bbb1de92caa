/* Mean steps: the average of a context against the outputs that are its alone. Both functions
 * work on `count` vectors of each row, from vector `start` on, and hold them in registers. */
#include "kernels.h"
#include "simd.h"

enum { STRIP = LANES == 16 ? 10 : 8 }; /* the largest `count` */

/*     mean = the average of the inputs
 *     partial[j], summed over its lanes, gains mean . output j */
INLINE void score_mean(const int count, size_t start, const w2v_plan *plan, int k, vec *partial) {
    const w2v_step step = plan->means[k];
    vec sum[STRIP] = {{0}}, *mean = (vec *)plan->hidden.rows[k] + start;
    for (ptrdiff_t i = step.first; i < step.first + step.input_count; i++) {
        const vec *row = (vec *)plan->text.rows[w2v_position(step, i)] + start;
        UNROLLED for (int d = 0; d < count; d++) {
            sum[d] += row[d];
        }
    }
    const float share = 1.0f / (float)step.input_count;
    UNROLLED for (int d = 0; d < count; d++) {
        mean[d] = sum[d] *= share;
    }
    partial += step.first_score;
    float *const *output = plan->outputs + step.first_output;
    for (int j = 0; j < step.output_count; j++) {
        const vec *row = (const vec *)output[j] + start;
        vec products = sum[0] * row[0];
        UNROLLED for (int d = 1; d < count; d++) {
            products += sum[d] * row[d];
        }
        if (start)
            products += partial[j];
        partial[j] = products;
    }
}

/*     error      += sum over j of gradient[j] * output j
 *     output j   += gradient[j] * mean
 *     every sink += error, which is left at zero for the next batch */
INLINE void update_mean(const int count, size_t start, const w2v_plan *plan, int k,
                        const float *gradient) {
    const w2v_step step = plan->means[k];
    const vec *mean = (vec *)plan->hidden.rows[k] + start;
    vec *error = (vec *)plan->hidden.sinks[k] + start, change[STRIP], held_mean[STRIP];
    UNROLLED for (int d = 0; d < count; d++) {
        change[d] = error[d];
        error[d] = splat(0);
        held_mean[d] = mean[d];
    }
    gradient += step.first_score;
    float *const *output = plan->outputs + step.first_output;
    for (int j = 0; j < step.output_count; j++) {
        vec *row = (vec *)output[j] + start;
        const vec g = splat(gradient[j]);
        UNROLLED for (int d = 0; d < count; d++) {
            vec out = read_once(row + d);
            change[d] += g * out;
            row[d] = out + g * held_mean[d];
        }
    }
    for (ptrdiff_t i = step.first; i < step.first + step.input_count; i++) {
        vec *row = (vec *)plan->text.sinks[w2v_position(step, i)] + start;
        UNROLLED for (int d = 0; d < count; d++) {
            row[d] += change[d];
        }
    }
}
