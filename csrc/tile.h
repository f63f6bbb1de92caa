/* Tile steps: each of a few inputs against each of a few outputs, as a small matrix product.
 * Every function works on vectors `start` to `end` of each row. */
#include "cells.h"

/* Inputs that share each load of an output row. AVX-512 has the registers for more. */
enum { SCORE_GROUP = 2, UPDATE_GROUP = LANES == 16 ? 4 : 2 };

/* Runs the statement for each group of a step's inputs: `group` of them, from input `i` on.
 * `group` is a constant: `most`, and then its halves for what is left. */
#define EACH_GROUP(step, most, ...)                                                                \
    int i = 0;                                                                                     \
    for (const int group = most; i + group <= step.input_count; i += group)                        \
        __VA_ARGS__;                                                                               \
    UNROLLED for (int halvings = 1; halvings <= 2; halvings++) {                                   \
        const int group = most >> halvings;                                                        \
        if (step.input_count & group) {                                                            \
            __VA_ARGS__;                                                                           \
            i += group;                                                                            \
        }                                                                                          \
    }

INLINE void gather_inputs(const int count, float *const *rows, w2v_step step, int i,
                          cells **found) {
    UNROLLED for (int k = 0; k < count; k++) {
        found[k] = (cells *)rows[w2v_position(step, step.first + i + k)];
    }
}

INLINE void gather_outputs(const int count, const w2v_plan *plan, w2v_step step, cells **found) {
    UNROLLED for (int j = 0; j < count; j++) {
        found[j] = (cells *)plan->outputs[step.first_output + j];
    }
}

/* partial[i][j], summed over its lanes, gains input i . output j */
INLINE void score_group(const int inputs, const int outputs, cells *const *input,
                        cells *const *output, int start, int end, vec *partial) {
    products sum[SCORE_GROUP][W2V_TILE_OUTPUTS] = {{{0}}};
    cells in[SCORE_GROUP];
    size_t d = start;
    do {
        UNROLLED for (int i = 0; i < inputs; i++) {
            in[i] = read_once(input[i] + d);
        }
        UNROLLED for (int j = 0; j < outputs; j++) {
            const cells out = read_once(output[j] + d);
            UNROLLED for (int i = 0; i < inputs; i++) {
                sum[i][j] = add_products(sum[i][j], in[i], out);
            }
        }
    } while (++d < (size_t)end);
    UNROLLED for (int i = 0; i < inputs; i++) {
        UNROLLED for (int j = 0; j < outputs; j++) {
            keep_score(partial + i * outputs + j, sum[i][j], start);
        }
    }
}

/*     sink i   += sum over j of gradient[i][j] * output j
 *     output j += sum over i of gradient[i][j] * input i
 * Each row is read again just before it is written, so one that appears twice gets both changes. */
INLINE void update_group(const int inputs, const int outputs, cells *const *input,
                         cells *const *sink, cells *const *output, int start, int end,
                         const float *gradient, const arithmetic *maths) {
    const arithmetic how = *maths;
    cells g[UPDATE_GROUP][W2V_TILE_OUTPUTS], in[UPDATE_GROUP], change[UPDATE_GROUP];
    UNROLLED for (int i = 0; i < inputs; i++) {
        UNROLLED for (int j = 0; j < outputs; j++) {
            g[i][j] = factor_at(gradient + i * outputs + j);
        }
    }
    size_t d = start;
    do {
        UNROLLED for (int i = 0; i < inputs; i++) {
            in[i] = read_once(input[i] + d);
            change[i] = -(cells){0}; /* for floats, the zero that a compiler need not add */
        }
        UNROLLED for (int j = 0; j < outputs; j++) {
            const cells out = read_once(output[j] + d);
            cells sum = begin_change(how, out);
            UNROLLED for (int i = 0; i < inputs; i++) {
                change[i] += times(g[i][j], out);
                sum += times(g[i][j], in[i]);
            }
            output[j][d] = end_change(how, out, sum);
        }
        UNROLLED for (int i = 0; i < inputs; i++) {
            const cells old = sink[i][d];
            sink[i][d] = end_change(how, old, begin_change(how, old) + change[i]);
        }
    } while (++d < (size_t)end);
}

INLINE void score_groups(const int outputs, const w2v_plan *plan, w2v_step step, int start, int end,
                         vec *partial) {
    cells *output[W2V_TILE_OUTPUTS], *input[SCORE_GROUP];
    gather_outputs(outputs, plan, step, output);
    partial += step.first_score;
    EACH_GROUP(step, SCORE_GROUP, {
        gather_inputs(group, plan->hidden.rows, step, i, input);
        score_group(group, outputs, input, output, start, end, partial + i * outputs);
    })
}

INLINE void update_groups(const int outputs, const w2v_plan *plan, w2v_step step, int start,
                          int end, const float *gradient, const arithmetic *maths) {
    cells *output[W2V_TILE_OUTPUTS], *input[UPDATE_GROUP], *sink[UPDATE_GROUP];
    gather_outputs(outputs, plan, step, output);
    gradient += step.first_score;
    EACH_GROUP(step, UPDATE_GROUP, {
        gather_inputs(group, plan->hidden.rows, step, i, input);
        gather_inputs(group, plan->hidden.sinks, step, i, sink);
        update_group(group, outputs, input, sink, output, start, end, gradient + i * outputs,
                     maths);
    })
}

/* Tiles need every register, so these two are kept out of their caller. */
APART void score_tile(const w2v_plan *plan, int k, int start, int end, vec *partial) {
    const w2v_step step = plan->tiles[k];
    WITH_CONSTANT(step.output_count, W2V_TILE_OUTPUTS,
                  score_groups(N, plan, step, start, end, partial));
}

APART void update_tile(const w2v_plan *plan, int k, int start, int end, const float *gradient,
                       const arithmetic *maths) {
    const w2v_step step = plan->tiles[k];
    WITH_CONSTANT(step.output_count, W2V_TILE_OUTPUTS,
                  update_groups(N, plan, step, start, end, gradient, maths));
}
