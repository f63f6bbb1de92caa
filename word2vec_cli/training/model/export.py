"""A trained model as fastText's .bin, whose readers average a word's own row with its n-grams'."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._ngrams import buckets_of_words
from word2vec_cli.core.blocks import blocks
from word2vec_cli.files.output import open_output
from word2vec_cli.training.model._sweep import subtract_rows
from word2vec_cli.training.model.checkpoint import RunState
from word2vec_cli.training.model.ngrams import Buckets
from word2vec_cli.training.model.result import Result
from word2vec_cli.training.settings import Settings
from word2vec_cli.vectors.formats.fasttext import Header, before_inputs, before_matrix
from word2vec_cli.vectors.matrix import Floats


def model_rows(words: int, settings: Settings) -> int:
    return 2 * words + (settings.bucket if settings.maxn else 0)


def save_model(path: str, state: RunState, result: Result) -> None:
    settings, words, counts = state.settings, len(state.words), state.history.all_counts
    minn, maxn, bucket = settings.ngrams or (0, 0, 0)
    header = Header(
        size=settings.size,
        window=settings.radius,
        epochs=settings.iter,
        min_count=min(settings.min_count, 2**31 - 1),
        negative=settings.negative,
        word_ngrams=1,
        loss=2 if settings.has_output_vectors else 1,
        model=1 if settings.cbow else 2,
        bucket=bucket,
        minn=minn,
        maxn=maxn,
        update_rate=100,
        sample=settings.sample,
        entries=words,
        words=words,
        labels=0,
        tokens=int(counts.sum()),
    )
    with open_output(path) as file:
        file.write(before_inputs(header, zip(state.words, counts.tolist(), strict=True)))
        file.writelines(block.tobytes() for block in _input_rows(state, result))
        # A tree's nodes would mean nothing to a reader, which builds its own.
        outputs = state.values[words : 2 * words]
        file.write(before_matrix(words, settings.size))
        for block in _blocks(outputs):
            file.write(block.tobytes() if settings.has_output_vectors else bytes(block.nbytes))


def _blocks(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (matrix[rows] for rows in blocks(len(matrix)))


def _input_rows(state: RunState, result: Result) -> Iterator[Floats]:
    """own row = (1 + its n-grams) * the word's vector - the sum of their rows"""
    scheme, buckets = state.settings.ngrams, result.buckets
    if not (scheme and buckets):
        yield from _blocks(result.vectors)
        return
    listed, starts = buckets_of_words(state.words, scheme)
    rows = _row_of_each(buckets, scheme.bucket)
    for words in blocks(len(result.vectors)):
        bounds = starts[words.start : words.stop + 1]
        own = result.vectors[words] * (np.diff(bounds) + 1.0)[:, None]
        subtract_rows(own, bounds - bounds[0], rows[listed[bounds[0] : bounds[-1]]], buckets.values)
        yield own.astype(np.float32)
    for part in _blocks(rows):
        block = np.zeros((len(part), state.settings.size), np.float32)
        block[part >= 0] = buckets.values[part[part >= 0]]
        yield block


def _row_of_each(buckets: Buckets, count: int) -> NDArray[np.int32]:
    rows = np.full(count, -1, np.int32)
    rows[buckets.ids] = buckets.rows
    return rows
