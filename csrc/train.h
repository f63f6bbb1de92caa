/* SGD steps. Other threads may write the same rows meanwhile (Hogwild): a lost or stale update
 * is noise that training absorbs, and no row's value ever decides an address. */
#include "kernels.h"
#include "logistic.h"

enum {
    PAIR = 2,              /* inputs that share each load of an output row */
    STRIP = 8,             /* vectors of a row held in registers while summing a context */
    PREFETCH_STEPS = 4,    /* how far ahead cold rows are asked for */
    PREFETCH_FLOATS = 256, /* of a long row: the CPU fetches the rest by itself */
};

/* partial[i][j], summed over its lanes, is input i . output j */
INLINE void score_tile(const int inputs, const int outputs, float *const *input,
                       float *const *output, int width, vec *partial) {
    vec sum[PAIR][W2V_TILE_OUTPUTS] = {{{0}}};
    int d = 0;
    do {
        UNROLLED for (int j = 0; j < outputs; j++) {
            vec out = ((const vec *)output[j])[d];
            UNROLLED for (int i = 0; i < inputs; i++) {
                sum[i][j] += ((const vec *)input[i])[d] * out;
            }
        }
    } while (++d < width);
    UNROLLED for (int i = 0; i < inputs; i++) {
        UNROLLED for (int j = 0; j < outputs; j++) {
            partial[i * outputs + j] = sum[i][j];
        }
    }
}

/*     sink i   += sum over j of gradient[i][j] * output j
 *     output j += sum over i of gradient[i][j] * input i
 * Each row is read again just before it is written, so one that appears twice gets both changes. */
INLINE void update_tile(const int inputs, const int outputs, float *const *input,
                        float *const *sink, float *const *output, int width,
                        const float *gradient) {
    vec g[PAIR][W2V_TILE_OUTPUTS], *in_row[PAIR], *sink_row[PAIR], *out_row[W2V_TILE_OUTPUTS];
    UNROLLED for (int j = 0; j < outputs; j++) {
        out_row[j] = (vec *)output[j];
        UNROLLED for (int i = 0; i < inputs; i++) {
            g[i][j] = splat(gradient[i * outputs + j]);
            in_row[i] = (vec *)input[i];
            sink_row[i] = (vec *)sink[i];
        }
    }
    int d = 0;
    do {
        vec in[PAIR], change[PAIR];
        UNROLLED for (int i = 0; i < inputs; i++) {
            in[i] = in_row[i][d];
        }
        UNROLLED for (int j = 0; j < outputs; j++) {
            vec out = out_row[j][d];
            UNROLLED for (int i = 0; i < inputs; i++) {
                change[i] = j ? change[i] + g[i][j] * out : g[i][j] * out;
            }
            UNROLLED for (int i = 0; i < inputs; i++) {
                out += g[i][j] * in[i];
            }
            out_row[j][d] = out;
        }
        UNROLLED for (int i = 0; i < inputs; i++) {
            sink_row[i][d] += change[i];
        }
    } while (++d < width);
}

INLINE float *context_row(float *const *rows, const w2v_step *step, int i) {
    int position = step->first + i;
    return rows[position + (position >= step->centre)];
}

/* Asks for the cold rows that steps up to a few after this one need. */
INLINE void prefetch_ahead(const w2v_plan *plan, int step, int width, int *done) {
    int end = plan->steps[min_int(step + PREFETCH_STEPS, plan->step_count - 1)].cold_end;
    for (; *done < end; ++*done) {
        const float *row = plan->cold[*done];
        for (int d = 0; d < min_int(width * LANES, PREFETCH_FLOATS); d += W2V_ROW_ALIGNMENT)
            __builtin_prefetch(row + d, 1);
    }
}

/* Each context word predicts the outputs by itself. */
INLINE void skip_gram_step(const int outputs, const w2v_plan *plan, const w2v_step *step, int width,
                           vec *partial, loss_sum *loss) {
    float *const *output = plan->outputs + step->first_output;
    const int inputs = step->input_count;
    vec gradients[W2V_BATCH_SCORES / LANES];
    uint64_t labels = 0;
    UNROLLED for (int i = 0; i < W2V_TILE_INPUTS; i++) {
        labels |= (uint64_t)1 << (i * outputs);
    }
    labels *= step->labels;

    int i;
    for (i = 0; i + PAIR <= inputs; i += PAIR) {
        float *in[] = {context_row(plan->inputs, step, i), context_row(plan->inputs, step, i + 1)};
        score_tile(PAIR, outputs, in, output, width, partial + i * outputs);
    }
    if (i < inputs) {
        float *in = context_row(plan->inputs, step, i);
        score_tile(1, outputs, &in, output, width, partial + i * outputs);
    }
    logistic_gradients(partial, inputs * outputs, labels, plan->rate, gradients, loss);
    for (i = 0; i + PAIR <= inputs; i += PAIR) {
        float *in[] = {context_row(plan->inputs, step, i), context_row(plan->inputs, step, i + 1)};
        float *sink[] = {context_row(plan->sinks, step, i), context_row(plan->sinks, step, i + 1)};
        update_tile(PAIR, outputs, in, sink, output, width, (float *)gradients + i * outputs);
    }
    if (i < inputs) {
        float *in = context_row(plan->inputs, step, i), *sink = context_row(plan->sinks, step, i);
        update_tile(1, outputs, &in, &sink, output, width, (float *)gradients + i * outputs);
    }
}

INLINE double skip_gram_plan(const w2v_plan *plan, int width) {
    vec partial[W2V_BATCH_SCORES] = {{0}};
    loss_sum loss = no_loss();
    int prefetched = 0;
    for (int s = 0; s < plan->step_count; s++) {
        const w2v_step step = plan->steps[s];
        prefetch_ahead(plan, s, width, &prefetched);
        WITH_CONSTANT(step.output_count, W2V_TILE_OUTPUTS,
                      skip_gram_step(N, plan, &step, width, partial, &loss))
    }
    return total_loss(loss);
}

/* mean = the average of the context's rows, for `count` vectors from vector `start` on */
INLINE void average_strip(const int count, int start, float *const *inputs, const w2v_step *step,
                          vec *mean) {
    const float share = 1.0f / (float)step->input_count;
    vec sum[STRIP] = {{0}};
    for (int i = 0; i < step->input_count; i++) {
        const vec *row = (const vec *)context_row(inputs, step, i) + start;
        UNROLLED for (int d = 0; d < count; d++) {
            sum[d] += row[d];
        }
    }
    UNROLLED for (int d = 0; d < count; d++) {
        mean[start + d] = sum[d] * share;
    }
}

/* Every context row += error, which is left at zero for the next step. */
INLINE void spread_strip(const int count, int start, float *const *sinks, const w2v_step *step,
                         vec *error) {
    vec change[STRIP];
    UNROLLED for (int d = 0; d < count; d++) {
        change[d] = error[start + d];
        error[start + d] = splat(0);
    }
    for (int i = 0; i < step->input_count; i++) {
        vec *row = (vec *)context_row(sinks, step, i) + start;
        UNROLLED for (int d = 0; d < count; d++) {
            row[d] += change[d];
        }
    }
}

INLINE void cbow_score(const w2v_plan *plan, w2v_step step, int width, float *mean, vec *partial) {
    float *const *output = plan->outputs + step.first_output;
    for (int d = 0; d < width; d += STRIP)
        WITH_CONSTANT(min_int(width - d, STRIP), STRIP,
                      average_strip(N, d, plan->inputs, &step, (vec *)mean))
    for (int j = 0; j < step.output_count; j += W2V_TILE_OUTPUTS)
        WITH_CONSTANT(min_int(step.output_count - j, W2V_TILE_OUTPUTS), W2V_TILE_OUTPUTS,
                      score_tile(1, N, &mean, output + j, width, partial + j))
}

INLINE void cbow_update(const w2v_plan *plan, w2v_step step, int width, float *mean, float *error,
                        const float *gradient) {
    float *const *output = plan->outputs + step.first_output;
    for (int j = 0; j < step.output_count; j += W2V_TILE_OUTPUTS)
        WITH_CONSTANT(min_int(step.output_count - j, W2V_TILE_OUTPUTS), W2V_TILE_OUTPUTS,
                      update_tile(1, N, &mean, &error, output + j, width, gradient + j))
    for (int d = 0; d < width; d += STRIP)
        WITH_CONSTANT(min_int(width - d, STRIP), STRIP,
                      spread_strip(N, d, plan->sinks, &step, (vec *)error))
}

/* The context's mean predicts the outputs. A few steps are scored before any is applied,
 * because one step alone would leave the CPU waiting for its sigmoid. */
INLINE double cbow_plan(const w2v_plan *plan, int width) {
    vec partial[W2V_BATCH_SCORES] = {{0}}, gradients[W2V_BATCH_SCORES / LANES];
    float *error = plan->scratch, *means = error + width * LANES;
    loss_sum loss = no_loss();
    int prefetched = 0;
    memset(error, 0, width * sizeof(vec));
    for (int s = 0, batch; s < plan->step_count; s += batch) {
        const w2v_step *steps = plan->steps + s;
        const int most = min_int(plan->batch, plan->step_count - s);
        uint64_t labels = 0;
        int scores = 0;
        for (batch = 0; batch < most && scores + steps[batch].output_count <= W2V_BATCH_SCORES;
             batch++) {
            cbow_score(plan, steps[batch], width, means + batch * width * LANES, partial + scores);
            labels |= (uint64_t)steps[batch].labels << scores;
            scores += steps[batch].output_count;
        }
        logistic_gradients(partial, scores, labels, plan->rate, gradients, &loss);
        const float *gradient = (const float *)gradients;
        for (int b = 0; b < batch; gradient += steps[b++].output_count) {
            prefetch_ahead(plan, s + batch + b, width, &prefetched);
            cbow_update(plan, steps[b], width, means + b * width * LANES, error, gradient);
        }
    }
    return total_loss(loss);
}

/* Rows of the default size get a body of their own, with the loops over a row unrolled. */
#define AT_ROW_WIDTH(body, plan)                                                                   \
    const w2v_plan unaliased = *plan;                                                              \
    const int width = vectors_in(plan->size), usual = vectors_in(100);                             \
    return width == usual ? body(&unaliased, usual) : body(&unaliased, width)

KERNEL double skip_gram(const w2v_plan *plan) {
    AT_ROW_WIDTH(skip_gram_plan, plan);
}

KERNEL double cbow(const w2v_plan *plan) {
    AT_ROW_WIDTH(cbow_plan, plan);
}

KERNEL void add_change(float *sum, const float *row, const float *start, float weight,
                       int32_t size) {
    for (int d = 0; d < vectors_in(size); d++)
        ((vec *)sum)[d] += weight * (((const vec *)row)[d] - ((const vec *)start)[d]);
}
