/* Finds the words of a text. */
#ifndef W2V_WORDS_H
#define W2V_WORDS_H

#include <stddef.h>

typedef struct {
    const char *start;
    size_t length; /* 0 stands for a line end */
} w2v_span;

enum { W2V_SPAN_BATCH = 512 };

/* Fills spans[W2V_SPAN_BATCH] with the next words and line ends (LF, CRLF or CR), moves *cursor
 * past them and returns their number: 0 once the text is used up. Only spaces, tabs and line
 * ends separate words. A last word that nothing follows is not returned. */
size_t w2v_split_words(const char **cursor, const char *end, w2v_span *spans);

#endif
