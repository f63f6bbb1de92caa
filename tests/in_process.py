"""Training without the command line, for tests that look inside."""

from contextlib import closing

import numpy as np

from word2vec_cli.corpus.encode import Encoder
from word2vec_cli.corpus.vocabulary import Selection
from word2vec_cli.training.model import Model
from word2vec_cli.training.schedule import Schedule, rate_at
from word2vec_cli.training.settings import Settings
from word2vec_cli.training.task import Task
from word2vec_cli.training.teams import Hogwild, LockStep


def make_task(text, **flags):
    """Returns the task and the words."""
    settings = Settings.from_flags({"min_count": 1, "threads": 1} | flags)
    with Encoder(1) as encoder:
        vocabulary = Selection(settings.min_count).choose(encoder.count([(0, text)]))
        ids = encoder.ids(vocabulary.words)
    line_length = vocabulary.counts.sum() / vocabulary.counts[0]
    return Task.build(settings, vocabulary.counts, ids, len(ids), line_length), list(
        vocabulary.words
    )


def recorded_epoch(task, model, frozen=0, rate=0.05):
    """Trains an epoch on one worker. Returns its loss, and each plan's (rate, batches)."""
    plans, schedule = [], Schedule.of(task, 1)
    with closing(Hogwild(task, model, schedule, copy_all=False)) as team:
        team.workers[0].observer = lambda *plan: plans.append(plan)
        loss = team.train(schedule.epoch([1], (rate, rate / 2), frozen), 0, team.length)
    return loss, plans


def train_as_many_cores(task, workers, copy_all=False):
    """Hogwild as that many real cores would run it. Returns the model and the last epoch's loss."""
    model, settings = Model(task.layout), task.settings
    model.randomize(settings.seed)
    schedule = workers if isinstance(workers, Schedule) else Schedule.of(task, workers, 1, copy_all)
    rates = [rate_at(settings.alpha, done) for done in np.linspace(0, 1, settings.iter + 1)]
    with closing(LockStep(task, model, schedule, copy_all)) as team:
        for epoch in range(settings.iter):
            loss = team.train(schedule.epoch([epoch], rates[epoch : epoch + 2], 0), 0, team.length)
    return model, loss.mean
