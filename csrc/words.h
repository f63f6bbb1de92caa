/* Finds the words of a text. */
#ifndef W2V_WORDS_H
#define W2V_WORDS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length; /* 0 stands for a line end */
} w2v_span;

enum { W2V_SPAN_BATCH = 512 };

enum { MASK_BYTES = 64 };

/* Bit i is set where byte i is a space or below it, as every separator is. */
static inline uint64_t low_bytes(const char *text) {
    const uint64_t each_byte = 0x0101010101010101, high_bits = each_byte * 0x80;
    uint64_t mask = 0;
    for (int i = 0; i < MASK_BYTES; i += 8) {
        uint64_t bytes;
        memcpy(&bytes, text + i, 8);
        uint64_t low = ~(((bytes | high_bits) - each_byte * (' ' + 1)) | bytes) & high_bits;
        mask |= (low * 0x0002040810204081 >> 56) << i;
    }
    return mask;
}

/* Fills spans[W2V_SPAN_BATCH] with the next words and line ends (LF, CRLF or CR), moves *cursor
 * past them and returns their number: 0 once the text is used up. Only spaces, tabs and line
 * ends separate words. A last word that nothing follows is not returned. */
static inline size_t w2v_split_words(const char **cursor, const char *end, w2v_span *spans) {
    const char *word = *cursor;
    const size_t length = (size_t)(end - word);
    size_t count = 0;
    for (size_t at = 0; at < length && count + 2 * MASK_BYTES <= W2V_SPAN_BATCH; at += MASK_BYTES) {
        const char *part = *cursor + at, *readable = part;
        char tail[MASK_BYTES];
        if (length - at < MASK_BYTES) {
            memset(tail, 'x', MASK_BYTES);
            readable = memcpy(tail, part, length - at);
        }
        for (uint64_t mask = low_bytes(readable); mask; mask &= mask - 1) {
            const char *byte = part + __builtin_ctzll(mask);
            if (*byte != ' ' && *byte != '\n' && *byte != '\t' && *byte != '\r')
                continue;
            spans[count] = (w2v_span){word, (size_t)(byte - word)};
            count += byte > word;
            word = byte + 1;
            if (*byte == '\n' || (*byte == '\r' && (word == end || *word != '\n')))
                spans[count++] = (w2v_span){byte, 0};
        }
    }
    *cursor = word;
    return count;
}

#endif
