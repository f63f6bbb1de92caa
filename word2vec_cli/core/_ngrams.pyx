"""Which buckets a word's character n-grams fall in, as fastText's files define it."""

from libc.stdint cimport int8_t, int64_t

from word2vec_cli.core._table cimport WordTable


cdef inline int8_t marked(w2v_span word, size_t at) noexcept nogil:
    """A byte of `<word>`. It is signed, which the hash depends on."""
    return c"<" if at == 0 else c">" if at > word.length else word.start[at - 1]


cdef inline bint starts_character(w2v_span word, size_t at) noexcept nogil:
    return marked(word, at) & 0xC0 != 0x80


cdef size_t most_ngrams(Scheme scheme, size_t word_bytes) noexcept nogil:
    return (word_bytes + 2) * (scheme.maxn - scheme.minn + 1) if scheme.maxn >= scheme.minn else 0


cdef size_t hash_ngrams(Scheme scheme, w2v_span word, uint32_t* buckets) noexcept nogil:
    """Lists the bucket of each n-gram, by start and then by length, and returns their number."""
    cdef size_t length = word.length + 2, count = 0, start, at
    cdef uint32_t digest, characters
    for start in range(length if scheme.bucket else 0):
        if not starts_character(word, start):
            continue
        digest, characters, at = 2166136261U, 0, start  # FNV-1a
        while at < length and characters < scheme.maxn:
            digest = (digest ^ <uint32_t>marked(word, at)) * 16777619U
            at += 1
            if at < length and not starts_character(word, at):
                continue
            characters += 1
            if characters >= scheme.minn and (characters > 1 or 0 < start < at < length):
                buckets[count] = digest % scheme.bucket
                count += 1
    return count


def buckets_of_words(WordTable words, scheme):
    """All words' buckets end to end, and where each word's start. The line end has none."""
    import numpy as np

    cdef Scheme rule = scheme._asdict()
    cdef Py_ssize_t word, at, room = 1
    for word in range(words.size):
        room += most_ngrams(rule, words.span(word).length)
    cdef int64_t[::1] starts = np.zeros(words.size + 1, np.int64)
    cdef uint32_t[::1] buckets = np.empty(room, np.uint32)
    for word in range(1, words.size):
        at = starts[word]
        starts[word + 1] = at + hash_ngrams(rule, words.span(word), &buckets[at])
    return np.asarray(buckets)[:starts[words.size]], np.asarray(starts)
