/* Applies a plan. Other threads may write the same rows meanwhile (Hogwild): a lost or stale
 * update is noise that training absorbs, and no row's value ever decides an address. */
#include "logistic.h"
#include "mean.h"
#include "tile.h"

enum {
    /* Long rows go a block at a time, so that a batch's rows stay in the nearest cache. */
    BLOCK = 320 / LANES,
    PREFETCH_BATCHES = 3, /* how far ahead cold rows are asked for */
};

/* Rows to prefetch, `share` of them before each step: a burst of them would stall the CPU. */
typedef struct {
    float *const *next, *const *end;
    int share;
} cold_rows;

INLINE void prefetch_share(cold_rows *cold, int start, int end) {
    for (int left = cold->share; left && cold->next < cold->end; left--, cold->next++)
        for (int d = start * LANES; d < end * LANES; d += W2V_ROW_ALIGNMENT)
            __builtin_prefetch(*cold->next + d, 1);
}

INLINE void score_block(const w2v_plan *plan, const w2v_batch *batch, cold_rows cold, int start,
                        int end, vec *partial) {
    for (int k = 0; k < batch->means; k++) {
        prefetch_share(&cold, start, end);
        for (int d = start; d < end; d += STRIP)
            WITH_CONSTANT(min_int(end - d, STRIP), STRIP, score_mean(N, d, plan, k, partial))
    }
    for (int k = 0; k < batch->tiles; k++) {
        prefetch_share(&cold, start, end);
        score_tile(plan, k, start, end, partial);
    }
}

/* Tiles go first, because the means hand on the errors that tiles leave for them. */
INLINE void update_block(const w2v_plan *plan, const w2v_batch *batch, cold_rows cold, int start,
                         int end, const float *gradient, const arithmetic *maths) {
    for (int k = 0; k < batch->tiles; k++) {
        prefetch_share(&cold, start, end);
        update_tile(plan, k, start, end, gradient, maths);
    }
    for (int k = 0; k < batch->means; k++) {
        prefetch_share(&cold, start, end);
        for (int d = start; d < end; d += STRIP)
            WITH_CONSTANT(min_int(end - d, STRIP), STRIP,
                          update_mean(N, d, plan, k, gradient, maths))
    }
}

INLINE double train_at_width(w2v_plan plan, int width) {
    vec partial[W2V_BATCH_SCORES] = {{0}}, gradients[W2V_BATCH_SCORES / LANES];
    arithmetic maths = arithmetic_of(&plan);
    loss_sum loss = no_loss();
    float *const *fetched = plan.cold;
    for (int b = 0; b < plan.batch_count; b++) {
        const w2v_batch batch = plan.batches[b];
        const int ahead = min_int(b + PREFETCH_BATCHES, plan.batch_count - 1);
        float *const *const wanted = plan.cold + plan.batches[ahead].cold_end;
        const unsigned half = (wanted - fetched + 1) / 2, steps = batch.means + batch.tiles;
        const int share = (half + steps - 1) / steps;
        const cold_rows early = {fetched, wanted - half, share}, late = {early.end, wanted, share};

        for (int d = 0; d < width; d += BLOCK)
            score_block(&plan, &batch, early, d, min_int(d + BLOCK, width), partial);
        logistic_gradients(partial, batch.scores, batch.labels, &maths, gradients, &loss);
        renew_rounding(&maths);
        for (int d = 0; d < width; d += BLOCK)
            update_block(&plan, &batch, late, d, min_int(d + BLOCK, width), (float *)gradients,
                         &maths);

        fetched = wanted;
        plan.means += batch.means;
        plan.tiles += batch.tiles;
    }
    return total_loss(loss);
}

/* Rows that fit the registers get a body for each width, with the loops over a row unrolled. */
KERNEL double train(const w2v_plan *plan) {
    const int width = width_of(plan->size);
    WITH_CONSTANT(width, STRIP, return train_at_width(*plan, N))
    return train_at_width(*plan, width);
}
