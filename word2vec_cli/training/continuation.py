"""A run that starts from old vectors (-init), and adds the corpus's new words to them."""

from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.corpus.vocabulary import Vocabulary
from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.kinds import is_checkpoint
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.training.checkpoint import Progress, load_checkpoint
from word2vec_cli.training.history import History, guessed_counts
from word2vec_cli.training.model import Model
from word2vec_cli.training.presets import Flags
from word2vec_cli.training.results import final_vectors
from word2vec_cli.training.settings import Settings
from word2vec_cli.training.start import FreshStart, in_the_old_space
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.words import quoted

OBJECTIVE = ("cbow", "hs", "negative", "softmax")
INHERITED = (*OBJECTIVE, "sample", "ns_exponent", "size", "window", "fixed_window", "tokenize")
PLAIN_VIEW = {"vectors": "input", "center": False}
TRAINED_LENGTH = 4  # about what training gives the vector of a usual word


def continuation(path: str, flags: Flags, word_list: str | None) -> FreshStart:
    return (FromCheckpoint if is_checkpoint(path) else FromVectors)(path, flags, word_list)


class Continuation(FreshStart):
    """Subclasses open the file, and give each old word's count and vector by its place there."""

    _old_words: list[bytes]
    _old_counts: NDArray[np.int64]

    def __init__(
        self, path: str, flags: Flags, word_list: str | None, inherited: Flags, view: Flags
    ) -> None:
        if flags.get("size", size := inherited["size"]) != size:
            raise UserError(f"-size {flags['size']} conflicts with {path}, whose size is {size}")
        super().__init__(inherited | in_the_old_space(flags, view, path), word_list)
        self._path, self.selection = path, replace(self.selection, known=self._old_words)

    def history(self, vocabulary: Vocabulary) -> History:
        ids = np.array([vocabulary.words.find(word) for word in self._old_words])
        self._places = np.flatnonzero(ids >= 0)
        self._ids, history = ids[self._places], super().history(vocabulary)
        if not self._ids.any():
            raise UserError(f"-read-vocab lists no word of {self._path}, so none would be kept")
        history.old_counts[self._ids] = self._old_counts[self._places]
        return history

    def _progress(self, fresh: Progress, old_outputs: bool) -> Progress:
        # Errors from output rows that know nothing yet would wreck the old vectors. A tree always
        # starts anew, because it belongs to the counts that it came from.
        settings = self.settings_for()
        warm_up = (settings.hs or not old_outputs) and not settings.freeze
        old_words = int(np.count_nonzero(self._ids)) + 1
        return replace(fresh, epoch=int(not warm_up), old_words=old_words, old_outputs=old_outputs)

    def _rescale(self, model: Model, history: History) -> None:
        """The rate suits vectors of the length that training gives. A power of two loses no bit."""
        squares = np.einsum("ij,ij->i", model.inputs, model.inputs, dtype=np.float64)[self._ids]
        weights = np.sqrt(history.counts[self._ids] * (self._ids > 0)) + 1e-9
        length = np.average(np.sqrt(squares), weights=weights) or TRAINED_LENGTH
        history.scale = 2.0 ** int(np.clip(np.log2(length / TRAINED_LENGTH).round(), -100, 100))
        model.inputs[int(self._ids.min() > 0) :] /= history.scale  # a new </s> is at scale already


class FromVectors(Continuation):
    def __init__(self, path: str, flags: Flags, word_list: str | None) -> None:
        self._vectors = open_vectors(path)
        self._old_words = _writable(path, list(self._vectors.words))
        self._old_counts = guessed_counts(len(self._old_words))
        super().__init__(path, flags, word_list, {"size": self._vectors.size}, PLAIN_VIEW)

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        for place, row in zip(self._places.tolist(), self._ids.tolist(), strict=True):
            word = self._old_words[place]
            model.inputs[row] = self._vectors.vector(self._vectors.find(word))
            if not np.isfinite(model.inputs[row]).all():
                raise UserError(
                    f"{self._vectors.name}: the vector of {quoted(word)} holds NaN or "
                    "infinity; leave it out with word2vec convert --words"
                )
        check_watched()
        del self._vectors
        history.old_counts[~model.inputs.any(axis=1)] = 0  # zeros are nothing to keep
        self._rescale(model, history)
        return self._progress(fresh, old_outputs=False)


def _writable(path: str, words: list[bytes]) -> list[bytes]:
    kept = [word for word in words if word and len(word.translate(None, b" \t\r\n")) == len(word)]
    if not kept:
        raise UserError(f"{path} has no word that a corpus could hold")
    if len(kept) < len(words):
        warn(f"{path}: left out {len(words) - len(kept):,} words that hold spaces")
    return kept


class FromCheckpoint(Continuation):
    """With the same objective, both matrices go on. With another, the vectors that it wrote."""

    def __init__(self, path: str, flags: Flags, word_list: str | None) -> None:
        self._old = load_checkpoint(path)
        self._old_words, self._old_counts = list(self._old.words), self._old.history.all_counts
        saved = asdict(self._old.settings)
        inherited = {name: saved[name] for name in INHERITED}
        softmax = flags.get(
            "softmax", saved["softmax"] and not (flags.get("hs") or flags.get("negative"))
        )
        if softmax != saved["softmax"]:
            inherited |= {
                "softmax": softmax,
                "hs": False,
                "negative": Settings.negative * (not softmax),
            }
        self._goes_on = self._old.settings.has_output_vectors and all(
            (inherited | flags)[name] == saved[name] for name in OBJECTIVE
        )
        view = saved if self._goes_on else PLAIN_VIEW
        super().__init__(path, flags, word_list, inherited, view)

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        old, count = self._old, len(self._old_words)
        del self._old  # or its mapping would keep a replaced file on the disk
        if old.settings.center or not self._goes_on:  # this also finds the mean
            written = final_vectors(old.values[: 2 * count].copy(), old.settings, old.history)
        if self._goes_on:
            model.inputs[self._ids] = old.values[self._places]
            model.outputs[self._ids] = old.values[count + self._places]
            history.scale, history.mean = old.history.scale, old.history.mean
        else:
            model.inputs[self._ids] = written[self._places]
            self._rescale(model, history)
        check_watched()
        return self._progress(fresh, old_outputs=self._goes_on)
