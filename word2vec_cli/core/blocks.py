"""Large arrays are worked on a block at a time, so that temporary ones stay small."""

from collections.abc import Iterator

BLOCK_ROWS = 4096


def blocks(count: int, step: int = BLOCK_ROWS, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + step, count)) for first in range(start, count, step))
