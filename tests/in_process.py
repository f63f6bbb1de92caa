"""Training without the command line, for tests that look inside."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import oracle

from word2vec_cli.core._kernels import active_isa
from word2vec_cli.core.cluster import Cluster
from word2vec_cli.corpus.encode import Encoder
from word2vec_cli.corpus.vocabulary import Selection
from word2vec_cli.training.data.corpus import Corpus
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.data.training_data import TrainingData
from word2vec_cli.training.run import trainer_for
from word2vec_cli.training.settings import Settings


def make_data(text, fixed_point=False, **flags):
    """Returns the data and the words. With `fixed_point`, it is used where a command would."""
    settings = Settings.from_flags({"min_count": 1, "threads": 1, "iter": 5} | flags)
    with Encoder(1) as encoder:
        vocabulary = Selection(settings.min_count).choose(encoder.count([(0, text)]))
        ids = encoder.ids(vocabulary.words)
    data = TrainingData.of(settings, Corpus(vocabulary, ids), Cluster(), continues=False)
    return data if fixed_point else replace(data, point=0), list(vocabulary.words)


def recorded_epoch(data, model, frozen=0, rate=0.05):
    """Trains an epoch on one worker. Returns its loss, and each plan's (rate, batches)."""
    model.is_old[:frozen] = True
    plans, schedule = [], Schedule.of(data, 1)
    with closing(trainer_for(data, model, schedule, Cluster())) as trainer:
        trainer.workers[0].observer = lambda *plan: plans.append(plan)
        loss = trainer.train(schedule.epoch([1], (rate, rate / 2), frozen > 0), 0, trainer.length)
        trainer.settle()
    return loss, plans


def replay(data, weights, plans, frozen=0):
    """Applies recorded plans with the oracle, grouped as the kernel in use does. Gives the loss."""
    # AVX-512 without VNNI takes AVX2's integer kernels.
    is_wide = active_isa() == "avx512" and (
        not data.point or "avx512_vnni" in Path("/proc/cpuinfo").read_text()
    )
    kernel = oracle.cbow if data.settings.cbow else oracle.skip_gram
    return sum(kernel(weights, *plan, 4 if is_wide else 2, frozen) for plan in plans)
