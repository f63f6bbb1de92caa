"""Refuses a run that cannot succeed, and warns of one that will learn little, before it starts."""

import os
from collections.abc import Sequence

import numpy as np

from word2vec_cli.core._kernels import active_isa
from word2vec_cli.core.cluster import Cluster
from word2vec_cli.core.errors import UserError, counted, warn
from word2vec_cli.core.machine import usable_memory
from word2vec_cli.core.mpi import MpiCluster
from word2vec_cli.core.words import quoted
from word2vec_cli.corpus.vocabulary import Vocabulary
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import TrainingData, survival
from word2vec_cli.training.model.history import History, Restraint
from word2vec_cli.training.model.ngrams import NgramState
from word2vec_cli.training.settings import Request, Settings
from word2vec_cli.training.steps.sharing import Sharing
from word2vec_cli.training.trainers.softmax import check_affordable

FEW_WORDS = 10_000


def check_settings(
    request: Request, settings: Settings, corpus: Sequence[str], cluster: Cluster
) -> None:
    active_isa()
    if not isinstance(cluster, MpiCluster):
        return
    if settings.softmax or settings.deterministic:
        raise UserError("-mpi 1 cannot be combined with -softmax 1 or -deterministic 1")
    if not all(map(os.path.isfile, filter(None, [*corpus, request.init, request.read_vocab]))):
        raise UserError("with -mpi 1 every rank opens the input, so it must be files, not a pipe")


def check_training(
    data: TrainingData,
    schedule: Schedule,
    vocabulary: Vocabulary,
    history: History,
    ngrams: NgramState | None,
    cluster: Cluster,
) -> None:
    if data.settings.softmax:
        check_affordable(data)
    _check_memory(data, schedule, cluster, history, ngrams)
    if cluster.leads:
        _warn_of_thin_text(data, vocabulary, history)


def _check_memory(
    data: TrainingData,
    schedule: Schedule,
    cluster: Cluster,
    history: History,
    ngrams: NgramState | None,
) -> None:
    layout, ranks = data.layout, cluster.ranks_on_this_machine()
    sharing = Sharing.of(data, schedule)
    restrained_rows = len(Restraint(data.settings, history, old_outputs=True).rows)
    # A rank also keeps the rows as last agreed, a worker each hot row as its turn found it, and
    # a restraint the rows' anchors and changes.
    rows = layout.rows * (1 + (cluster.size > 1)) + 2 * restrained_rows
    rows += 2 * len(ngrams.freedom) + 3 * layout.words if ngrams else 0
    private_rows = schedule.workers * (2 * sum(sharing.hot) + sharing.copies)
    needed, memory = 4 * layout.stride * (rows + private_rows) * ranks, usable_memory()
    if needed > 0.9 * memory:
        fewer = "fewer ranks on a machine" if ranks > 1 else "fewer -threads"
        raise UserError(
            f"{layout.words:,} words of size {layout.size} need {needed >> 20:,} MB, and only "
            f"{memory >> 20:,} MB of memory are available; lower -size, raise -min-count "
            "or set -max-vocab" + f", or use {fewer}" * (ranks > 1 or private_rows > rows / 4)
        )


def _warn_of_thin_text(data: TrainingData, vocabulary: Vocabulary, history: History) -> None:
    lines, words = vocabulary.counts[0], vocabulary.counts[1:].sum()
    if words < FEW_WORDS and not history.old_counts.any():
        warn(
            f"only {words:,} words of text are in the vocabulary, which is too little to learn "
            "much from; add text, or start from other vectors with -init"
        )
    kept = survival(vocabulary.counts, data.settings.sample)[1:] @ vocabulary.counts[1:]
    if kept < 2 * lines < words / 4:
        warn("subsampling leaves under two words on an average line; try -sample 0")
    if words < 1.2 * lines and data.lines.typical < 1.2:
        warn("nearly every line has one word, and so no context; an event log needs -group-by")
    if len(absent := np.flatnonzero(history.all_counts == 0)):
        warn(
            f"the text lacks {counted(len(absent), 'word')} of the vocabulary, such as "
            f"{quoted(vocabulary.words[int(absent[0])])}; such a word's vector is "
            + ("its n-grams' alone" if data.settings.maxn else "zeros")
        )
