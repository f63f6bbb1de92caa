"""A run's files: checked before it starts, and kept somewhere else if the last write fails."""

import os
from collections.abc import Sequence
from contextlib import suppress

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.errors import UserError, warn
from word2vec_cli.core.words import quoted
from word2vec_cli.corpus.vocabulary import save_numbered_words
from word2vec_cli.files.kinds import is_checkpoint
from word2vec_cli.files.output import compression_of, is_stream
from word2vec_cli.files.preflight import check_outputs, check_room
from word2vec_cli.query.classes import word_classes
from word2vec_cli.training.model.checkpoint import RunState, save_checkpoint
from word2vec_cli.training.model.export import model_rows, save_model
from word2vec_cli.training.model.result import Result
from word2vec_cli.training.model.weights import Layout
from word2vec_cli.training.settings import Request, Settings
from word2vec_cli.vectors._vectors import Vectors
from word2vec_cli.vectors.formats import binary, text
from word2vec_cli.vectors.matrix import vectors_of
from word2vec_cli.vectors.word_list import files_of
from word2vec_cli.vectors.write import write_vectors

TEXT_VALUE_BYTES = 9  # at least, as in "0.123456 "


def check_paths(request: Request, corpus: Sequence[str]) -> None:
    """A checkpoint may replace the one that it goes on from. Nothing else may replace an input."""
    outputs = [request.output, request.save_model, request.save_vocab, request.log]
    starts = [*files_of(request.init), *filter(None, [request.resume])]
    check_outputs(outputs, starts)
    inputs = [*corpus, request.read_vocab, *(path for path in starts if not is_checkpoint(path))]
    check_outputs([*outputs, request.checkpoint], inputs, request.resume)
    if request.checkpoint is not None and is_stream(request.checkpoint):
        raise UserError("-checkpoint needs a file, because it is saved again and again")


def check_sizes(request: Request, settings: Settings, words: WordTable) -> None:
    sizes, word_bytes = [], len(words.text_bytes()) + 2 * len(words)
    if request.checkpoint:
        rows = Layout.of(len(words), settings).rows + 2 * len(words) * bool(settings.maxn)
        size = word_bytes + 4 * settings.size * rows
        # The last one stays until the next is whole.
        sizes += [(request.checkpoint, size)] * (1 if os.path.exists(request.checkpoint) else 2)
    if request.output:
        value_bytes = 0 if settings.classes else 4 if request.binary else TEXT_VALUE_BYTES
        size = word_bytes + value_bytes * settings.size * len(words)
        sizes.append((request.output, size // 4 if compression_of(request.output) else size))
    if request.save_model:
        if zero := next((word for word in words if b"\0" in word), None):
            raise UserError(f"-save-model cannot hold {quoted(zero)}; take NULs out of the text")
        if not compression_of(request.save_model):
            sizes.append((request.save_model, 4 * settings.size * model_rows(len(words), settings)))
    check_room(sizes)


def _save_vectors(vectors: Vectors, path: str, is_binary: bool) -> None:
    write_vectors(vectors, path, binary.FORMAT if is_binary else text.AS_THE_ORIGINAL)


class Keeper:
    """A checkpoint that cannot be saved does not end a run that can still deliver its vectors."""

    def __init__(self, request: Request, state: RunState) -> None:
        self._request, self._state = request, state
        self._failure: UserError | None = None  # of the latest checkpoint

    def save_checkpoint(self, stopping: bool) -> None:
        try:
            save_checkpoint(str(self._request.checkpoint), self._state)
            self._failure = None
        except UserError as error:
            if stopping:
                raise
            if not self._failure:
                warn(f"{error}; training goes on, and will try again")
            self._failure = error

    def deliver(self) -> Vectors:
        path, settings, words = self._request.output, self._state.settings, self._state.words
        model_path = self._request.save_model
        result = Result.of(self._state, with_buckets=bool(model_path))
        matrix, vectors = result.vectors, vectors_of(words, result.vectors, "the trained vectors")
        try:
            if path and settings.classes:
                classes = word_classes(matrix, min(settings.classes, len(words)), settings.threads)
                save_numbered_words(words, classes.tolist(), path)
            elif path:
                _save_vectors(vectors, path, self._request.binary)
            if model_path:
                save_model(model_path, self._state, result)
            elif self._failure and not path:
                raise self._failure
        except UserError as error:
            raise UserError(f"{error}; {_rescue(vectors)}") from None
        if self._failure:
            raise UserError(f"{self._failure}; {path or model_path} was written")
        return vectors


def _rescue(vectors: Vectors) -> str:
    import tempfile

    for folder in (os.environ.get("TMPDIR"), os.curdir, os.path.expanduser("~"), "/var/tmp"):
        with suppress(OSError):
            # This makes the file private, and replacing it keeps it so.
            descriptor, path = tempfile.mkstemp(".bin", "word2vec-rescued-", folder)
            os.close(descriptor)
            try:
                _save_vectors(vectors, path, is_binary=True)
                return f"the vectors were kept in {path}"
            except UserError:
                os.unlink(path)
    return "no other folder had room for the vectors"
