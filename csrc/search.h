/* Cosines between stored rows and unit queries. Each lane is a query and row values are
 * broadcast, so rows are read where they lie, at any alignment and of any length. */
#include <float.h>
#include <math.h>

#include "kernels.h"
#include "simd.h"

/* As many sums as the registers hold. With one vector, more rows hide the additions' delay. */
enum { SEARCH_ROWS = 6, SEARCH_VECTORS = LANES == 16 ? 4 : 2, LISTED_ROWS = 8 };
enum { SKIM_AHEAD = 4096 }; /* bytes; the next rows mostly follow in memory */

/* score[r][q] = (row r . query q) / |row r|, for up to `rows` of the `count` that are listed */
INLINE void cosine_tile(const int rows, const int vectors, const w2v_search *search,
                        const uint8_t *listed, int count, int first) {
    const vec *queries = (const vec *)search->queries + first;
    const vec *thresholds = (const vec *)search->thresholds + first;
    const char *row[LISTED_ROWS];
    vec sum[LISTED_ROWS][SEARCH_VECTORS] = {{{0}}};
    UNROLLED for (int r = 0; r < rows; r++) {
        row[r] = search->rows[listed[min_int(r, count - 1)]];
    }
    /* A few queries are bound by memory, so they ask for the rows that likely come next. */
    const uintptr_t next_block = (uintptr_t)row[0] + W2V_SEARCH_ROWS * sizeof(float) * search->size;
    for (int d = 0; d < search->size; d++) {
        if (vectors == 1 && rows == SEARCH_ROWS)
            __builtin_prefetch((const char *)(next_block + rows * sizeof(float) * d), 0, 2);
        UNROLLED for (int r = 0; r < rows; r++) {
            vec value = splat(value_at(row[r], d));
            UNROLLED for (int q = 0; q < vectors; q++) {
                sum[r][q] += value * queries[d * (W2V_PANEL / LANES) + q];
            }
        }
    }
    UNROLLED for (int r = 0; r < rows; r++) {
        if (r < count) {
            const int at = listed[r];
            vec *scores = (vec *)(search->scores + at * W2V_PANEL) + first;
            const float least = search->row_thresholds[at];
            ivec better = {0};
            UNROLLED for (int q = 0; q < vectors; q++) {
                scores[q] = sum[r][q] * search->inverse_norms[at];
                better |= (scores[q] > thresholds[q]) | (scores[q] > least);
            }
            for (int q = 0, any = vectors == 1 || bits_of(better); any && q < vectors; q++)
                search->promising[at] |=
                    (uint64_t)bits_of((scores[q] > thresholds[q]) | (scores[q] > least))
                    << (first + q) * LANES;
        }
    }
}

KERNEL void cosines(const w2v_search *search) {
    const int vectors = vectors_in(search->query_count);
    uint8_t every[W2V_SEARCH_ROWS];
    for (int r = 0; r < W2V_SEARCH_ROWS; r++)
        every[r] = r;
    memset(search->promising, 0, search->row_count * sizeof *search->promising);
    for (int q = 0; q < vectors; q += SEARCH_VECTORS)
        for (int r = 0; r < search->row_count; r += SEARCH_ROWS)
            WITH_CONSTANT(min_int(vectors - q, SEARCH_VECTORS), SEARCH_VECTORS,
                          cosine_tile(SEARCH_ROWS, N, search, every + r, search->row_count - r, q))
}

KERNEL void promising_cosines(const w2v_search *search) {
    for (int q = 0; q < vectors_in(search->query_count); q++) {
        const uint64_t lanes = ((1ull << LANES) - 1) << q * LANES;
        uint8_t listed[W2V_SEARCH_ROWS];
        int count = 0;
        for (int r = 0; r < search->row_count; r++) {
            listed[count] = r;
            count += (search->promising[r] & lanes) != 0;
            search->promising[r] &= ~lanes;
        }
        for (int r = 0; r < count; r += LISTED_ROWS)
            cosine_tile(LISTED_ROWS, 1, search, listed + r, count - r, q);
    }
}

/* Squares of very large or very small values need doubles. */
INLINE int fits_floats(double squares) {
    return squares > 1e-30 && squares < 1e30;
}

/* One query would leave all other lanes idle, so here the lanes are a row's values, of which there
 * must be LANES or more. That sums in another order, so this only marks the rows with
 *     row . query > (threshold - error) * |row|
 * and needs no inverse norms. */
KERNEL void skim(const w2v_search *search, const float *query) {
    const int odd = search->size % LANES;
    const float least = search->thresholds[0] - w2v_float_error(search->size);
    for (int first = 0; first < search->row_count; first += LANES) {
        const int count = min_int(search->row_count - first, LANES);
        vec products[LANES], squares[LANES];
        for (int r = 0; r < LANES; r++) {
            const char *row = search->rows[first + min_int(r, count - 1)];
            vec values = choose(lanes_below(odd), values_at(row, 0), (vec){0});
            vec product = values * values_at((const char *)query, 0), square = values * values;
            for (int d = odd; d < search->size; d += LANES) {
                __builtin_prefetch((const char *)((uintptr_t)row + SKIM_AHEAD + d * sizeof(float)));
                values = values_at(row, d);
                product += values * values_at((const char *)query, d);
                square += values * values;
            }
            products[r] = product, squares[r] = square;
        }
        const vec product = sum_each(products), square = sum_each(squares);
        for (int r = 0; r < count; r++)
            search->promising[first + r] =
                !fits_floats(square[r]) || product[r] > least * sqrtf(square[r]);
    }
}

KERNEL float inverse_norm(const char *row, int32_t size) {
    vec squares = {0};
    int d = 0;
    for (; d + LANES <= size; d += LANES)
        squares += values_at(row, d) * values_at(row, d);
    double sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += squares[i];
    if (!fits_floats(sum))
        sum = d = 0;
    for (; d < size; d++)
        sum += (double)value_at(row, d) * value_at(row, d);
    double norm = sqrt(sum);
    return norm >= FLT_MIN && norm <= FLT_MAX ? (float)(1 / norm) : NAN;
}
