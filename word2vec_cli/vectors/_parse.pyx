"""Finds the rows of text vector files."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t

from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_parse_float, w2v_span
from word2vec_cli.vectors._vectors cimport Vectors

from word2vec_cli.core.limits import MAX_STORED_WORD_BYTES


cdef Py_ssize_t longest_word = MAX_STORED_WORD_BYTES


cdef inline bint is_blank(char byte) noexcept nogil:
    return byte == c" " or byte == c"\t"


cdef inline bint is_line_end(char byte) noexcept nogil:
    return byte == c"\n" or byte == c"\r"


cdef inline const char* skip_blanks(const char* text) noexcept nogil:
    while is_blank(text[0]):
        text += 1
    return text


cdef const char* read_values(const char* text, int size, float* values) noexcept nogil:
    """Returns the line's end if exactly `size` numbers lead up to it, and else NULL."""
    cdef int i
    for i in range(size):
        text = w2v_parse_float(skip_blanks(text), values + i)
        if not text or not (is_blank(text[0]) or is_line_end(text[0])):
            return NULL
    text = skip_blanks(text)
    return text if is_line_end(text[0]) else NULL


cdef const char* before_last_fields(const char* line, int fields) noexcept nogil:
    """Where the text before the line's last few fields ends."""
    cdef const char* at = line
    cdef int i
    while not is_line_end(at[0]):
        at += 1
    for i in range(fields + 1):
        while at > line and is_blank((at - 1)[0]):
            at -= 1
        while i < fields and at > line and not is_blank((at - 1)[0]):
            at -= 1
    return at


def is_number(bytes field):
    cdef const char* text = field
    cdef float value
    return w2v_parse_float(text, &value) == text + len(field)


def to_number(bytes field):
    """The value of a field that `is_number`."""
    cdef float value = 0
    w2v_parse_float(field, &value)
    return value


cdef class TextRows:
    """The rows of a block of whole lines, up to the first line that is not a row."""

    cdef bytes text, word_storage, value_storage
    cdef int size
    cdef readonly Py_ssize_t count, lines
    cdef readonly Py_ssize_t spaced  # rows whose word holds a space
    cdef readonly Py_ssize_t nameless  # lines that were left out, because their word is empty
    cdef readonly object bad_line

    def __init__(self, bytes text, int size, bint with_words):
        if not text.endswith((b"\n", b"\r")):
            text += b"\n"
        cdef Py_ssize_t most = len(text) // (2 * size) + 1
        self.text, self.size = text, size
        self.word_storage = PyBytes_FromStringAndSize(NULL, most * sizeof(w2v_span))
        self.value_storage = PyBytes_FromStringAndSize(NULL, most * size * sizeof(float))
        cdef w2v_span* words = <w2v_span*><char*>self.word_storage
        cdef float* values = <float*><char*>self.value_storage
        cdef const char* line = text
        cdef const char* end = line + len(text)
        cdef const char* word_end
        cdef const char* line_end
        with nogil:
            while line < end:
                line_end = NULL
                if with_words and is_blank(line[0]):
                    line_end = read_values(line, size, values)
                line = word_end = skip_blanks(line)
                if line_end:
                    self.nameless += 1
                elif is_line_end(line[0]):
                    line_end = line
                else:
                    while with_words and not is_blank(word_end[0]) and not is_line_end(word_end[0]):
                        word_end += 1
                    line_end = read_values(word_end, size, values)
                    if not line_end and with_words:
                        word_end = before_last_fields(line, size)
                        line_end = read_values(word_end, size, values) if word_end > line else NULL
                        self.spaced += 1
                    if not line_end or word_end - line > longest_word:
                        break
                    words[self.count].start, words[self.count].length = line, word_end - line
                    self.count += 1
                    values += size
                line = line_end + 1 + (line_end[0] == c"\r" and line_end[1] == c"\n")
                self.lines += 1
        if line < end:
            self.bad_line = line[:end - line].splitlines()[0]

    def values(self, Py_ssize_t count):
        """The first rows' floats."""
        return memoryview(self.value_storage)[:4 * self.size * min(count, self.count)]

    def add_to(self, Vectors vectors, int64_t offset, Py_ssize_t count):
        """Adds the first rows, whose values lie at `offset` in the storage."""
        cdef const w2v_span* words = <const w2v_span*><char*>self.word_storage
        cdef const char* text = self.text
        cdef int64_t offsets[W2V_SPAN_BATCH]
        cdef Py_ssize_t first = 0, batch, i
        count = min(count, self.count)
        while first < count:
            batch = min(count - first, W2V_SPAN_BATCH)
            for i in range(batch):
                offsets[i] = offset + (first + i) * 4 * self.size
            vectors.add_rows(words + first, offsets, batch, text + len(self.text))
            first += batch
