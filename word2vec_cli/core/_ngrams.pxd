from libc.stdint cimport uint32_t

from word2vec_cli.core._scanners cimport w2v_span


cdef struct Scheme:
    uint32_t minn, maxn, bucket


cdef size_t most_ngrams(Scheme scheme, size_t word_bytes) noexcept nogil
cdef size_t hash_ngrams(Scheme scheme, w2v_span word, uint32_t* buckets) noexcept nogil
