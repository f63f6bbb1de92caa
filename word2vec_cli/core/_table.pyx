"""Numbers byte strings in order of first appearance, and counts them, without the GIL."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcmp, memcpy

from word2vec_cli.core._kernels cimport prefetch
from word2vec_cli.core._memory cimport allocate, release
from word2vec_cli.core._scanners cimport W2V_SPAN_BATCH

from word2vec_cli.core.errors import UserError
from word2vec_cli.core.limits import MAX_DISTINCT_WORDS


cdef extern from * nogil:
    """
    static inline uint64_t mix(uint64_t a, uint64_t b) {
        __uint128_t product = (__uint128_t)(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD1B54A32D192ED03);
        return (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    """
    uint64_t mix(uint64_t a, uint64_t b)


cdef enum:
    INLINE_BYTES = 11
    LONG_WORD = 0x7F000000
    KEY_BYTES = 16

cdef Py_ssize_t most_words = MAX_DISTINCT_WORDS
# Read from offset KEY_BYTES - n, this is a mask that keeps a word's first n bytes.
cdef bytes byte_mask = b"\xff" * KEY_BYTES + b"\0" * KEY_BYTES
cdef const char* BYTE_MASK = byte_mask


cdef inline Slot key_of(w2v_span word, const char* readable_end) noexcept nogil:
    cdef uint64_t parts[2]
    cdef uint64_t mask[2]
    cdef uint64_t digest = word.length
    cdef size_t at = 0
    if word.length > INLINE_BYTES:
        while at + 8 < word.length:
            memcpy(parts, word.start + at, 8)
            digest = mix(parts[0], digest)
            at += 8
        memcpy(parts, word.start + word.length - 8, 8)
        return Slot(mix(parts[0], digest), LONG_WORD, 0)
    if readable_end - word.start >= KEY_BYTES:
        memcpy(parts, word.start, KEY_BYTES)
    else:
        parts[0] = parts[1] = 0
        memcpy(parts, word.start, word.length)
    memcpy(mask, BYTE_MASK + KEY_BYTES - word.length, KEY_BYTES)
    return Slot(parts[0] & mask[0], (parts[1] & mask[1]) | (word.length + 1) << 24, 0)


cdef inline size_t home_of(Slot key, size_t slot_count) noexcept nogil:
    return mix(mix(key.head, key.tail), 0) & (slot_count - 1)


cdef int grow(Buffer* buffer, size_t used, size_t needed) except -1 nogil:
    if needed <= buffer.capacity:
        return 0
    cdef size_t capacity = max(needed, 2 * buffer.capacity, <size_t>4096)
    cdef char* data = <char*>allocate(capacity)
    if buffer.data:
        memcpy(data, buffer.data, used)
    release(buffer.data, buffer.capacity)
    buffer[0] = Buffer(data, capacity)
    return 0


cdef class WordTable:
    def __cinit__(self):
        grow(&self.text_buffer, 0, 1)
        self.reserve(1)

    def __init__(self, words=()):
        for word in words:
            self.add(word)

    def __dealloc__(self):
        release(self.slots, self.slot_count * sizeof(Slot))
        release(self.text_buffer.data, self.text_buffer.capacity)
        release(self.start_buffer.data, self.start_buffer.capacity)
        release(self.count_buffer.data, self.count_buffer.capacity)

    cdef int reserve(self, size_t words) except -1 nogil:
        """Makes room for this many words in all."""
        cdef size_t slot_count = self.slot_count or 256, i, at
        grow(&self.start_buffer, 8 * (self.size + 1), 8 * (words + 1))
        grow(&self.count_buffer, 8 * self.size, 8 * words)
        while words * 8 > slot_count * 5:
            slot_count *= 2
        if slot_count == self.slot_count:
            return 0
        cdef Slot* slots = <Slot*>allocate(slot_count * sizeof(Slot))
        for i in range(self.slot_count):
            if self.slots[i].tail:
                at = home_of(self.slots[i], slot_count)
                while slots[at].tail:
                    at = (at + 1) & (slot_count - 1)
                slots[at] = self.slots[i]
        release(self.slots, self.slot_count * sizeof(Slot))
        self.slots, self.slot_count = slots, slot_count
        return 0

    cdef int append(self, w2v_span word) except -1 nogil:
        cdef int64_t* starts = <int64_t*>self.start_buffer.data
        cdef size_t used = starts[self.size]
        if self.size == most_words:
            with gil:
                raise UserError(f"more than {most_words:,} distinct words, which is the limit")
        grow(&self.text_buffer, used, used + word.length)
        memcpy(self.text_buffer.data + used, word.start, word.length)
        self.size += 1
        starts[self.size] = used + word.length
        return 0

    cdef int look_up(
        self, const w2v_span* words, size_t count, const char* readable_end, bint add,
        uint32_t* ids,
    ) except -1 nogil:
        """Gives the ids of up to W2V_SPAN_BATCH words: new ones are added, or ABSENT.

        All the slots are asked for before any is read, so that their cache misses overlap.
        """
        cdef Slot keys[W2V_SPAN_BATCH]
        cdef size_t homes[W2V_SPAN_BATCH]
        cdef size_t i, at
        cdef w2v_span stored
        if add:
            self.reserve(self.size + count)
        cdef Slot* slots = self.slots
        cdef size_t slot_count = self.slot_count
        for i in range(count):
            keys[i] = key_of(words[i], readable_end)
            homes[i] = home_of(keys[i], slot_count)
            prefetch(&slots[homes[i]])
        for i in range(count):
            at = homes[i]
            while slots[at].tail:
                if slots[at].head == keys[i].head and slots[at].tail == keys[i].tail:
                    if keys[i].tail != LONG_WORD:
                        break
                    stored = self.span(slots[at].id)
                    if stored.length == words[i].length:
                        if memcmp(stored.start, words[i].start, stored.length) == 0:
                            break
                at = (at + 1) & (slot_count - 1)
            if not slots[at].tail:
                if not add:
                    ids[i] = <uint32_t>ABSENT
                    continue
                self.append(words[i])
                slots[at] = Slot(keys[i].head, keys[i].tail, self.size - 1)
            ids[i] = slots[at].id
        return 0

    def __len__(self):
        return self.size

    def __getitem__(self, Py_ssize_t id):
        if not 0 <= id < self.size:
            raise IndexError(id)
        cdef w2v_span word = self.span(id)
        return PyBytes_FromStringAndSize(word.start, word.length)

    def __reduce__(self):
        return unpack, (self.text_bytes(), self.start_bytes(), self.count_bytes())

    def add(self, bytes word):
        """The word's id, a new one if need be."""
        return id_of(self, word, True)

    def find(self, bytes word):
        """The word's id, or -1."""
        return id_of(self, word, False)

    def count_bytes(self):
        """Each word's count, as int64."""
        return self.count_buffer.data[:8 * self.size]

    def text_bytes(self):
        """All the words, joined."""
        return self.text_buffer.data[:(<const int64_t*>self.start_buffer.data)[self.size]]

    def start_bytes(self):
        """Where each word starts in the joined text, and where the last one ends, as int64."""
        return self.start_buffer.data[:8 * (self.size + 1)]

    @property
    def nbytes(self):
        return (
            self.slot_count * sizeof(Slot) + self.text_buffer.capacity
            + self.start_buffer.capacity + self.count_buffer.capacity
        )

    def take(self, WordTable other, const uint32_t[::1] chosen, bint add):
        """The ids here (as uint32) of the chosen words of another table.

        With `add`, new words are added and every word's count is added too.
        """
        cdef w2v_span words[W2V_SPAN_BATCH]
        cdef Py_ssize_t first = 0, count, i
        result = bytearray(4 * chosen.shape[0])
        cdef uint32_t* ids = <uint32_t*><char*>result
        cdef const char* readable_end = other.text_buffer.data + other.text_buffer.capacity
        with nogil:
            self.reserve(chosen.shape[0] * add)
            while first < chosen.shape[0]:
                count = min(W2V_SPAN_BATCH, chosen.shape[0] - first)
                for i in range(count):
                    words[i] = other.span(chosen[first + i])
                self.look_up(words, count, readable_end, add, ids + first)
                for i in range(first, first + count if add else 0):
                    self.counts()[ids[i]] += other.counts()[chosen[i]]
                first += count
        return result


cdef int id_of(WordTable table, bytes word, bint add) except -2:
    cdef w2v_span span = w2v_span(word, len(word))
    cdef uint32_t id
    table.look_up(&span, 1, span.start + span.length, add, &id)
    return <int>id


def unpack(bytes text, bytes start_bytes, bytes count_bytes):
    """Rebuilds a table that was sent to another process."""
    cdef const int64_t* starts = <const int64_t*><const char*>start_bytes
    cdef WordTable table = WordTable()
    cdef const char* joined = text
    cdef Py_ssize_t size = len(count_bytes) // 8, first = 0, count, i
    cdef w2v_span words[W2V_SPAN_BATCH]
    cdef uint32_t ids[W2V_SPAN_BATCH]
    table.reserve(size)
    while first < size:
        count = min(W2V_SPAN_BATCH, size - first)
        for i in range(first, first + count):
            words[i - first] = w2v_span(joined + starts[i], starts[i + 1] - starts[i])
        table.look_up(words, count, joined + len(text), True, ids)
        first += count
    memcpy(table.count_buffer.data, <const char*>count_bytes, len(count_bytes))
    return table
