"""One run of `word2vec train`, from the paths and flags to the output files."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Protocol

import numpy as np

from word2vec_cli._kernels import active_isa
from word2vec_cli.cluster import Cluster
from word2vec_cli.corpus.source import Source
from word2vec_cli.corpus.vocabulary import Vocabulary, save_vocabulary
from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.streams import expand_folders
from word2vec_cli.training import outputs
from word2vec_cli.training.checkpoint import Checkpoint, Progress
from word2vec_cli.training.continuation import continuation
from word2vec_cli.training.corpus import Corpus, fingerprint, measure_lines, read_corpus
from word2vec_cli.training.epochs import EpochRunner, Observer
from word2vec_cli.training.history import History, Restraint
from word2vec_cli.training.memory import check_memory
from word2vec_cli.training.model import Model
from word2vec_cli.training.mpi import MpiCluster, Ranks
from word2vec_cli.training.presets import Amount
from word2vec_cli.training.request import Request
from word2vec_cli.training.results import final_vectors
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.settings import Settings
from word2vec_cli.training.softmax import ExactSoftmax, check_affordable
from word2vec_cli.training.start import FreshStart, Resumption
from word2vec_cli.training.task import Task
from word2vec_cli.training.teams import Hogwild, LockStep, Team
from word2vec_cli.words import quoted

FEW_WORDS = 10_000


class JobObserver(Observer, Protocol):
    def counting(self) -> None: ...
    def counted(self, size: int) -> None: ...
    def chose(self, vocabulary: Vocabulary, settings: Settings) -> None: ...
    def training(self, task: Task, progress: Progress) -> None: ...
    def exchanged(self, bytes_per_word: float) -> None: ...


def run(request: Request, cluster: Cluster, observer: JobObserver) -> None:
    # A resumed run's fingerprint proves that its text is the same, whatever that looks like.
    source = Source(expand_folders(request.train), "none" if request.resume else request.records)
    if cluster.rank == 0:
        outputs.check_paths(request, source.paths)
    start = _start(request)
    settings = start.settings_for()
    active_isa()
    threads = cluster.claim_cpus(settings.threads)
    if isinstance(cluster, MpiCluster):
        _check_for_mpi(settings, [*source.paths, request.init, request.read_vocab])

    observer.counting()
    corpus = read_corpus(
        source, settings, start.selection, cluster, threads, observer.counted, request.trains
    )
    vocabulary = corpus.vocabulary
    settings = start.settings_for(Amount.of(vocabulary))
    observer.chose(vocabulary, settings)
    if request.save_vocab and cluster.rank == 0:
        save_vocabulary(vocabulary, request.save_vocab)
    if not request.trains:
        return

    history = start.history(vocabulary)
    task = _task(settings, corpus, cluster)
    schedule = _schedule(task, cluster, threads)
    check_memory(task, schedule, cluster, len(Restraint(task, history, old_outputs=True).rows))
    if cluster.rank == 0:
        outputs.check_sizes(request, settings, vocabulary.words)
        _warn_of_thin_text(task, vocabulary, history)
    model = Model(task.layout)
    model.randomize(settings.seed, task.start_length)
    identity = fingerprint(corpus, cluster) if request.checkpoint or request.resume else ""
    progress = start.fill(model, history, Progress(ranks=cluster.size, corpus=identity))
    task.is_old[:] = history.old_counts > 0

    state = Checkpoint(settings, progress, vocabulary.words, model.values, history)
    checkpointer = outputs.Checkpointer(request.checkpoint, state) if request.checkpoint else None
    restraint = Restraint(task, history, progress.old_outputs)
    with closing(_team(task, model, schedule, cluster)) as team:
        observer.training(task, progress)
        save = checkpointer.save if checkpointer else None
        EpochRunner(task, model, team, restraint, cluster, observer, save).run(progress)
    if isinstance(team, Ranks):
        observer.exchanged(team.bytes_exchanged / (task.tokens * settings.iter))
    if cluster.rank == 0:
        vectors = final_vectors(model.values, settings, history)
        outputs.deliver(request, settings, vocabulary.words, vectors, checkpointer)


def _start(request: Request) -> FreshStart:
    if request.resume is not None:  # it holds whatever -init and -read-vocab brought
        return Resumption(request.resume, request.flags)
    if request.init is not None:
        return continuation(request.init, request.flags, request.read_vocab)
    if request.flags.get("freeze"):
        raise UserError("-freeze 1 needs -init, which names the vectors to keep fixed")
    return FreshStart(request.flags, request.read_vocab)


def _check_for_mpi(settings: Settings, inputs: Sequence[str | None]) -> None:
    if settings.softmax or settings.deterministic:
        raise UserError("-mpi 1 cannot be combined with -softmax 1 or -deterministic 1")
    if not all(path is None or os.path.isfile(path) for path in inputs):
        raise UserError("with -mpi 1 every rank opens the input, so it must be files, not a pipe")


def _task(settings: Settings, corpus: Corpus, cluster: Cluster) -> Task:
    counts = corpus.vocabulary.counts
    lines = max(cluster.share(measure_lines(corpus, settings.cbow)))
    if lines.longest < 2:
        raise UserError(
            f"none of the {counts[0]:,} lines has two words of the vocabulary, so no "
            "word has any context; put a sentence on each line, or lower -min-count"
        )
    task = Task.build(settings, counts, corpus.ids, sum(cluster.share(len(corpus.ids))), lines)
    if settings.softmax:
        check_affordable(task)
    return task


def _warn_of_thin_text(task: Task, vocabulary: Vocabulary, history: History) -> None:
    lines, words = vocabulary.counts[0], vocabulary.counts[1:].sum()
    if words < FEW_WORDS and not history.old_counts.any():
        warn(
            f"only {words:,} words of text are in the vocabulary, which is too little to learn "
            "much from; add text, or start from other vectors with -init"
        )
    if task.kept_share * task.tokens < 2 * lines < words / 4:
        warn("subsampling leaves under two words on an average line; try -sample 0")
    if len(absent := np.flatnonzero(history.all_counts == 0)):
        warn(
            f"{len(absent):,} words of the vocabulary, such as "
            f"{quoted(vocabulary.words[absent[0]])}, are not in the text; their vectors are zeros"
        )


def _schedule(task: Task, cluster: Cluster, threads: int) -> Schedule:
    settings = task.settings
    if settings.softmax:
        return Schedule.of(task, workers=1)
    if settings.deterministic:
        return Schedule.of(task, settings.threads or 1, copy_all=True)
    return Schedule.of(task, threads, cluster.size)


def _team(task: Task, model: Model, schedule: Schedule, cluster: Cluster) -> Team:
    if task.settings.softmax:
        return ExactSoftmax(task, model, schedule)
    if isinstance(cluster, MpiCluster) and cluster.size > 1:
        return Ranks(task, model, schedule, cluster)
    return (LockStep if task.settings.deterministic else Hogwild)(task, model, schedule)
