/* Floats to and from text, whatever the locale. */
#ifndef W2V_NUMBERS_H
#define W2V_NUMBERS_H

enum { W2V_NUMBER_BYTES = 48 }; /* the longest that a float is written, with a byte to spare */

/* Reads a decimal number, "nan" or "inf" at text. Returns where it ends, or NULL if there is
 * none. A byte that is no part of a number must follow somewhere, such as a line end. */
const char *w2v_parse_float(const char *text, float *value);

/* Writes what printf's "%f" would, and returns the end. */
char *w2v_format_fixed(char *out, float value);

/* Writes the first of 6, 7, 8 or 9 significant digits that reads back as the same float. */
char *w2v_format_exact(char *out, float value);

#endif
