/* Rules out most pairs of a row and a query by a cosine in bytes, whose error is bounded:
 *     |row . query - their rounded product| <= row's error + (1 + row's error) * query's error
 * where both have length 1, and an error is the length of what rounding took away. */
#include <math.h>

#include "kernels.h"
#include "integers.h"

enum { SCREEN_ROWS = 6, SCREEN_VECTORS = LANES == 16 ? 4 : 2, FINE_BITS = 8 };

KERNEL w2v_rounded round_to_bytes(const char *row, float inverse_norm, int32_t size, int32_t most,
                                  int8_t *restrict bytes) {
    if (isnan(inverse_norm))
        return (w2v_rounded){.unit = NAN};
    int32_t largest = 0, sum = 0;
    uint32_t squares = 0;
    for (int d = 0; d < size;
         d++) { /* the bits of positive floats are in the order of the values */
        int32_t bits;
        memcpy(&bits, row + d * sizeof bits, sizeof bits);
        largest = (bits & INT32_MAX) > largest ? bits & INT32_MAX : largest;
    }
    const float unit = value_at((const char *)&largest, 0) * inverse_norm / (float)most;
    const float to_fine = (1 << FINE_BITS) / unit;
    for (int d = 0; d < size; d++) {
        const int32_t fine = (int32_t)(value_at(row, d) * inverse_norm * to_fine);
        const int32_t whole = (fine + (1 << (FINE_BITS - 1))) >> FINE_BITS;
        const int32_t lost = __builtin_abs(fine - whole * (1 << FINE_BITS)) + 2; /* at most */
        bytes[d] = (int8_t)whole;
        sum += whole;
        squares += lost * lost;
    }
    return (w2v_rounded){unit, sqrtf((float)squares) / to_fine, sum};
}

INLINE void screen_tile(const int vectors, const w2v_search *search, int first_row, int first) {
    const w2v_screen *screen = &search->screen;
    const ivec *queries = (const ivec *)screen->queries + first;
    const int count = min_int(SCREEN_ROWS, search->row_count - first_row);
    const int fours = w2v_fours_in(search->size);
    const int32_t *row[SCREEN_ROWS];
    ivec sum[SCREEN_ROWS][SCREEN_VECTORS];
    UNROLLED for (int r = 0; r < SCREEN_ROWS; r++) {
        const int at = first_row + min_int(r, count - 1);
        row[r] = screen->rows + (size_t)at * fours;
        UNROLLED for (int q = 0; q < vectors; q++) {
            sum[r][q] = -(MOST_QUERY_BYTE + 1) * screen->rounded_rows[at].sum + (ivec){0};
        }
    }
    int d = 0;
    do {
        UNROLLED for (int r = 0; r < SCREEN_ROWS; r++) {
            const ivec four = row[r][d] + (ivec){0};
            UNROLLED for (int q = 0; q < vectors; q++) {
                sum[r][q] =
                    add_byte_products(sum[r][q], queries[d * (W2V_PANEL / LANES) + q], four);
            }
        }
    } while (++d < fours);
    const float query_error = screen->query_error + w2v_float_error(search->size);
    UNROLLED for (int r = 0; r < SCREEN_ROWS; r++) {
        if (r < count) {
            const w2v_rounded rounded = screen->rounded_rows[first_row + r];
            const float error = rounded.error + (1 + rounded.error) * query_error;
            const float least = search->row_thresholds[first_row + r];
            uint64_t promising = 0;
            UNROLLED for (int q = 0; q < vectors; q++) {
                const vec units = ((const vec *)screen->query_units)[first + q] * rounded.unit;
                const vec most = __builtin_convertvector(sum[r][q], vec) * units + error;
                const vec threshold = ((const vec *)search->thresholds)[first + q];
                promising |=
                    (uint64_t)(bits_above(most, threshold) | bits_above(most, splat(least)))
                    << (first + q) * LANES;
            }
            search->promising[first_row + r] |= promising;
        }
    }
}

/* Sets a promising bit for every score that could beat a threshold. */
KERNEL void screen(const w2v_search *search) {
    const int vectors = vectors_in(search->query_count);
    memset(search->promising, 0, search->row_count * sizeof *search->promising);
    for (int q = 0; q < vectors; q += SCREEN_VECTORS)
        for (int r = 0; r < search->row_count; r += SCREEN_ROWS)
            WITH_CONSTANT(min_int(vectors - q, SCREEN_VECTORS), SCREEN_VECTORS,
                          screen_tile(N, search, r, q))
}
