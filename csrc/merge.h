/* Merging a worker's private rows. See word2vec_cli/training/steps/_rows.pyx. */
#include "cells.h"

KERNEL void blend(float *sum, float keep, float weight, const float *row, const float *start,
                  int32_t size) {
    const cells kept = factor_of(keep), share = factor_of(weight);
    for (int d = 0; d < width_of(size); d++) {
        const cells old = ((cells *)sum)[d];
        const cells change = minus(((const cells *)row)[d], ((const cells *)start)[d]);
        ((cells *)sum)[d] = plus(keep == 1 ? old : times(kept, old), times(share, change));
    }
}
