"""Checkpoint files. docs/formats.md describes the layout."""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.errors import UserError
from word2vec_cli.files.kinds import CHECKPOINT_LENGTHS, CHECKPOINT_MAGIC, is_checkpoint
from word2vec_cli.files.mapped import watched_mapping
from word2vec_cli.files.output import open_output
from word2vec_cli.training.model.history import History, guessed_counts
from word2vec_cli.training.model.ngrams import Grouping, NgramState
from word2vec_cli.training.model.weights import Layout
from word2vec_cli.training.settings import Settings

VERSION = 3
_CHECKSUM = struct.Struct("<I")


@dataclass
class Progress:
    """How far a run has come, and what it needs besides the weights to go on."""

    epoch: int = 1  # 0 is the warm-up that fits output rows to vectors from -init
    done: int = 0  # of this epoch's `length` places
    length: int = 1
    loss: float = 0  # summed over this epoch's predictions so far
    predictions: int = 0
    old_words: int = 0  # that came from -init, with </s>
    old_outputs: bool = False  # whether their output vectors came too
    ranks: int = 1
    corpus: str = ""  # a fingerprint of the word ids

    @property
    def epochs_done(self) -> float:
        return self.epoch - 1 + self.done / self.length


class RunState(NamedTuple):
    """All that a checkpoint holds. Training changes its parts in place."""

    settings: Settings
    progress: Progress
    words: WordTable
    values: NDArray[np.float32]  # laid out as a model's
    history: History
    ngrams: NgramState | None = None
    version: int = VERSION


def _parts(state: RunState) -> Iterator[bytes]:
    history = state.history
    header = {
        "settings": asdict(state.settings),
        "progress": asdict(state.progress),
        "history": {"scale": history.scale, "mean": history.mean.tolist()},
    }
    arrays: list[NDArray[np.generic]] = [
        state.values,
        history.counts,
        history.old_counts,
        history.anchors,
    ]
    if ngrams := state.ngrams:
        header["ngrams"] = {"buckets": len(ngrams.grouping.ids)}
        arrays[-1:-1] = [each.reshape(-1, *each.shape[2:]) for each in ngrams.arrays]
    text, words = json.dumps(header).encode(), b"\n".join(state.words)
    yield CHECKPOINT_MAGIC + CHECKPOINT_LENGTHS.pack(VERSION, len(text), len(words)) + text + words
    for array in arrays:
        yield from (array[rows].tobytes() for rows in blocks(len(array)))


def save_checkpoint(path: str, state: RunState) -> None:
    checksum = 0
    with open_output(path, compress=False) as file:
        for part in _parts(state):
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(_CHECKSUM.pack(checksum))


def load_checkpoint(path: str) -> RunState:
    if not os.path.exists(path):
        raise UserError(f"cannot read {path}: there is no such file")
    if not is_checkpoint(path):
        raise UserError(f"{path} is not a checkpoint; to start from a vector file, use -init")
    with open(path, "rb") as file:
        data = memoryview(watched_mapping(file.fileno(), path))
    try:
        return _decode(path, data)
    except ValueError, TypeError, KeyError, OverflowError, struct.error:
        raise UserError(f"{path} is damaged or cut short; use an earlier copy") from None


def _decode(path: str, data: memoryview) -> RunState:
    version, header_bytes, word_bytes = CHECKPOINT_LENGTHS.unpack_from(data, len(CHECKPOINT_MAGIC))
    content = data[: -_CHECKSUM.size]
    if _CHECKSUM.pack(zlib.crc32(content)) != data[-_CHECKSUM.size :]:
        raise ValueError("wrong checksum")
    if version > VERSION:
        raise UserError(f"{path} is a version {version} checkpoint; upgrade word2vec to read it")
    body = content[len(CHECKPOINT_MAGIC) + CHECKPOINT_LENGTHS.size :]
    header = json.loads(bytes(body[:header_bytes]))
    words = bytes(body[header_bytes : header_bytes + word_bytes]).split(b"\n")
    settings = Settings(**header["settings"])
    arrays, rows = body[header_bytes + word_bytes :], Layout.of(len(words), settings).rows
    values = np.frombuffer(arrays, "<f4", rows * settings.size).reshape(rows, settings.size)
    progress = Progress(**header["progress"])
    ngrams = None
    if version == 1:  # it has no counts, and does not say whether -threads was given
        settings = settings if settings.deterministic else replace(settings, threads=None)
        guessed = guessed_counts(len(words))
        old_counts = guessed * (np.arange(len(words)) < progress.old_words)
        history = History(guessed - old_counts, old_counts)
    else:
        counts = np.frombuffer(arrays, "<i8", 2 * len(words), values.nbytes).reshape(2, -1).copy()
        rest = arrays[values.nbytes + counts.nbytes :]
        if settings.maxn:
            ngrams, rest = _decode_ngrams(rest, header["ngrams"]["buckets"], len(words), settings)
        anchors = np.frombuffer(rest, "<f4").copy()
        mean = np.array(header["history"]["mean"], np.float32)
        history = History(counts[0], counts[1], header["history"]["scale"], mean, anchors)
    return RunState(settings, progress, WordTable(words), values, history, ngrams, version)


def _decode_ngrams(
    data: memoryview, buckets: int, words: int, settings: Settings
) -> tuple[NgramState, memoryview]:
    """Also returns what follows them."""
    ids, rows = np.frombuffer(data, "<u4", 2 * buckets).reshape(2, buckets).copy()
    if (ids >= settings.bucket).any() or (rows >= buckets).any():
        raise ValueError("a bucket is out of range")
    ngrams = NgramState.empty(Grouping(ids, rows), words, Layout.of(words, settings).stride)
    for array in ngrams.arrays:
        array[:] = np.frombuffer(data, array.dtype, array.size).reshape(array.shape)
        data = data[array.nbytes :]
    return ngrams, data
