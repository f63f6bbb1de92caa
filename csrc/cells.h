/* The arithmetic on training rows, whose values are floats or, with FIXED_POINT, 16-bit integers.
 * The steps are written in these terms, and compiled once for each.
 *
 * A change is summed between `begin_change` and `end_change`. In fixed point most changes are less
 * than a row's unit, so they are summed in a finer one, on top of a random fraction, and then
 * rounded down. So on average, nothing of such a sum is lost. */
#ifndef W2V_CELLS_H
#define W2V_CELLS_H

#include <math.h>

#include "kernels.h"
#include "simd.h"

#ifndef FIXED_POINT

enum { CELLS = LANES };
typedef vec cells;
typedef vec products; /* a dot product, not yet summed over its lanes */

typedef struct {
    float score_unit, rate;
} arithmetic;

INLINE arithmetic arithmetic_of(const w2v_plan *plan) {
    return (arithmetic){.score_unit = 1, .rate = plan->rate};
}

INLINE void renew_rounding(arithmetic *how) {}

INLINE vec as_factors(vec values) {
    return values;
}

INLINE cells factor_at(const float *factors) {
    return splat(*factors);
}

INLINE cells factor_of(float value) {
    return splat(value);
}

INLINE cells times(cells factor, cells values) {
    return factor * values;
}

INLINE cells plus(cells a, cells b) {
    return a + b;
}

INLINE cells minus(cells a, cells b) {
    return a - b;
}

INLINE products multiply(cells a, cells b) {
    return a * b;
}

INLINE products add_products(products sums, cells a, cells b) {
    return sums + a * b;
}

INLINE vec as_floats(products sums) {
    return sums;
}

INLINE cells begin_change(arithmetic how, cells row) {
    return row;
}

INLINE cells end_change(arithmetic how, cells row, cells sum) {
    return sum;
}

#else
#include "integers.h"

enum { CELLS = 2 * LANES, MOST_SHIFT = 12 };
typedef wrapping cells;
typedef uvec products;

typedef struct {
    float score_unit, rate;
    int shift;                 /* the bits by which a change's unit is finer than a row's */
    wrapping random, fraction; /* the fraction is `shift` of those bits */
} arithmetic;

/* The rate is split into a shift and a factor of at most a half, which leaves room for sums. */
INLINE arithmetic arithmetic_of(const w2v_plan *plan) {
    int exponent;
    frexpf(plan->rate, &exponent);
    const int shift = min_int(-exponent - 1, MOST_SHIFT);
    uvec hash = ((uvec){EACH_LANE(LANE_NUMBER)} + plan->key * LANES) * 0x9E3779B1u;
    hash = (hash ^ hash >> 15) * 0x85EBCA6Bu;
    return (arithmetic){
        .score_unit = 1.0f / (float)(1 << 2 * plan->point),
        .rate = plan->rate * (float)(1 << shift),
        .shift = shift,
        .random = (wrapping)(hash ^ hash >> 13),
    };
}

INLINE void renew_rounding(arithmetic *how) {
    how->random = how->random * 25173 + 13849;
    how->fraction = how->random >> (16 - how->shift);
}

/* For values from -1 to 1. Each fills both halves of its lane, so that a load can spread it. */
INLINE vec as_factors(vec values) {
    const uvec factors = (uvec)(values * INT16_MAX + ROUND_TO_INTEGER);
    return (vec)(factors << 16 | (factors & UINT16_MAX));
}

INLINE cells factor_at(const float *factors) {
    uint32_t twice;
    memcpy(&twice, factors, sizeof twice);
    return (cells)(twice + (uvec){0});
}

INLINE cells factor_of(float value) {
    return (cells)as_factors(splat(value));
}

INLINE cells times(cells factor, cells values) {
    return (cells)multiply_fractions((shorts)factor, (shorts)values);
}

INLINE cells plus(cells a, cells b) {
    return (cells)add_saturating((shorts)a, (shorts)b);
}

INLINE cells minus(cells a, cells b) {
    return (cells)subtract_saturating((shorts)a, (shorts)b);
}

INLINE products multiply(cells a, cells b) {
    return (products)multiply_pairs((shorts)a, (shorts)b);
}

INLINE products add_products(products sums, cells a, cells b) {
    return (products)add_pair_products(sums, (shorts)a, (shorts)b);
}

INLINE vec as_floats(products sums) {
    return __builtin_convertvector((ivec)sums, vec);
}

INLINE cells begin_change(arithmetic how, cells row) {
    return how.fraction;
}

INLINE cells end_change(arithmetic how, cells row, cells sum) {
    return plus(row, (cells)((shorts)sum >> how.shift));
}

#endif

/* The vectors that hold a row of so many values. */
INLINE int width_of(int size) {
    return (size + CELLS - 1) / CELLS;
}

/* The first block of a long row begins a score, and later ones add to it. */
INLINE void keep_score(vec *partial, products sums, size_t start) {
    vec score = as_floats(sums);
    if (start)
        score += *partial;
    *partial = score;
}

/* Left to itself, a compiler reads a vector again for each use, or copies rows to the stack. */
INLINE cells read_once(const cells *place) {
    return *(const volatile cells *)place;
}

#endif
