cdef void* allocate(size_t size) except NULL nogil
cdef void release(void* memory, size_t size) noexcept nogil


cdef class Arena:
    cdef list blocks

    cdef void* take(self, size_t size) except NULL
