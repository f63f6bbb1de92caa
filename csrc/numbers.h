/* Floats to and from text, whatever the locale. */
#ifndef W2V_NUMBERS_H
#define W2V_NUMBERS_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { W2V_NUMBER_BYTES = 48 }; /* the longest that a float is written, with a byte to spare */

#define TEN_POWERS(tens)                                                                           \
    1e##tens##0, 1e##tens##1, 1e##tens##2, 1e##tens##3, 1e##tens##4, 1e##tens##5, 1e##tens##6,     \
        1e##tens##7, 1e##tens##8, 1e##tens##9
static const double POWERS_OF_TEN[] = {TEN_POWERS(0), TEN_POWERS(1), TEN_POWERS(2), TEN_POWERS(3),
                                       TEN_POWERS(4), TEN_POWERS(5), TEN_POWERS(6)};
enum { LARGEST_POWER = 69 }; /* beyond it, any 19 digits are zero or infinite as a float */

/* value * 10^exponent. A double's 29 spare bits absorb the rounding. */
static inline double times_ten_to(double value, int64_t exponent) {
    int64_t size = exponent < 0 ? -exponent : exponent;
    double power = POWERS_OF_TEN[size < LARGEST_POWER ? size : LARGEST_POWER];
    return exponent < 0 ? value / power : value * power;
}

static inline int is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline const char *after_name(const char *text, const char *name) {
    for (; *name; text++, name++)
        if (!*text || (*text | 0x20) != *name)
            return NULL;
    return text;
}

/* As C, Python and R write them, and Windows: "-nan(ind)", and "1.#QNAN0" from its "#" on. */
static inline const char *parse_name(const char *text, int negative, float *value) {
    static const char *const names[] = {"infinity", "inf",  "nan(ind)", "nan(snan)",
                                        "nan",      "qnan", "snan",     "ind"};
    const int after_hash = *text == '#';
    for (int i = 0; i < (after_hash ? 8 : 5); i++) {
        const char *end = after_name(text + after_hash, names[i]);
        if (!end)
            continue;
        *value = i > 1 ? NAN : negative ? -INFINITY : INFINITY;
        while (after_hash && *end == '0')
            end++;
        return end;
    }
    *value = NAN;
    return text[0] == 'N' && text[1] == 'A' ? text + 2 : NULL;
}

/* Reads a decimal number, "nan" or "inf" at text. Returns where it ends, or NULL if there is
 * none. A byte that is no part of a number must follow somewhere, such as a line end. */
static inline const char *w2v_parse_float(const char *text, float *value) {
    const uint64_t full = 1000000000000000000; /* one more digit might overflow */
    const int negative = *text == '-';
    text += negative | (*text == '+');
    if (!is_digit(*text) && !(*text == '.' && is_digit(text[1])))
        return *text == '#' ? NULL : parse_name(text, negative, value);

    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; is_digit(*text); text++) {
        if (digits < full)
            digits = digits * 10 + (uint64_t)(*text - '0');
        else
            exponent++;
    }
    if (*text == '.') {
        for (text++; is_digit(*text); text++) {
            if (digits < full) {
                digits = digits * 10 + (uint64_t)(*text - '0');
                exponent--;
            }
        }
    }
    if (*text == '#' && text[-1] == '.')
        return parse_name(text, negative, value);
    if ((*text | 0x20) == 'e') {
        const int downwards = *++text == '-';
        text += downwards | (*text == '+');
        if (!is_digit(*text))
            return NULL;
        int64_t written = 0;
        for (; is_digit(*text); text++)
            if (written < INT32_MAX)
                written = written * 10 + (*text - '0');
        exponent += downwards ? -written : written;
    }
    *value = copysignf((float)times_ten_to((double)digits, exponent), (float)-negative);
    return text;
}

static inline char *write_digits(char *out, uint64_t number, int count) {
    for (int i = count - 1; i >= 0; i--, number /= 10)
        out[i] = (char)('0' + number % 10);
    return out + count;
}

/* Writes number / 10^decimals with all of its decimals. */
static inline char *write_decimal(char *out, uint64_t number, int decimals) {
    const uint64_t unit = (uint64_t)POWERS_OF_TEN[decimals];
    const uint64_t whole = number < unit ? 0 : number / unit;
    int count = 1;
    while ((double)whole >= POWERS_OF_TEN[count])
        count++;
    out = write_digits(out, whole, count);
    *out++ = '.';
    return write_digits(out, number - whole * unit, decimals);
}

static inline char *write_sign(char *out, float value) {
    *out = '-';
    return out + (signbit(value) != 0);
}

static inline char *write_name(char *out, float value) {
    return (char *)memcpy(out, isnan(value) ? "nan" : "inf", 3) + 3;
}

/* To the nearest integer, ties to even, for values below 2^52. */
static inline double nearest_whole(double value) {
    return (value + 0x1p52) - 0x1p52;
}

/* Writes what printf's "%f" would, and returns the end. */
static inline char *w2v_format_fixed(char *out, float value) {
    const double size = fabs(value);
    out = write_sign(out, value);
    if (!isfinite(value))
        return write_name(out, value);
    if (size >= 1e9) /* a whole number, so the locale's decimal mark plays no part */
        return out + snprintf(out, W2V_NUMBER_BYTES - 1, "%.0f.000000", size);
    return write_decimal(out, (uint64_t)nearest_whole(size * 1e6), 6); /* this product is exact */
}

/* Writes the first of 6, 7, 8 or 9 significant digits that reads back as the same float. */
static inline char *w2v_format_exact(char *out, float value) {
    const double size = fabs(value);
    out = write_sign(out, value);
    if (!isfinite(value))
        return write_name(out, value);
    if (size == 0)
        return write_decimal(out, 0, 1);

    /* leading = floor(log10(size)), from the binary exponent: 1233 / 4096 is log10(2) */
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    int leading = (((int)(bits >> 52) - 1023 + 4096) * 1233 >> 12) - 1233;
    leading += size >= times_ten_to(1, leading + 1);

    int decimals = 8 - leading;
    double digits = nearest_whole(times_ten_to(size, decimals));
    for (int fewer = 7 - leading; fewer >= 5 - leading; fewer--) {
        const double shorter = nearest_whole(times_ten_to(size, fewer));
        const int enough = (float)times_ten_to(shorter, -fewer) == (float)size;
        digits = enough ? shorter : digits;
        decimals = enough ? fewer : decimals;
    }
    const int plain = leading >= -5 && leading < 5;
    out = write_decimal(out, (uint64_t)digits, plain ? decimals : decimals + leading);
    while (out[-1] == '0' && out[-2] != '.')
        out--;
    if (plain)
        return out;
    *out++ = 'e';
    *out++ = leading < 0 ? '-' : '+';
    return write_digits(out, (uint64_t)(leading < 0 ? -leading : leading), 2);
}

#endif
