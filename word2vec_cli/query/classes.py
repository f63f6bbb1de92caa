"""Word classes by spherical k-means."""

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core.machine import Threads, usable_cpus

ITERATIONS = 10  # as in the original
BLOCK_SCORES = 1 << 18


def word_classes(vectors: NDArray[np.float32], count: int, threads: int | None) -> NDArray[np.intp]:
    """Words start in classes by turns, and move to the centroid with the highest cosine."""
    classes = np.arange(len(vectors)) % count
    step = max(1, BLOCK_SCORES // count)
    with Threads(usable_cpus(threads)) as pool:
        for _ in range(ITERATIONS):
            classes = _reassign(vectors, _unit_centroids(vectors, classes, count, pool), step, pool)
    return classes


def _unit_centroids(
    vectors: NDArray[np.float32], classes: NDArray[np.intp], count: int, pool: Threads
) -> NDArray[np.float32]:
    members = np.split(
        np.argsort(classes, kind="stable"), np.bincount(classes, None, count).cumsum()
    )
    sums = np.array(pool.map(lambda rows: vectors[rows].sum(axis=0), members[:count]))
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    centroids: NDArray[np.float32] = sums / np.maximum(lengths, np.finfo(np.float32).tiny)
    return centroids


def _reassign(
    vectors: NDArray[np.float32], centroids: NDArray[np.float32], step: int, pool: Threads
) -> NDArray[np.intp]:
    def nearest(first: int) -> NDArray[np.intp]:
        best: NDArray[np.intp] = (vectors[first : first + step] @ centroids.T).argmax(axis=1)
        return best

    return np.concatenate(pool.map(nearest, range(0, len(vectors), step)))
