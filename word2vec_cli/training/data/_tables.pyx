"""The two tables whose construction is a sequential loop over the vocabulary."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t, uint64_t


def alias_table(const double[::1] probabilities):
    """Walker's table, a (threshold, alias) pair for each word.

    To draw, pick a word uniformly; keep it if 32 random bits are below its threshold, and take
    its alias otherwise.
    """
    cdef Py_ssize_t count = probabilities.shape[0], small, large
    heights = np.asarray(probabilities) * count
    table = np.zeros((count, 2), np.uint32)
    # Whatever rounding leaves unpaired is its own alias, unless it must never be drawn.
    table[:, 1] = np.where(heights > 0, np.arange(count), np.argmax(heights))
    cdef uint32_t[:, ::1] entries = table
    cdef double[::1] height = heights
    # Short columns lie before `boundary` and tall ones from it on; a tall one can turn short.
    cdef const int64_t[::1] order = np.argsort(heights >= 1, kind="stable")
    cdef Py_ssize_t boundary = np.count_nonzero(heights < 1), done = 0
    while done < boundary < count:
        small, large = order[done], order[boundary]
        entries[small, 0] = <uint32_t>(max(height[small], 0) * 4294967295.0)
        entries[small, 1] = large
        height[large] -= 1 - height[small]
        boundary += height[large] < 1
        done += 1
    return table


def huffman_paths(const int64_t[::1] counts):
    """The Huffman tree of the words whose count is above 0, as each word's path from the root.

    Returns (starts, nodes, turns): word w passes nodes[starts[w]:starts[w + 1]], and bit d of
    turns[w] is the branch that it takes at depth d. Inner nodes are numbered by falling weight.
    Zeros follow the last path, so that any path can be read as far as the longest.
    """
    cdef Py_ssize_t words = counts.shape[0], word, node, child, side, at
    rising = np.argsort(counts, kind="stable")
    cdef const int64_t[::1] leaves = rising[np.asarray(counts)[rising] > 0]
    cdef Py_ssize_t inner = max(leaves.shape[0] - 1, 0), next_leaf = 0, next_node = inner - 1
    # Entries from `words` on are the inner nodes. The root comes first, and is made last.
    cdef int64_t[::1] weight = np.concatenate([counts, np.zeros(inner, np.int64)])
    cdef int64_t[::1] parent = np.full(words + inner, -1, np.int64)
    cdef uint64_t[::1] branch = np.zeros(words + inner, np.uint64)
    for node in range(inner - 1, -1, -1):
        for side in range(2):
            if next_leaf < leaves.shape[0] and (
                next_node == node or weight[leaves[next_leaf]] < weight[words + next_node]
            ):
                child = leaves[next_leaf]
                next_leaf += 1
            else:
                child = words + next_node
                next_node -= 1
            parent[child], branch[child] = node, side
            weight[words + node] += weight[child]

    cdef int64_t[::1] depth = np.zeros(words + inner, np.int64)
    cdef uint64_t[::1] turns = np.zeros(words + inner, np.uint64)
    for at in range(words + inner):
        child = (at + words) % (words + inner)  # parents before their children
        if parent[child] >= 0:
            node = words + parent[child]
            depth[child] = depth[node] + 1
            turns[child] = turns[node] | branch[child] << depth[node]

    cdef const int64_t[::1] starts = np.concatenate([[0], np.cumsum(depth[:words])])
    cdef uint32_t[::1] nodes = np.zeros(starts[words] + MAX_PATH, np.uint32)
    for word in range(words):
        child = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            nodes[at] = parent[child]
            child = words + parent[child]
    return np.asarray(starts), np.asarray(nodes), np.array(turns[:words])
