/* Operations that CPUs have, and that vector extensions cannot spell. On 16-bit integers:
 *     multiply_fractions    round(a * b / 2^15)
 *     multiply_pairs        32-bit lanes, each the sum of two of the products a * b
 *     add_pair_products     a sum plus those
 *     add_saturating, subtract_saturating    which stop at the ends of the range
 * and for the screen:
 *     add_byte_products     each 32-bit lane gains four products of an unsigned and a signed byte
 *     bits_above            bit i is a[i] > b[i] */
#ifndef W2V_INTEGERS_H
#define W2V_INTEGERS_H

#include "simd.h"

typedef int16_t shorts __attribute__((vector_size(4 * LANES)));
/* The same bits, for sums in which an overflow is defined. */
typedef uint16_t wrapping __attribute__((vector_size(4 * LANES), may_alias));

#ifdef __x86_64__
#include <immintrin.h>
#if LANES == 16
#define X86(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#define add_byte_products(sum, a, b)                                                               \
    (ivec) _mm512_dpbusd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b))
#define add_pair_products(sum, a, b) _mm512_dpwssd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b))
#define bits_above(a, b) _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ)
#define MOST_QUERY_BYTE 127
#else
#define X86(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#define add_byte_products(sum, a, b)                                                               \
    (sum) + (ivec)multiply_pairs(X86(maddubs_epi16, a, b), 1 + (shorts){0})
#define bits_above(a, b) _mm256_movemask_ps((vec)((a) > (b)))
#define MOST_QUERY_BYTE 63 /* or a pair of products could overflow 16 bits */
#endif
#define multiply_fractions(a, b) X86(mulhrs_epi16, a, b)
#define multiply_pairs(a, b) X86(madd_epi16, a, b)
#define add_saturating(a, b) X86(adds_epi16, a, b)
#define subtract_saturating(a, b) X86(subs_epi16, a, b)
#else
#include <arm_neon.h>
#define multiply_fractions vqrdmulhq_s16
#define multiply_pairs(a, b) vmlal_high_s16(vmull_s16(vget_low_s16(a), vget_low_s16(b)), a, b)
#define add_saturating vqaddq_s16
#define subtract_saturating vqsubq_s16
#endif

#ifndef add_pair_products
#define add_pair_products(sum, a, b) ((sum) + (uvec)multiply_pairs(a, b))
#endif

#endif
