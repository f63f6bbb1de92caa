"""The baselines that train nothing: PPMI with SVD for words, and co-occurrence for items."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds


def cooccurrence(lines, min_count, weights):
    """The words by falling count, and their matrix. A pair d apart counts weights[d - 1]."""
    counts = Counter(word for line in lines for word in line)
    words = [word for word, count in counts.most_common() if count >= min_count]
    numbers = {word: number for number, word in enumerate(words)}
    kept = [[numbers[word] for word in line if word in numbers] for line in lines]
    ids = np.fromiter((number for line in kept for number in line), np.int32)
    line_of = np.repeat(np.arange(len(kept)), list(map(len, kept)))
    matrix = sparse.csr_array((len(words), len(words)), dtype=np.float32)
    for apart, weight in enumerate(weights, 1):
        first = np.flatnonzero(line_of[apart:] == line_of[:-apart])
        values = np.full(len(first), weight, np.float32)
        matrix += sparse.csr_array((values, (ids[first], ids[first + apart])), matrix.shape)
    return words, matrix + matrix.T


def ppmi_svd(text, size):
    """Levy, Goldberg and Dagan (2015): window 5, contexts smoothed by 0.75, and U sqrt(S)."""
    lines = [line.split() for line in text.splitlines()]
    words, matrix = cooccurrence(lines, 5, np.arange(5, 0, -1) / 5)
    totals, matrix = matrix.sum(axis=1), matrix.tocoo()
    contexts = totals**0.75 / (totals**0.75).sum()
    matrix.data = np.maximum(np.log(matrix.data / totals[matrix.row] / contexts[matrix.col]), 0)
    matrix.eliminate_zeros()
    left, values, _ = svds(matrix.tocsr(), min(size, len(words) - 1), random_state=1)
    return words, left * np.sqrt(values)
