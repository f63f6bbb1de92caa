"""The byte scanners in csrc/."""

cdef extern from "words.h" nogil:
    enum:
        W2V_SPAN_BATCH

    ctypedef struct w2v_span:
        const char* start
        size_t length

    size_t w2v_split_words(const char** cursor, const char* end, w2v_span* spans)


cdef extern from "numbers.h" nogil:
    enum:
        W2V_NUMBER_BYTES

    const char* w2v_parse_float(const char* text, float* value)
    char* w2v_format_fixed(char* out, float value)
    char* w2v_format_exact(char* out, float value)
