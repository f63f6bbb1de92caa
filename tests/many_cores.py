"""The real command, as a machine with many cores would run it: many_cores.py SCHEDULE FLAGS...

Every worker runs its own Hogwild loop on a thread, but only one runs at a time. It gives way just
before and after each merge, and a schedule says how long each turn takes on an imagined clock.
"""

import heapq
import random
import sys
from itertools import count
from threading import Lock

# A worker's number, the number of workers and its turns so far -> how long its next turn takes.
SCHEDULES = {
    "together": lambda worker, workers, turns: 1,
    "staggered": lambda worker, workers, turns: 1 if turns else (worker + 1) / workers,
    "random": lambda worker, workers, turns: random.expovariate(1),
    "stalled": lambda worker, workers, turns: 1 if worker else 100,
}
MERGE_TIME = 1e-9


class Clock:
    """Lets the worker with the earliest time run. The last one to arrive starts them off."""

    def __init__(self, workers):
        self.workers, self._arrivals, self._guard, self._waiting = workers, count(1), Lock(), []

    def arrive(self, worker):
        self.wait_until(0, worker, wake=lambda: next(self._arrivals) % self.workers == 0)

    def wait_until(self, time, worker, wake=lambda: True):
        gate = Lock()
        gate.acquire()
        with self._guard:
            heapq.heappush(self._waiting, (time, worker, gate))
            if wake():
                self.wake_next()
        gate.acquire()

    def wake_next(self):
        if self._waiting:
            heapq.heappop(self._waiting)[2].release()


class Scripted:
    """Stands for a worker in its trainer."""

    def __init__(self, worker, number, clock, schedule):
        self._worker, self._number, self._clock, self._schedule = worker, number, clock, schedule

    def __getattr__(self, name):
        return getattr(self._worker, name)

    def _pauses(self):
        time = 0
        for turns in count():
            time += self._schedule(self._number, self._clock.workers, turns)
            yield self._clock.wait_until(time, self._number)
            yield self._clock.wait_until(time + MERGE_TIME, self._number)

    def run_hogwild(self, *arguments):
        self._worker.pause = self._pauses().__next__
        self._clock.arrive(self._number)
        try:
            self._worker.run_hogwild(*arguments)
        finally:
            self._clock.wake_next()


def script(trainer, schedule):
    clock = Clock(len(trainer.workers))
    trainer.workers = [
        Scripted(worker, number, clock, SCHEDULES[schedule])
        for number, worker in enumerate(trainer.workers)
    ]


def main():
    from word2vec_cli.core import machine

    machine.usable_cpus = lambda wanted=1024: wanted or 1024
    from word2vec_cli.cli.main import word2vec
    from word2vec_cli.training.trainers.threads import Hogwild

    schedule, set_up = sys.argv.pop(1), Hogwild.__init__

    def set_up_scripted(trainer, *arguments, **options):
        set_up(trainer, *arguments, **options)
        script(trainer, schedule)
        print(f"{len(trainer.workers)} workers", file=sys.stderr, flush=True)

    random.seed(1)
    Hogwild.__init__ = set_up_scripted
    word2vec()


if __name__ == "__main__":
    main()
