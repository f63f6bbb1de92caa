"""Words and their vectors, whatever file they came from. The values stay where they are: in a
mapping or a trained matrix. Queries ask for a word's vector; rows are only what gets ranked."""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_FromStringAndSize

from word2vec_cli.core._memory cimport release
from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH, w2v_span
from word2vec_cli.core._table cimport grow

from itertools import islice


cdef int make_room(Vectors vectors, size_t rows, size_t words) except -1 nogil:
    """For so many rows and distinct words in all."""
    grow(&vectors.offset_buffer, 8 * vectors.count, 8 * rows)
    grow(&vectors.id_buffer, 4 * vectors.count, 4 * rows)
    return grow(&vectors.first_row_buffer, 8 * vectors.words.size, 8 * words)


cdef share_words(Vectors vectors, WordTable words, int64_t offset, int64_t stride):
    """They are distinct and hashed already."""
    cdef Py_ssize_t row
    make_room(vectors, words.size, words.size)
    vectors.words, vectors.count = words, words.size
    for row in range(vectors.count):
        (<int64_t*>vectors.offset_buffer.data)[row] = offset + row * stride
        (<uint32_t*>vectors.id_buffer.data)[row] = row
        (<int64_t*>vectors.first_row_buffer.data)[row] = row


cdef class Vectors:
    def __init__(self, str name, str format, int size):
        self.name, self.format, self.size = name, format, size
        self.words, self.repeats = WordTable(), {}

    def __dealloc__(self):
        release(self.offset_buffer.data, self.offset_buffer.capacity)
        release(self.id_buffer.data, self.id_buffer.capacity)
        release(self.first_row_buffer.data, self.first_row_buffer.capacity)

    cdef int add_rows(
        self, const w2v_span* words, const int64_t* offsets, size_t count, const char* readable_end
    ) except -1 nogil:
        """Adds up to W2V_SPAN_BATCH rows, whose values lie at `offsets` in the storage."""
        cdef size_t known = self.words.size, rows = self.count, i
        make_room(self, rows + count, known + count)
        cdef uint32_t* ids = <uint32_t*>self.id_buffer.data + rows
        self.words.look_up(words, count, readable_end, True, ids)
        for i in range(count):
            (<int64_t*>self.offset_buffer.data)[rows + i] = offsets[i]
            if ids[i] == known:
                (<int64_t*>self.first_row_buffer.data)[known] = rows + i
                known += 1
            else:
                with gil:
                    self.repeats.setdefault(ids[i], []).append(rows + i)
        self.count += count
        return 0

    cdef bint compose_unknown(self, w2v_span word, float* vector) noexcept nogil:
        """False if a word that has no row gets no vector."""
        return False

    cdef void fill(self, Py_ssize_t row) noexcept nogil:
        pass

    def counts(self):
        """How often each row's word occurred, if the file says."""
        return None

    def add_composed(self, words):
        """Gives a row to each of the words that has a vector but no row."""

    def is_composed(self, bytes word):
        """Whether the word has a vector but no row."""
        return self.composes and self.find(word) < 0 and self.vector_of(word) is not None

    def expect(self, size_t rows):
        """Makes room for that many rows at once, which is faster than growing."""
        self.words.reserve(rows + W2V_SPAN_BATCH)
        make_room(self, rows, rows)

    def add_words(self, words, int64_t offset, int64_t stride):
        """Adds rows whose values are `stride` bytes apart, from `offset` on."""
        cdef w2v_span spans[W2V_SPAN_BATCH]
        cdef int64_t offsets[W2V_SPAN_BATCH]
        cdef bytes word
        cdef size_t count
        if isinstance(words, WordTable) and not self.count:
            return share_words(self, words, offset, stride)
        words = iter(words)
        while batch := list(islice(words, W2V_SPAN_BATCH)):
            for count, word in enumerate(batch):
                spans[count], offsets[count] = w2v_span(word, len(word)), offset
                offset += stride
            self.add_rows(spans, offsets, len(batch), NULL)

    def attach(self, storage):
        """Names the buffer that the rows' offsets count from."""
        cdef Py_buffer view
        self.storage = memoryview(storage)
        PyObject_GetBuffer(self.storage, &view, PyBUF_STRIDES)
        self.base = <const char*>view.buf
        PyBuffer_Release(&view)

    def __len__(self):
        return self.count

    def word(self, Py_ssize_t row):
        if not 0 <= row < self.count:
            raise IndexError(row)
        cdef w2v_span word = self.spelling(row)
        return PyBytes_FromStringAndSize(word.start, word.length)

    def find(self, bytes word):
        """The word's first row, or -1."""
        cdef Py_ssize_t id = self.words.find(word)
        return (<int64_t*>self.first_row_buffer.data)[id] if id >= 0 else -1

    def rows_of(self, bytes word):
        """Every row that has this word."""
        row = self.find(word)
        return [row, *self.repeats.get(self.words.find(word), ())] if row >= 0 else []

    def vector_of(self, bytes word):
        """The one answer to "what is this word's vector?", or None."""
        if (row := self.find(word)) >= 0:
            return self.vector(row)
        cdef bytearray vector = bytearray(4 * self.size * self.composes)
        if self.compose_unknown(w2v_span(word, len(word)), <float*><char*>vector):
            return memoryview(vector).cast("f")
        return None

    def vector(self, Py_ssize_t row):
        if not 0 <= row < self.count:
            raise IndexError(row)
        return memoryview(self.values(row)[:4 * self.size]).cast("f")
