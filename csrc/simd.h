/* Vectors of LANES floats, in the vector extensions that GCC and Clang share. */
#ifndef W2V_SIMD_H
#define W2V_SIMD_H

#include <stdint.h>
#include <string.h>

typedef float vec __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));

/* Added to a smaller float, this leaves the nearest integer in the sum's low bits. */
#define ROUND_TO_INTEGER 0x1.8p23f

#define KERNEL static TARGET
#define APART static __attribute__((noinline)) TARGET
#ifdef WORD2VEC_CHECKED /* with a check on every access, inlining would take ten minutes */
#define INLINE static __attribute__((noinline, unused)) TARGET
#else
#define INLINE static inline __attribute__((always_inline)) TARGET
#endif

/* A loop whose bound is a constant after inlining, so that its arrays live in registers. */
#ifdef WORD2VEC_CHECKED
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* Runs the statement with N a compile-time constant equal to count, for counts of 1 to most. */
#define CONSTANT_CASE(n, most, ...)                                                                \
    case n: {                                                                                      \
        enum { N = n < most ? n : most };                                                          \
        if (n <= most) {                                                                           \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } break;
#define WITH_CONSTANT(count, most, ...)                                                            \
    switch (count) {                                                                               \
        CONSTANT_CASE(1, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(2, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(3, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(4, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(5, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(6, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(7, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(8, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(9, most, __VA_ARGS__)                                                        \
        CONSTANT_CASE(10, most, __VA_ARGS__)                                                       \
    }

/* f(0), f(1), ..., f(LANES - 1) */
#define FOUR_LANES(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#if LANES == 4
#define EACH_LANE(f) FOUR_LANES(f, 0)
#elif LANES == 8
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4)
#else
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4), FOUR_LANES(f, 8), FOUR_LANES(f, 12)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (ivec){EACH_LANE(f)})
#endif

INLINE int min_int(int a, int b) {
    return a < b ? a : b;
}

INLINE int vectors_in(int floats) {
    return (floats + LANES - 1) / LANES;
}

/* From a row that need not be aligned. */
INLINE float value_at(const char *row, int index) {
    float value;
    memcpy(&value, row + index * sizeof value, sizeof value);
    return value;
}

INLINE vec values_at(const char *row, int index) {
    vec values;
    memcpy(&values, row + index * sizeof(float), sizeof values);
    return values;
}

INLINE vec splat(float value) {
    return value - (vec){0};
}

INLINE vec choose(ivec mask, vec yes, vec no) {
    return (vec)(((ivec)yes & mask) | ((ivec)no & ~mask));
}

/* All ones in lane i where bit i is set. */
#define LANE_BIT(i) 1u << (i)
INLINE ivec lanes_of(uint32_t bits) {
    return (bits & (uvec){EACH_LANE(LANE_BIT)}) != 0;
}

#define LANE_NUMBER(i) (i)
INLINE ivec lanes_below(int end) {
    return (ivec){EACH_LANE(LANE_NUMBER)} < end;
}

/* The reverse of lanes_of. */
INLINE uint32_t bits_of(ivec mask) {
    uvec lanes = (uvec)mask & (uvec){EACH_LANE(LANE_BIT)};
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++)
        bits |= lanes[i];
    return bits;
}

/* Shuffles inside a group of four lanes are the cheap ones, so those come first. */
#define EVEN_IN_FOUR(i) ((i) / 4 * 4 + (i) % 2 * 2 + (i) % 4 / 2 * LANES)
#define ODD_IN_FOUR(i) (EVEN_IN_FOUR(i) + 1)
#define EVEN_FOUR(i) ((i) / 4 * 8 + (i) % 4)
#define ODD_FOUR(i) (EVEN_FOUR(i) + 4)

INLINE vec fold_within_fours(vec a, vec b) {
    return SHUFFLE(a, b, EVEN_IN_FOUR) + SHUFFLE(a, b, ODD_IN_FOUR);
}

INLINE vec fold_fours(vec a, vec b) {
    return SHUFFLE(a, b, EVEN_FOUR) + SHUFFLE(a, b, ODD_FOUR);
}

INLINE vec fold_four_vectors(const vec *v) {
    return fold_within_fours(fold_within_fours(v[0], v[1]), fold_within_fours(v[2], v[3]));
}

/* Lane i of the result is the sum of the lanes of v[i]. */
INLINE vec sum_each(const vec *v) {
    vec sums[LANES / 4];
    UNROLLED for (int i = 0; i < LANES / 4; i++) {
        sums[i] = fold_four_vectors(v + 4 * i);
    }
    UNROLLED for (int i = 0; i < LANES / 8; i++) {
        sums[i] = fold_fours(sums[2 * i], sums[2 * i + 1]);
    }
    return LANES == 16 ? fold_fours(sums[0], sums[LANES / 16]) : sums[0];
}

#endif
