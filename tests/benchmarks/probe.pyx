# distutils: extra_compile_args = -O3 -march=native -ffp-contract=fast
# cython: language_level=3
"""Two facts about the machine: how far apart its cores are, and its peak arithmetic rate."""

cdef extern from * nogil:
    """
    static _Alignas(128) volatile long ball;
    #if defined(__AVX512F__)
    typedef float widest __attribute__((vector_size(64)));
    #elif defined(__AVX__)
    typedef float widest __attribute__((vector_size(32)));
    #else
    typedef float widest __attribute__((vector_size(16)));
    #endif
    static volatile widest kept;
    static double multiply_add(long rounds) {
        widest sums[12], factor = kept, term = kept;
        _Pragma("GCC unroll 12") for (int i = 0; i < 12; i++) sums[i] = kept;
        for (long round = 0; round < rounds; round++)
            _Pragma("GCC unroll 12") for (int i = 0; i < 12; i++) sums[i] = sums[i] * factor + term;
        _Pragma("GCC unroll 12") for (int i = 0; i < 12; i++) kept = sums[i];
        return 2.0 * rounds * 12 * sizeof(widest) / sizeof(float);
    }
    """
    long ball
    double multiply_add(long rounds)


def play(long side, long rounds):
    """One side of a ping-pong over a cache line."""
    global ball
    cdef long _turn
    with nogil:
        for _turn in range(rounds):
            while ball & 1 != side:
                pass
            ball += 1


def operations(long rounds):
    cdef double count
    with nogil:
        count = multiply_add(rounds)
    return count
