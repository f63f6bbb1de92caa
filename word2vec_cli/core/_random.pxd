from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t random_bits(uint64_t key, uint64_t index) noexcept nogil:
    """Number `index` of the SplitMix64 sequence that starts at `key`."""
    cdef uint64_t bits = key + index * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef inline uint32_t below(uint32_t bound, uint32_t bits) noexcept nogil:
    return <uint64_t>bits * bound >> 32
