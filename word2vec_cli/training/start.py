"""Where a run starts: from nothing, from a checkpoint (-resume) or from old vectors (-init)."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from word2vec_cli.corpus.vocabulary import Selection, Vocabulary, read_vocabulary
from word2vec_cli.errors import UserError, warn
from word2vec_cli.training.checkpoint import Progress, is_checkpoint, load_checkpoint
from word2vec_cli.training.model import Layout, Model
from word2vec_cli.training.settings import Settings, flag
from word2vec_cli.vectors.read import open_vectors
from word2vec_cli.words import quoted


class FreshStart:
    def __init__(self, flags: dict[str, Any], word_list: str | None) -> None:
        self.settings = Settings.from_flags(flags)
        self.selection = Selection(
            self.settings.min_count,
            self.settings.max_vocab or None,
            read_vocabulary(word_list) if word_list else None,
        )

    def fill(self, model: Model, vocabulary: Vocabulary, fresh: Progress) -> Progress:
        """Sets the weights, and says where in the schedule they stand."""
        model.randomize(self.settings.seed)
        return fresh


class OldVectors(FreshStart):
    """The old words keep their order, and the corpus's new words follow them."""

    def __init__(self, path: str, flags: dict[str, Any], word_list: str | None) -> None:
        self._checkpoint = load_checkpoint(path) if is_checkpoint(path) else None
        if self._checkpoint:
            words, size = self._checkpoint.words, self._checkpoint.settings.size
        else:
            self._vectors = open_vectors(path)
            words, size = _writable(path, list(self._vectors.words)), self._vectors.size
        if flags.get("size", size) != size:
            raise UserError(f"-size {flags['size']} conflicts with {path}, whose size is {size}")
        super().__init__(flags | {"size": size}, word_list)
        self.selection = replace(self.selection, known=words)

    def fill(self, model: Model, vocabulary: Vocabulary, fresh: Progress) -> Progress:
        model.randomize(self.settings.seed)
        words = self.selection.known
        ids = np.array([vocabulary.words.find(word) for word in words])
        has_outputs = False
        if self._checkpoint:
            old = Layout.of(len(words), self._checkpoint.settings)
            model.inputs[ids] = self._checkpoint.values[: old.words]
            if self.settings.has_output_vectors and self._checkpoint.settings.has_output_vectors:
                model.outputs[ids] = self._checkpoint.values[old.first_output : old.first_node]
                has_outputs = not self.settings.hs  # a tree belongs to the counts it came from
        else:
            for word, row in zip(words, ids.tolist(), strict=True):
                model.inputs[row] = self._vectors.vector(self._vectors.find(word))
                if not np.isfinite(model.inputs[row]).all():
                    raise UserError(
                        f"{self._vectors.name}: the vector of {quoted(word)} holds NaN or "
                        "infinity; leave it out with word2vec convert --words"
                    )
        # Errors from output rows that know nothing yet would wreck the old vectors.
        warm_up = not has_outputs and not self.settings.freeze
        return replace(fresh, epoch=0 if warm_up else 1, old_words=int(ids.max()) + 1)


def _writable(path: str, words: list[bytes]) -> list[bytes]:
    kept = [word for word in words if word and len(word.translate(None, b" \t\r\n")) == len(word)]
    if not kept:
        raise UserError(f"{path} has no word that a corpus could hold")
    if len(kept) < len(words):
        warn(f"{path}: left out {len(words) - len(kept):,} words that hold spaces")
    return kept


def _shown(value: object) -> object:
    return int(value) if isinstance(value, bool) else value


class Resumption(FreshStart):
    def __init__(self, path: str, flags: dict[str, Any]) -> None:
        self._path, self._checkpoint = path, load_checkpoint(path)
        saved = asdict(self._checkpoint.settings)
        # These may change: they play no part in what has been learned.
        free = ["vectors", "center"] + ["threads"] * (not saved["deterministic"])
        for name, value in flags.items():
            if name not in free and value != saved[name]:
                raise UserError(
                    f"{flag(name)} {_shown(value)} conflicts with {path}, which was trained with "
                    f"{flag(name)} {_shown(saved[name])}; drop the flag, or use -init to start anew"
                )
        if "threads" in free:
            del saved["threads"]
        self.settings = Settings.from_flags(saved | flags)
        self.selection = Selection(listed=self._checkpoint.words)

    def fill(self, model: Model, vocabulary: Vocabulary, fresh: Progress) -> Progress:
        saved = self._checkpoint.progress
        if saved.ranks != fresh.ranks:
            raise UserError(f"{self._path} was trained on {saved.ranks} MPI ranks; use as many")
        if saved.corpus != fresh.corpus:
            raise UserError(
                f"the corpus differs from the one that {self._path} was trained on; "
                "give -train the same text, or use -init to continue on new text"
            )
        model.values[:] = self._checkpoint.values
        del self._checkpoint  # or its mapping would keep a replaced file on the disk
        return saved
