/* Cosines between stored rows and unit queries. Each lane is a query and row values are
 * broadcast, so rows are read where they lie, at any alignment and of any length. */
#include <float.h>
#include <math.h>

#include "kernels.h"
#include "simd.h"

/* As many sums as the registers hold. */
enum { SEARCH_ROWS = 6, SEARCH_VECTORS = LANES == 16 ? 4 : 2 };

/* score[r][q] = (row r . query q) / |row r| */
INLINE void cosine_tile(const int vectors, const w2v_search *search, int first_row, int first) {
    const vec *queries = (const vec *)search->queries + first;
    const vec *thresholds = (const vec *)search->thresholds + first;
    const int count = min_int(SEARCH_ROWS, search->row_count - first_row);
    const char *row[SEARCH_ROWS];
    vec sum[SEARCH_ROWS][SEARCH_VECTORS] = {{{0}}};
    UNROLLED for (int r = 0; r < SEARCH_ROWS; r++) {
        row[r] = search->rows[first_row + min_int(r, count - 1)];
    }
    for (int d = 0; d < search->size; d++) {
        UNROLLED for (int r = 0; r < SEARCH_ROWS; r++) {
            vec value = splat(value_at(row[r], d));
            UNROLLED for (int q = 0; q < vectors; q++) {
                sum[r][q] += value * queries[d * (W2V_PANEL / LANES) + q];
            }
        }
    }
    UNROLLED for (int r = 0; r < SEARCH_ROWS; r++) {
        if (r < count) {
            vec *scores = (vec *)(search->scores + (first_row + r) * W2V_PANEL) + first;
            const float least = search->row_thresholds[first_row + r];
            ivec better = {0};
            UNROLLED for (int q = 0; q < vectors; q++) {
                scores[q] = sum[r][q] * search->inverse_norms[first_row + r];
                better |= (scores[q] > thresholds[q]) | (scores[q] > least);
            }
            for (int q = 0, any = bits_of(better) != 0; any && q < vectors; q++)
                search->promising[first_row + r] |=
                    (uint64_t)bits_of((scores[q] > thresholds[q]) | (scores[q] > least))
                    << (first + q) * LANES;
        }
    }
}

KERNEL void cosines(const w2v_search *search) {
    const int vectors = vectors_in(search->query_count);
    memset(search->promising, 0, search->row_count * sizeof *search->promising);
    for (int q = 0; q < vectors; q += SEARCH_VECTORS)
        for (int r = 0; r < search->row_count; r += SEARCH_ROWS)
            WITH_CONSTANT(min_int(vectors - q, SEARCH_VECTORS), SEARCH_VECTORS,
                          cosine_tile(N, search, r, q))
}

KERNEL float inverse_norm(const char *row, int32_t size) {
    vec squares = {0}, values;
    int d = 0;
    for (; d + LANES <= size; d += LANES) {
        memcpy(&values, row + d * sizeof(float), sizeof values);
        squares += values * values;
    }
    double sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += squares[i];
    /* Squares of very large or very small values need doubles. */
    if (!(sum > 1e-30 && sum < 1e30))
        sum = d = 0;
    for (; d < size; d++)
        sum += (double)value_at(row, d) * value_at(row, d);
    double norm = sqrt(sum);
    return norm >= FLT_MIN && norm <= FLT_MAX ? (float)(1 / norm) : NAN;
}
