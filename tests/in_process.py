"""Training without the command line, for tests that look inside."""

from contextlib import closing

from word2vec_cli.corpus.encode import Encoder
from word2vec_cli.corpus.vocabulary import Selection
from word2vec_cli.training.corpus import Corpus, measure_lines
from word2vec_cli.training.schedule import Schedule
from word2vec_cli.training.settings import Settings
from word2vec_cli.training.task import Task
from word2vec_cli.training.teams import Hogwild


def make_task(text, **flags):
    """Returns the task and the words."""
    settings = Settings.from_flags({"min_count": 1, "threads": 1, "iter": 5} | flags)
    with Encoder(1) as encoder:
        vocabulary = Selection(settings.min_count).choose(encoder.count([(0, text)]))
        ids = encoder.ids(vocabulary.words)
    lines = measure_lines(Corpus(vocabulary, ids), settings.cbow)
    return Task.build(settings, vocabulary.counts, ids, len(ids), lines), list(vocabulary.words)


def recorded_epoch(task, model, frozen=0, rate=0.05):
    """Trains an epoch on one worker. Returns its loss, and each plan's (rate, batches)."""
    task.is_old[:frozen] = True
    plans, schedule = [], Schedule.of(task, 1)
    with closing(Hogwild(task, model, schedule)) as team:
        team.workers[0].observer = lambda *plan: plans.append(plan)
        loss = team.train(schedule.epoch([1], (rate, rate / 2), frozen > 0), 0, team.length)
    return loss, plans
