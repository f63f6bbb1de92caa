"""What the user asked `word2vec train` for."""

from collections.abc import Sequence
from dataclasses import dataclass

from word2vec_cli.training.presets import Flags


@dataclass(frozen=True)
class Request:
    """Fields are named after their flags."""

    train: Sequence[str]
    flags: Flags  # the settings that were given
    records: str = "auto"
    output: str | None = None
    binary: bool = False
    save_vocab: str | None = None
    read_vocab: str | None = None
    checkpoint: str | None = None
    resume: str | None = None
    init: str | None = None
    log: str | None = None

    @property
    def trains(self) -> bool:
        """If not, the run ends with the vocabulary."""
        return self.output is not None or self.checkpoint is not None
