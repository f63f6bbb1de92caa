"""Working memory for compiled code: zeroed, page-aligned, and costing nothing until it is used.

It comes straight from the system, because queries cannot afford to import NumPy and because
a freed table should not stay in the heap beside the matrices.
"""

from posix.mman cimport MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, mmap, munmap


cdef extern from * nogil:
    """
    #include <sys/mman.h>
    #ifdef MADV_HUGEPAGE
    #define prefer_huge_pages(memory, size) madvise(memory, size, MADV_HUGEPAGE)
    #else
    #define prefer_huge_pages(memory, size)
    #endif
    """
    void prefer_huge_pages(void* memory, size_t size)


cdef void* allocate(size_t size) except NULL nogil:
    cdef void* memory = mmap(
        NULL, size or 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0
    )
    if memory == MAP_FAILED:
        with gil:
            raise MemoryError
    prefer_huge_pages(memory, size)
    return memory


cdef void release(void* memory, size_t size) noexcept nogil:
    if memory:
        munmap(memory, size or 1)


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
