"""Everything that decides what is learned, checked once."""

import math
from dataclasses import dataclass, fields
from typing import Any, Self

from word2vec_cli import limits
from word2vec_cli.errors import UserError
from word2vec_cli.machine import usable_cpus

DETERMINISTIC_THREADS = 8

_SUMMED = {"vectors": "sum", "center": True}
PRESETS: dict[str, dict[str, Any]] = {
    "fast": {"size": 96, "iter": 3, "alpha": 0.075, "ns_exponent": 0.5, **_SUMMED},
    "best": {
        "size": 288,
        "window": 8,
        "sample": 1e-4,
        "negative": 17,
        "iter": 20,
        "alpha": 0.08,
        "ns_exponent": 0.5,
        "decay": 0.5,
        **_SUMMED,
    },
}

_RANGES = {
    "size": (1, limits.MAX_SIZE),
    "window": (0, limits.MAX_WINDOW),
    "negative": (0, limits.MAX_NEGATIVE),
    "iter": (1, limits.MAX_EPOCHS),
    "threads": (1, limits.MAX_THREADS),
    "min_count": (0, 2**62),
    "max_vocab": (0, limits.MAX_DISTINCT_WORDS),
    "seed": (0, 2**64 - 1),
    "sample": (0, 1),
    "decay": (0, 0.9),
    "ns_exponent": (-10, 10),
}


def flag(name: str) -> str:
    return "-" + name.replace("_", "-")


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
    tokenize: bool = False
    freeze: bool = False
    seed: int = 1
    threads: int = 1
    deterministic: bool = False
    vectors: str = "input"
    center: bool = False
    preset: str = "none"

    @classmethod
    def from_flags(cls, given: dict[str, Any]) -> Self:
        """Fills in the defaults that depend on other flags."""
        values = dict(PRESETS.get(given.get("preset", ""), {}))
        if given.get("softmax"):
            values["negative"] = 0
        if given.get("freeze") or given.get("negative") == 0:
            values.pop("vectors", None)
            values.pop("center", None)
        values |= given
        values.setdefault("alpha", 0.05 if values.get("cbow", True) else 0.025)
        if values.get("max_vocab"):
            values.setdefault("min_count", 1)
        if values.get("deterministic"):
            values.setdefault("threads", DETERMINISTIC_THREADS)
        values.setdefault("threads", min(usable_cpus(), limits.MAX_THREADS))
        return cls(**values)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise UserError(f"{flag(name)} must be from {low:,} to {high:,}, not {value}")
        if not 0 < self.alpha < math.inf:
            raise UserError(f"-alpha must be a number above 0, not {self.alpha}")
        if self.softmax and (self.hs or self.negative):
            raise UserError("-softmax 1 takes the place of -negative and -hs; leave them out")
        if not (self.softmax or self.hs or self.negative):
            raise UserError("-hs 0 with -negative 0 leaves nothing to train; turn one of them on")
        if self.vectors != "input" and not self.has_output_vectors:
            raise UserError(f"-vectors {self.vectors} needs -negative above 0, or -softmax 1")
        if self.freeze and (self.vectors != "input" or self.center):
            raise UserError("-freeze 1 keeps vectors as they are, so drop -vectors and -center")

    @property
    def has_output_vectors(self) -> bool:
        return self.softmax or self.negative > 0

    @property
    def radius(self) -> int:
        """The furthest that a context word can be from the centre."""
        return self.window or limits.MAX_WINDOW

    @property
    def full_windows(self) -> bool:
        return self.fixed_window or self.window == 0


SETTING_NAMES = tuple(field.name for field in fields(Settings))
