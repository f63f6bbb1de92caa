/* Finding a worker's private rows. See word2vec_cli/training/steps/_rows.pyx. */
#include "kernels.h"
#include "simd.h"

KERNEL void locate(const w2v_homes *homes, const uint32_t *restrict indices, int32_t count,
                   float **restrict places) {
    const w2v_homes held = *homes;
    const int rounded = (count + W2V_LOCATED - 1) & -W2V_LOCATED;
    for (int i = 0; i < rounded; i++)
        places[i] = w2v_home(held, indices[i]);
}
