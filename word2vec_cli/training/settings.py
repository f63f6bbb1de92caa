"""What the user asked for, and the settings that decide what is learned, checked once."""

import math
from dataclasses import dataclass, fields
from typing import Self

from word2vec_cli.core import limits
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.words import NgramScheme
from word2vec_cli.corpus.source import Source
from word2vec_cli.corpus.tokenize import Tokenizer
from word2vec_cli.training.presets import AMPLE, PRESETS, Amount, Flags, default_epochs

DETERMINISTIC_THREADS = 8

# With -window 0, a context is up to twice this many words from anywhere in the line.
LINE_RADIUS = 5

_RANGES = {
    "size": (1, limits.MAX_SIZE),
    "window": (0, limits.MAX_WINDOW),
    "negative": (0, limits.MAX_NEGATIVE),
    "iter": (1, limits.MAX_EPOCHS),
    "threads": (1, limits.MAX_THREADS),
    "min_count": (0, 2**62),
    "max_vocab": (0, limits.MAX_DISTINCT_WORDS),
    "maxn": (0, limits.MAX_NGRAM),
    "minn": (0, limits.MAX_NGRAM),
    "bucket": (0, limits.MAX_BUCKETS),
    "hold_out": (0, 2**31),
    "seed": (0, 2**64 - 1),
    "sample": (0, 1),
    "decay": (0, 0.9),
    "ns_exponent": (-10, 10),
}
_ALWAYS_SHOWN = ("size", "window", "sample", "cbow", "negative", "iter", "alpha", "min_count")


def flag(name: str) -> str:
    return "-" + name.replace("_", "-")


def spelled(name: str, value: object) -> str:
    """A setting as it is typed."""
    return f"{flag(name)} {int(value) if isinstance(value, bool) else value}"


@dataclass(frozen=True)
class Settings:
    """Fields are named after their flags."""

    size: int = 100
    window: int = 5
    sample: float = 1e-3
    cbow: bool = True
    hs: bool = False
    negative: int = 5
    softmax: bool = False
    iter: int = 5
    alpha: float = 0.05
    decay: float = 0
    min_count: int = 5
    max_vocab: int = 0
    ns_exponent: float = 0.75
    fixed_window: bool = False
    maxn: int = 0
    minn: int = 3
    bucket: int = 2_000_000
    tokenize: bool = False
    lower: bool = True
    punctuation: str = "keep"
    compounds: str = "split"
    unwrap: bool = False
    hold_out: int = 0
    freeze: bool = False
    seed: int = 1
    threads: int | None = None  # all that the machine has, unless a number was asked for
    deterministic: bool = False
    vectors: str = "input"
    center: bool = False
    classes: int = 0
    preset: str = "none"

    @classmethod
    def from_flags(cls, given: Flags, amount: Amount = AMPLE) -> Self:
        """Fills in the defaults that depend on other flags, or on the amount of text."""
        values = PRESETS[given["preset"]](amount, given) if given.get("preset") in PRESETS else {}
        if given.get("softmax"):
            values["negative"] = 0
        elif given.get("negative") == 0:
            values.pop("vectors", None)
            values.pop("center", None)
        if given.get("max_vocab"):
            values["min_count"] = 1
        values |= given
        cbow = values.get("cbow", True)
        values.setdefault("alpha", 0.05 if cbow else 0.025)
        values.setdefault("iter", default_epochs(amount, cbow, values.get("hs", False)))
        if values.get("maxn", 0) > 0:
            values.setdefault("minn", min(cls.minn, values["maxn"]))
            values.setdefault("center", True)  # common n-grams give all words a common part
        if values.get("deterministic"):
            values.setdefault("threads", DETERMINISTIC_THREADS)
        return cls(**values)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UserError(f"{flag(name)} must be from {low:,} to {high:,}, not {value}")
        if not 0 < self.alpha < math.inf:
            raise UserError(f"-alpha must be a number above 0, not {self.alpha}")
        if self.softmax and (self.hs or self.negative):
            raise UserError("-softmax 1 takes the place of -negative and -hs; leave them out")
        if not (self.softmax or self.hs or self.negative):
            raise UserError("-hs 0 with -negative 0 leaves nothing to train; turn one of them on")
        if self.maxn and not (self.minn <= self.maxn and self.bucket):
            raise UserError("-maxn needs a -minn that is no larger, and a -bucket above 0")
        if self.vectors != "input" and not self.has_output_vectors:
            raise UserError(f"-vectors {self.vectors} needs -negative above 0, or -softmax 1")

    def as_flags(self) -> str:
        """The flags that repeat this run with no preset, apart from those about files."""
        plain = Settings()
        return " ".join(
            spelled(name, getattr(self, name))
            for name in SETTING_NAMES
            if name in _ALWAYS_SHOWN
            or (getattr(self, name) != getattr(plain, name) and name not in ("preset", "threads"))
            or (name == "threads" and self.deterministic)
            or (name == "center" and self.maxn)
        )

    @property
    def has_output_vectors(self) -> bool:
        return self.softmax or self.negative > 0

    @property
    def tokenizer(self) -> Tokenizer | None:
        rules = self.lower, self.punctuation, self.compounds, self.unwrap
        return Tokenizer(*rules) if self.tokenize else None

    @property
    def ngrams(self) -> NgramScheme | None:
        return NgramScheme(max(self.minn, 1), self.maxn, self.bucket) if self.maxn else None

    @property
    def radius(self) -> int:
        """Half of the most words that a context can have."""
        return self.window or LINE_RADIUS

    @property
    def full_windows(self) -> bool:
        return self.fixed_window or self.window == 0


SETTING_NAMES = tuple(field.name for field in fields(Settings))


@dataclass(frozen=True)
class Request:
    """Fields are named after their flags."""

    source: Source
    flags: Flags  # the settings that were given
    output: str | None = None
    binary: bool = False
    save_model: str | None = None
    save_vocab: str | None = None
    read_vocab: str | None = None
    checkpoint: str | None = None
    resume: str | None = None
    init: str | None = None
    log: str | None = None

    @property
    def trains(self) -> bool:
        """If not, the run ends with the vocabulary."""
        outputs = self.output, self.save_model, self.checkpoint
        return any(path is not None for path in outputs) or bool(self.flags.get("hold_out"))
