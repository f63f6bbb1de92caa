"""A run's files: checked before it starts, and kept somewhere else if the last write fails."""

import os
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from word2vec_cli._table import WordTable
from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.kinds import is_checkpoint
from word2vec_cli.files.output import compression_of, is_stream, open_output
from word2vec_cli.files.preflight import check_outputs, check_room
from word2vec_cli.query.classes import word_classes
from word2vec_cli.training.checkpoint import Checkpoint, Progress, save_checkpoint
from word2vec_cli.training.model import Layout
from word2vec_cli.training.request import Request
from word2vec_cli.training.settings import Settings
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.formats import binary, text
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.vectors.write import write_vectors

TEXT_VALUE_BYTES = 9  # at least, as in "0.123456 "


def check_paths(request: Request, corpus: Sequence[str]) -> None:
    """A checkpoint may replace the one that it goes on from. Nothing else may replace an input."""
    outputs = [request.output, request.save_vocab, request.log]
    starts = [*files_of(request.init), *filter(None, [request.resume])]
    check_outputs(outputs, starts)
    inputs = [*corpus, request.read_vocab, *(path for path in starts if not is_checkpoint(path))]
    check_outputs([*outputs, request.checkpoint], inputs, request.resume)
    if request.checkpoint is not None and is_stream(request.checkpoint):
        raise UserError("-checkpoint needs a file, because it is saved again and again")


def check_sizes(request: Request, settings: Settings, words: WordTable) -> None:
    sizes, word_bytes = [], len(words.text_bytes()) + 2 * len(words)
    if request.checkpoint:
        size = word_bytes + 4 * settings.size * Layout.of(len(words), settings).rows
        # The last one stays until the next is whole.
        sizes += [(request.checkpoint, size)] * (1 if os.path.exists(request.checkpoint) else 2)
    if request.output:
        value_bytes = 0 if settings.classes else 4 if request.binary else TEXT_VALUE_BYTES
        size = word_bytes + value_bytes * settings.size * len(words)
        sizes.append((request.output, size // 4 if compression_of(request.output) else size))
    check_room(sizes)


class Checkpointer:
    """A checkpoint that cannot be saved does not end a run that can still deliver its vectors."""

    def __init__(self, path: str, state: Checkpoint) -> None:
        self._path, self._state = path, state
        self.failure: UserError | None = None  # of the latest save

    def save(self, progress: Progress, stopping: bool) -> None:
        try:
            save_checkpoint(self._path, self._state._replace(progress=progress))
            self.failure = None
        except UserError as error:
            if stopping:
                raise
            if not self.failure:
                warn(f"{error}; training goes on, and will try again")
            self.failure = error


def _as_vectors(words: WordTable, matrix: NDArray[np.float32]) -> Vectors:
    vectors = Vectors("the trained vectors", "trained", matrix.shape[1])
    vectors.add_words(words, 0, matrix.strides[0])
    vectors.attach(matrix)
    return vectors


def save_vectors(words: WordTable, matrix: NDArray[np.float32], path: str, is_binary: bool) -> None:
    write_vectors(
        _as_vectors(words, matrix), path, binary.FORMAT if is_binary else text.AS_THE_ORIGINAL
    )


def _save_classes(
    words: WordTable, matrix: NDArray[np.float32], path: str, settings: Settings
) -> None:
    classes = word_classes(matrix, min(settings.classes, len(words)), settings.threads)
    with open_output(path) as file:
        file.writelines(b"%b %d\n" % entry for entry in zip(words, classes.tolist(), strict=True))


def deliver(
    request: Request,
    settings: Settings,
    words: WordTable,
    matrix: NDArray[np.float32],
    checkpointer: Checkpointer | None,
) -> None:
    failure = checkpointer and checkpointer.failure
    try:
        if request.output and settings.classes:
            _save_classes(words, matrix, request.output, settings)
        elif request.output:
            save_vectors(words, matrix, request.output, request.binary)
        elif failure:
            raise failure
    except UserError as error:
        raise UserError(f"{error}; {_rescue(words, matrix)}") from None
    if failure:
        raise UserError(f"{failure}; {request.output} was written")


def _rescue(words: WordTable, matrix: NDArray[np.float32]) -> str:
    import tempfile

    for folder in (os.environ.get("TMPDIR"), os.curdir, os.path.expanduser("~"), "/var/tmp"):
        with suppress(OSError):
            # This makes the file private, and replacing it keeps it so.
            descriptor, path = tempfile.mkstemp(".bin", "word2vec-rescued-", folder)
            os.close(descriptor)
            try:
                save_vectors(words, matrix, path, is_binary=True)
                return f"the vectors were kept in {path}"
            except UserError:
                os.unlink(path)
    return "no other folder had room for the vectors"
