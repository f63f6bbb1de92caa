"""Working memory for compiled code: zeroed, page-aligned, and costing nothing until it is used.

It comes straight from the system, because queries cannot afford to import NumPy and because
a freed table should not stay in the heap beside the matrices.
"""

from posix.mman cimport MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, mmap, munmap
from posix.unistd cimport _exit, write

from libc.signal cimport SIGBUS, signal


cdef extern from * nogil:
    """
    #include <sys/mman.h>
    #ifdef MADV_HUGEPAGE
    #define prefer_huge_pages(memory, size) madvise(memory, size, MADV_HUGEPAGE)
    #else
    #define prefer_huge_pages(memory, size)
    #endif

    /* AddressSanitizer knows the bounds of the heap's blocks alone, unless it is told of others. */
    #ifdef WORD2VEC_CHECKED
    #include <sanitizer/asan_interface.h>
    #define GUARD_BYTES 4096
    #define set_guard(memory, size, on) \\
        (on ? __asan_poison_memory_region : __asan_unpoison_memory_region)(memory, size)
    #else
    #define GUARD_BYTES 0
    #define set_guard(memory, size, on) ((void)(memory), (void)(size), (void)(on))
    #endif
    """
    void prefer_huge_pages(void* memory, size_t size)
    int getpagesize()
    const size_t GUARD_BYTES
    void set_guard(const void* memory, size_t size, bint on)


cdef enum:
    FAULT_BYTES = 1 << 16  # the system maps so much of a file at each fault
    PAGE_TABLE_BYTES = 1 << 21  # and holds a lock on so much meanwhile


cdef void set_guards(char* memory, size_t size, bint on) noexcept nogil:
    set_guard(memory - GUARD_BYTES, GUARD_BYTES, on)
    set_guard(memory + size, GUARD_BYTES, on)


cdef void* allocate(size_t size) except NULL nogil:
    cdef char* memory = <char*>mmap(
        NULL, (size or 1) + 2 * GUARD_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0
    )
    if memory == MAP_FAILED:
        with gil:
            raise MemoryError
    prefer_huge_pages(memory, size)
    set_guards(memory + GUARD_BYTES, size, True)
    return memory + GUARD_BYTES


cdef void release(void* memory, size_t size) noexcept nogil:
    if memory:
        set_guards(<char*>memory, size, False)
        munmap(<char*>memory - GUARD_BYTES, (size or 1) + 2 * GUARD_BYTES)


def guard_end(const unsigned char[::1] mapping, bint on):
    """In a checked build, reading the rest of a mapped file's last page is then an error."""
    set_guard(&mapping[0] + mapping.shape[0], <size_t>(-mapping.shape[0]) % getpagesize(), on)


def touch(const unsigned char[::1] data, Py_ssize_t share, Py_ssize_t shares):
    """Has the system map one share of the pages, from the start to the end."""
    cdef Py_ssize_t at = 0, total = 0
    with nogil:
        while at < data.shape[0]:
            if at // PAGE_TABLE_BYTES % shares == share:
                total += data[at]
            at += FAULT_BYTES
    return total


cdef bytes last_words
cdef const char* last_words_start
cdef size_t last_words_length


cdef void say_last_words(int _signal) noexcept nogil:
    write(2, last_words_start, last_words_length)
    _exit(2)


def exit_on_bus_error(bytes message):
    """Python's own handlers run too late: the faulting instruction would repeat for ever."""
    global last_words, last_words_start, last_words_length
    last_words = message
    last_words_start, last_words_length = last_words, len(message)
    signal(SIGBUS, say_last_words)


cdef class Arena:
    """Owns the buffers of one object, and frees them with it."""

    def __cinit__(self):
        self.blocks = []

    def __dealloc__(self):
        for address, size in self.blocks or ():
            release(<void*><size_t>address, size)

    cdef void* take(self, size_t size) except NULL:
        cdef void* memory = allocate(size)
        self.blocks.append((<size_t>memory, size))
        return memory
