"""Where a run starts: from nothing, where it stopped (-resume), or from old vectors (-init)."""

from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from word2vec_cli.core._table import WordTable
from word2vec_cli.core.blocks import blocks
from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.words import NgramScheme, quoted
from word2vec_cli.corpus.tokenize import Tokenizer
from word2vec_cli.corpus.vocabulary import Selection, Vocabulary, read_vocabulary
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.training.model.checkpoint import Progress, load_checkpoint
from word2vec_cli.training.model.history import History, guessed_counts, nothing
from word2vec_cli.training.model.ngrams import Buckets, Grouping, NgramState
from word2vec_cli.training.model.result import Result
from word2vec_cli.training.model.sweeper import Sweeper
from word2vec_cli.training.model.weights import Layout, Model
from word2vec_cli.training.presets import AMPLE, Amount, Flags
from word2vec_cli.training.settings import Settings, spelled
from word2vec_cli.vectors._composed import ComposedVectors
from word2vec_cli.vectors.read import open_vectors

VIEW = ("vectors", "center")  # the settings that only decide what is written
OBJECTIVE = ("cbow", "hs", "negative", "softmax")
INHERITED = (
    *OBJECTIVE,
    "sample",
    "ns_exponent",
    "size",
    "window",
    "fixed_window",
    "tokenize",
    *Tokenizer._fields,
)
PLAIN_VIEW = {"vectors": "input", "center": False}
TRAINED_LENGTH = 3  # about what training gives the vector of a usual word


class Initializer:
    _old_buckets: Buckets | None = None

    def __init__(self, flags: Flags, word_list: str | None) -> None:
        self._flags = flags
        settings = self.settings_for()
        listed = read_vocabulary(word_list) if word_list else None
        if listed and "min_count" in flags:
            warn("-min-count does not apply, because -read-vocab chooses the words")
        self.selection = Selection(settings.min_count, settings.max_vocab or None, listed)

    def settings_for(self, amount: Amount = AMPLE) -> Settings:
        """Those that decide how a corpus is read do not depend on its amount of text."""
        return Settings.from_flags(self._flags, amount)

    def history(self, vocabulary: Vocabulary) -> History:
        return History(vocabulary.counts, np.zeros(len(vocabulary), np.int64))

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        """Puts old weights in place of the random ones, and says where in the schedule they are."""
        return fresh

    def ngrams(self, words: WordTable, scheme: NgramScheme, layout: Layout) -> NgramState:
        grouping = Grouping.of(words, scheme, self._old_buckets)
        return NgramState.empty(grouping, layout.words, layout.stride)

    def fill_ngrams(self, sweeper: Sweeper, model: Model, history: History) -> None:
        """After `fill`. In a new model they start at zero."""


def in_the_old_space(flags: Flags, old: Flags, path: str) -> Flags:
    """Old vectors come out as they went in, and new ones must be comparable with them."""
    for name in VIEW:
        if flags.get(name, old[name]) != old[name]:
            warn(f"{spelled(name, flags[name])} does not apply: vectors keep the space of {path}")
    return flags | {name: old[name] for name in VIEW}


class Resumption(Initializer):
    def __init__(self, path: str, flags: Flags) -> None:
        self._path, self._checkpoint = path, load_checkpoint(path)
        saved = asdict(self._checkpoint.settings)
        if self._checkpoint.progress.old_words:
            flags = in_the_old_space(flags, saved, path)
        # These may change: they play no part in what has been learned.
        free = [*VIEW, "classes"] + ["threads"] * (not saved["deterministic"])
        for name, value in flags.items():
            if name not in free and value != saved[name]:
                raise UserError(
                    f"{spelled(name, value)} conflicts with {path}, which was trained with "
                    f"{spelled(name, saved[name])}; drop the flag, or use -init to start anew"
                )
        self._flags = saved | flags
        self.selection = Selection(listed=list(self._checkpoint.words))

    def history(self, vocabulary: Vocabulary) -> History:
        return replace(self._checkpoint.history, counts=vocabulary.counts)

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        saved = self._checkpoint.progress
        if saved.ranks != fresh.ranks:
            raise UserError(f"{self._path} was trained on {saved.ranks} MPI ranks; use as many")
        if saved.corpus != fresh.corpus:
            retokenized = self._checkpoint.version == 1 and self._checkpoint.settings.tokenize
            cause = ", perhaps because the tokenizer now lower-cases İ to i" * retokenized
            raise UserError(
                f"the corpus differs from the one that {self._path} was trained on{cause}; "
                "give -train the same text, or use -init to continue on new text"
            )
        model.values[:] = self._checkpoint.values
        check_watched()
        del self._checkpoint  # or its mapping would keep a replaced file on the disk
        return saved

    def ngrams(self, words: WordTable, scheme: NgramScheme, layout: Layout) -> NgramState:
        assert self._checkpoint.ngrams
        return self._checkpoint.ngrams


class Continuation(Initializer):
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
        if inherited.get("maxn") and self.settings_for().maxn:
            for name in NgramScheme._fields:
                if flags.get(name, old := inherited[name]) != old:
                    raise UserError(
                        f"{spelled(name, flags[name])} conflicts with the n-grams of {path}, which "
                        f"has {spelled(name, old)}; drop the flag, or give -maxn 0 to go without"
                    )

    def history(self, vocabulary: Vocabulary) -> History:
        ids = np.array([vocabulary.words.find(word) for word in self._old_words])
        self._places = np.flatnonzero(ids >= 0)
        self._ids, history = ids[self._places], super().history(vocabulary)
        if not self._ids.any():
            raise UserError(f"-read-vocab lists no word of {self._path}, so none would be kept")
        history.old_counts[self._ids] = self._old_counts[self._places]
        return history

    def fill_ngrams(self, sweeper: Sweeper, model: Model, history: History) -> None:
        if self._old_buckets:
            sweeper.state.load(self._old_buckets, history.scale)
            self._old_buckets = None
            check_watched()
        else:
            sweeper.fit(model.inputs, history.old_counts > 0)
        sweeper.start_beside_old(model.weights, history, self.settings_for().freeze)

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
        inherited = {"size": self._vectors.size}
        if isinstance(model := self._vectors, ComposedVectors):
            counts = np.asarray(model.counts())[[*map(model.find, self._old_words)]]
            self._old_counts = np.clip(counts, 1, 2**50)
            if model.composes and model.scheme.minn <= model.scheme.maxn and flags.get("maxn", 1):
                inherited |= model.scheme._asdict()
                self._old_buckets = _buckets_of(model)
        super().__init__(path, flags, word_list, inherited, PLAIN_VIEW)

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        for place, row in zip(self._places.tolist(), self._ids.tolist(), strict=True):
            word = self._old_words[place]
            model.inputs[row] = self._vectors.vector_of(word)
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


def _buckets_of(model: ComposedVectors) -> Buckets:
    values = np.frombuffer(model.bucket_rows(), "<f4").reshape(-1, model.size)
    parts = (values[rows] for rows in blocks(len(values)))
    largest = np.concatenate([np.abs(block).max(axis=1) for block in parts])
    if not np.isfinite(largest).all():
        raise UserError(
            f"{model.name}: its n-grams hold NaN or infinity; add -maxn 0 to go without"
        )
    used = np.flatnonzero(largest).astype(np.uint32)
    return Buckets(used, used, values)


def _writable(path: str, words: list[bytes]) -> list[bytes]:
    kept = [word for word in words if word and len(word.translate(None, b" \t\r\n")) == len(word)]
    if not kept:
        raise UserError(f"{path} has no word that a corpus could hold")
    if len(kept) < len(words):
        warn(f"{path}: left out {counted(len(words) - len(kept), 'word')} with spaces")
    return kept


class FromCheckpoint(Continuation):
    """With the same objective and no subwords, both matrices go on; else the written vectors."""

    def __init__(self, path: str, flags: Flags, word_list: str | None) -> None:
        self._old = load_checkpoint(path)
        self._old_words, self._old_counts = list(self._old.words), self._old.history.all_counts
        saved = asdict(self._old.settings)
        inherited = {name: saved[name] for name in INHERITED}
        if saved["maxn"]:
            inherited |= {name: saved[name] for name in NgramScheme._fields}
        samples = flags.get("hs") or flags.get("negative")
        if (softmax := flags.get("softmax", saved["softmax"] and not samples)) != saved["softmax"]:
            negative = 0 if softmax else Settings.negative
            inherited |= {"softmax": softmax, "hs": False, "negative": negative}
        self._goes_on = self._old.settings.has_output_vectors and all(
            (inherited | flags)[name] == saved[name] for name in OBJECTIVE
        )
        self._goes_on &= not (saved["maxn"] or flags.get("maxn"))
        self._written = nothing()
        if self._old.settings.center or not self._goes_on:  # this also finds the mean
            copy = self._old._replace(values=self._old.values[: 2 * len(self._old_words)].copy())
            self._written, self._old_buckets = Result.of(copy, with_buckets=True)
        view = saved if self._goes_on else PLAIN_VIEW
        super().__init__(path, flags, word_list, inherited, view)

    def fill(self, model: Model, history: History, fresh: Progress) -> Progress:
        old, count = self._old, len(self._old_words)
        del self._old  # or its mapping would keep a replaced file on the disk
        if self._goes_on:
            model.inputs[self._ids] = old.values[self._places]
            model.outputs[self._ids] = old.values[count + self._places]
            history.scale, history.mean = old.history.scale, old.history.mean
        else:
            model.inputs[self._ids] = self._written[self._places]
            self._rescale(model, history)
        self._written = nothing()
        check_watched()
        return self._progress(fresh, old_outputs=self._goes_on)
