"""One run of `word2vec train`, from the paths and flags to the output files."""

from contextlib import closing
from dataclasses import replace

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.core.errors import UserError
from word2vec_cli.core.machine import usable_cpus
from word2vec_cli.core.mpi import MpiCluster
from word2vec_cli.corpus.vocabulary import save_numbered_words
from word2vec_cli.files.kinds import is_checkpoint
from word2vec_cli.query.search import Searcher
from word2vec_cli.query.sequences import next_item_score
from word2vec_cli.training import checks, outputs
from word2vec_cli.training.data.corpus import fingerprint, read_corpus
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.epochs import EpochRunner, Observer
from word2vec_cli.training.model.checkpoint import Progress, RunState
from word2vec_cli.training.model.initializers import (
    FromCheckpoint,
    FromVectors,
    Initializer,
    Resumption,
)
from word2vec_cli.training.model.sweeper import Sweeper
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.presets import Amount
from word2vec_cli.training.settings import Request
from word2vec_cli.training.trainers.fixed_point import FixedPointHogwild
from word2vec_cli.training.trainers.ranks import Ranks
from word2vec_cli.training.trainers.softmax import ExactSoftmax
from word2vec_cli.training.trainers.subwords import WithSubwords
from word2vec_cli.training.trainers.threads import Hogwild, LockStep
from word2vec_cli.training.trainers.trainer import Trainer


def run(request: Request, cluster: Cluster, observer: Observer) -> None:
    # Settings. A resumed run's fingerprint vouches for its text, whatever that looks like.
    source = request.source
    source = replace(source, records="none") if request.resume and not source.field else source
    if cluster.leads:
        outputs.check_paths(request, source.paths)
    initializer = _initializer_for(request)
    settings = initializer.settings_for()
    checks.check_settings(request, settings, source.paths, cluster)
    threads = cluster.claim_cpus(settings.threads)

    # Corpus and vocabulary, which settle the rest of the settings.
    corpus = read_corpus(
        source, settings, initializer.selection, cluster, threads, observer.counted, request.trains
    )
    vocabulary = corpus.vocabulary
    settings = initializer.settings_for(Amount.of(vocabulary))
    observer.chose(vocabulary, settings)
    if request.save_vocab and cluster.leads:
        save_numbered_words(vocabulary.words, vocabulary.counts.tolist(), request.save_vocab)
    if not request.trains:
        return

    # Model.
    history = initializer.history(vocabulary)
    data = TrainingData.of(settings, corpus, cluster, continues=bool(history.old_counts.any()))
    schedule = Schedule.of(data, threads, cluster.size)
    scheme = settings.ngrams
    ngrams = initializer.ngrams(vocabulary.words, scheme, data.layout) if scheme else None
    checks.check_training(data, schedule, vocabulary, history, ngrams, cluster)
    if cluster.leads:
        outputs.check_sizes(request, settings, vocabulary.words)
    model = Model(data.layout)
    model.randomize(settings.seed, data.start_length)
    identity = fingerprint(corpus, cluster) if request.checkpoint or request.resume else ""
    progress = initializer.fill(model, history, Progress(ranks=cluster.size, corpus=identity))
    model.is_old[:] = history.old_counts > 0
    state = RunState(settings, progress, vocabulary.words, model.values, history, ngrams)
    sweeper = Sweeper(vocabulary.words, scheme, ngrams) if scheme and ngrams else None
    if sweeper:
        initializer.fill_ngrams(sweeper, model, history)
    trainer = trainer_for(data, model, schedule, cluster)
    if sweeper:
        trainer = WithSubwords(trainer, data, model, sweeper, usable_cpus(threads))

    # Epochs, then outputs.
    keeper = outputs.Keeper(request, state)
    with closing(trainer):
        save = keeper.save_checkpoint if request.checkpoint else None
        EpochRunner(data, model, trainer, state, cluster, observer, save).run()
    held_out = corpus.held_out
    del corpus, data, trainer, sweeper  # writing a model takes memory too
    if cluster.leads:
        vectors = keeper.deliver()
        if held_out:
            observer.judged(next_item_score(Searcher(vectors), held_out))


def _initializer_for(request: Request) -> Initializer:
    if request.resume is not None:  # it holds whatever -init and -read-vocab brought
        return Resumption(request.resume, request.flags)
    if request.init is not None:
        continuation = FromCheckpoint if is_checkpoint(request.init) else FromVectors
        return continuation(request.init, request.flags, request.read_vocab)
    if request.flags.get("freeze"):
        raise UserError("-freeze 1 needs -init, which names the vectors to keep fixed")
    return Initializer(request.flags, request.read_vocab)


def trainer_for(data: TrainingData, model: Model, schedule: Schedule, cluster: Cluster) -> Trainer:
    if data.settings.softmax:
        return ExactSoftmax(data, model, schedule)
    if isinstance(cluster, MpiCluster) and cluster.size > 1:
        return Ranks(data, model, schedule, cluster)
    if data.point:
        return FixedPointHogwild(data, model, schedule)
    return (LockStep if data.settings.deterministic else Hogwild)(data, model, schedule)
