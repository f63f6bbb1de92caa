"""Where a run starts: from nothing, or from a checkpoint of the same run (-resume)."""

from dataclasses import asdict, replace

import numpy as np

from word2vec_cli.corpus.vocabulary import Selection, Vocabulary, read_vocabulary
from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.mapped import check_watched
from word2vec_cli.training.checkpoint import Progress, load_checkpoint
from word2vec_cli.training.history import History
from word2vec_cli.training.model import Model
from word2vec_cli.training.presets import AMPLE, Amount, Flags
from word2vec_cli.training.settings import Settings, spelled

VIEW = ("vectors", "center")  # the settings that only decide what is written


class FreshStart:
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


def in_the_old_space(flags: Flags, old: Flags, path: str) -> Flags:
    """Old vectors come out as they went in, and new ones must be comparable with them."""
    for name in VIEW:
        if flags.get(name, old[name]) != old[name]:
            warn(f"{spelled(name, flags[name])} does not apply: vectors keep the space of {path}")
    return flags | {name: old[name] for name in VIEW}


class Resumption(FreshStart):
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
