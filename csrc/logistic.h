/* The logistic loss and its gradient, which negative sampling and the tree both use. */
#include <math.h>

#include "cells.h"

enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };

/* loss = linear + log(mantissa * 2^exponent), summed over the lanes. Multiplying the terms
 * and taking one logarithm at the end makes the exact loss almost free. */
typedef struct {
    vec linear, mantissa;
    ivec exponent;
} loss_sum;

INLINE loss_sum no_loss(void) {
    return (loss_sum){.mantissa = splat(1)};
}

INLINE double total_loss(loss_sum loss) {
    double linear = 0, product = 1, exponent = 0;
    for (int i = 0; i < LANES; i++) {
        linear += loss.linear[i];
        product *= loss.mantissa[i];
        exponent += loss.exponent[i];
    }
    return linear + log(product) + exponent * log(2);
}

/* e^-x for x >= 0, to 3 parts in a million. It levels off before gradients turn denormal. */
INLINE vec exp_negative(vec x) {
    vec power = choose(x > 30.0f, splat(30), x) * -1.44269504f;
    vec shifted = power + ROUND_TO_INTEGER;
    vec f = power - (shifted - ROUND_TO_INTEGER), f2 = f * f;
    vec fraction = (1.0f + f * 0.69314718f) +
                   f2 * ((0.24022651f + f * 0.05550411f) + f2 * (0.00961813f + f * 0.00133336f));
    return fraction * (vec)(((uvec)shifted + EXPONENT_BIAS) << MANTISSA_BITS);
}

/* Score k is the sum of the lanes of partial[k], and its label is bit k. With z = score for
 * label 1 and -score for label 0:
 *     gradient = rate * (label - sigmoid(score))
 *     loss     = -log sigmoid(z) = max(-z, 0) + log(1 + e^-|z|) */
INLINE void logistic_gradients(const vec *partial, int count, w2v_labels labels,
                               const arithmetic *maths, vec *gradients, loss_sum *loss) {
    const uint32_t sign_bit = 1u << 31;
    for (int k = 0; k < count; k += LANES, labels >>= LANES) {
        ivec used = lanes_below(count - k);
        uvec flip = ~(uvec)lanes_of((uint32_t)labels) & sign_bit;
        uvec z = (uvec)(sum_each(partial + k) * maths->score_unit) ^ flip;
        vec magnitude = (vec)(z & ~sign_bit);
        ivec wrong = (ivec)z < 0;
        vec small = exp_negative(magnitude), denominator = 1.0f + small;
        vec signed_rate = (vec)((uvec)splat(maths->rate) ^ flip);
        gradients[k / LANES] =
            as_factors(choose(wrong, signed_rate, signed_rate * small) / denominator);
        loss->linear += (vec)((ivec)magnitude & wrong & used);
        loss->mantissa *= choose(used, denominator, splat(1));
    }
    ivec excess = ((ivec)loss->mantissa >> MANTISSA_BITS) - EXPONENT_BIAS;
    loss->exponent += excess;
    loss->mantissa = (vec)((uvec)loss->mantissa - ((uvec)excess << MANTISSA_BITS));
}
