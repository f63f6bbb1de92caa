"""One run of `word2vec train`, from the paths and flags to the output files."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from word2vec_cli._kernels import active_isa
from word2vec_cli.cluster import Cluster
from word2vec_cli.corpus.vocabulary import Vocabulary, save_vocabulary
from word2vec_cli.errors import UserError, warn
from word2vec_cli.files.output import check_outputs, is_stream
from word2vec_cli.files.text import expand_folders
from word2vec_cli.machine import usable_cpus
from word2vec_cli.training.checkpoint import Progress, is_checkpoint, is_unfinished, save_checkpoint
from word2vec_cli.training.continuation import continuation
from word2vec_cli.training.corpus import Corpus, fingerprint, measure_lines, read_corpus
from word2vec_cli.training.epochs import EpochRunner, Observer
from word2vec_cli.training.history import History, Restraint
from word2vec_cli.training.memory import check_memory
from word2vec_cli.training.model import Model
from word2vec_cli.training.mpi import MpiCluster, Ranks
from word2vec_cli.training.presets import AMPLE_WORDS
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


@dataclass(frozen=True)
class Job:
    train: Sequence[str]
    flags: dict[str, Any]  # the settings that were given
    output: str | None = None
    save_vocab: str | None = None
    read_vocab: str | None = None
    checkpoint: str | None = None
    resume: str | None = None
    init: str | None = None
    log: str | None = None


@dataclass(frozen=True)
class Result:
    settings: Settings
    vocabulary: Vocabulary
    vectors: NDArray[np.float32]


def run(job: Job, cluster: Cluster, observer: JobObserver) -> Result | None:
    """Returns nothing if the job ends with the vocabulary."""
    trains = job.output is not None or job.checkpoint is not None
    paths = expand_folders(job.train)
    if cluster.rank == 0:
        _check_paths(job, paths)
    start = _start(job)
    settings = start.settings_for(AMPLE_WORDS)
    active_isa()
    if isinstance(cluster, MpiCluster):
        _check_for_mpi(settings, [*paths, job.init, job.read_vocab])

    observer.counting()
    corpus = read_corpus(paths, settings, start.selection, cluster, observer.counted, trains)
    vocabulary = corpus.vocabulary
    settings = start.settings_for(vocabulary.corpus_words)
    observer.chose(vocabulary, settings)
    if job.save_vocab and cluster.rank == 0:
        save_vocabulary(vocabulary, job.save_vocab)
    if not trains:
        return None

    history = start.history(vocabulary)
    task = _task(settings, corpus, cluster)
    schedule = _schedule(task, cluster)
    check_memory(task, schedule, cluster, len(Restraint(task, history, old_outputs=True).rows))
    if cluster.rank == 0:
        _warn_of_thin_text(task, vocabulary, history)
    model = Model(task.layout)
    model.randomize(settings.seed, task.repeats)
    identity = fingerprint(corpus, cluster) if job.checkpoint or job.resume else ""
    progress = start.fill(model, history, Progress(ranks=cluster.size, corpus=identity))
    task.is_old[:] = history.old_counts > 0

    def save(reached: Progress) -> None:
        if job.checkpoint and cluster.rank == 0:
            save_checkpoint(job.checkpoint, settings, reached, vocabulary.words, model, history)

    restraint = Restraint(task, history, progress.old_outputs)
    with closing(_team(task, model, schedule, cluster)) as team:
        observer.training(task, progress)
        saver = save if job.checkpoint else None
        EpochRunner(task, model, team, restraint, cluster, observer, saver).run(progress)
    if isinstance(team, Ranks):
        observer.exchanged(team.bytes_exchanged / (task.tokens * settings.iter))
    return Result(settings, vocabulary, final_vectors(model.values, settings, history))


def _check_paths(job: Job, corpus: Sequence[str]) -> None:
    # A checkpoint may replace the one that it goes on from. Nothing else may replace an input.
    outputs, inputs = [job.output, job.save_vocab, job.log], [*corpus, job.read_vocab]
    check_outputs(outputs, [*inputs, job.resume, job.init])
    if job.checkpoint is not None:
        old_vectors = job.init if job.init and not is_checkpoint(job.init) else None
        check_outputs([*outputs, job.checkpoint], [*inputs, old_vectors])
        if is_stream(job.checkpoint):
            raise UserError("-checkpoint needs a file, because it is saved again and again")
        starts = [os.path.realpath(path) for path in (job.resume, job.init) if path]
        if os.path.realpath(job.checkpoint) not in starts and is_unfinished(job.checkpoint):
            raise UserError(
                f"{job.checkpoint} holds an unfinished run; add -resume {job.checkpoint} to go "
                "on with it, or delete it to start anew"
            )


def _start(job: Job) -> FreshStart:
    if job.resume is not None:  # it holds whatever -init and -read-vocab brought
        return Resumption(job.resume, job.flags)
    if job.init is not None:
        return continuation(job.init, job.flags, job.read_vocab)
    if job.flags.get("freeze"):
        raise UserError("-freeze 1 needs -init, which names the vectors to keep fixed")
    return FreshStart(job.flags, job.read_vocab)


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


def _schedule(task: Task, cluster: Cluster) -> Schedule:
    settings = task.settings
    if settings.softmax:
        return Schedule.of(task, workers=1)
    if settings.deterministic:
        return Schedule.of(task, settings.threads, copy_all=True)
    # More threads than CPUs would only take turns, and hold stale rows while they wait.
    return Schedule.of(task, min(settings.threads, usable_cpus()), cluster.size)


def _team(task: Task, model: Model, schedule: Schedule, cluster: Cluster) -> Team:
    if task.settings.softmax:
        return ExactSoftmax(task, model, schedule)
    if isinstance(cluster, MpiCluster) and cluster.size > 1:
        return Ranks(task, model, schedule, cluster)
    return (LockStep if task.settings.deterministic else Hogwild)(task, model, schedule)
