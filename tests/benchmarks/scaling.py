"""Threads, lock-step workers and MPI ranks."""

import re
import sys
import time
from contextlib import closing
from functools import partial
from statistics import median

import many_cores
from in_process import make_data
from many_cores import SCHEDULES
from support import MODES as OBJECTIVES

from benchmarks.harness import (
    OURS,
    THREADS,
    alternate,
    core_distance_ns,
    heading,
    mean_quality,
    quality_heading,
    ratio,
    row,
)
from benchmarks.training import MODES, scored, train
from word2vec_cli.core.cluster import Cluster
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.run import trainer_for

MPIEXEC = OURS.with_name("mpiexec")
FAR_NS = 130  # a cache line takes longer than this between cores that share no cache


def _ranks(count):
    return [MPIEXEC, "-n", count, OURS]


def threads(inputs):
    cases = {
        "`-threads 1`": ([OURS], "-threads 1"),
        "`-threads 2`": ([OURS], "-threads 2"),
        "`-threads 20`": ([OURS], "-threads 20"),
        "`-deterministic 1 -threads 2`": ([OURS], "-deterministic 1"),
    }
    if MPIEXEC.exists():
        cases["one one-thread rank"] = (_ranks(1), "-mpi 1 -threads 1")
        cases["two one-thread ranks"] = (_ranks(2), "-mpi 1 -threads 1")
    heading(
        "Threads and ranks",
        "Mode",
        "Run",
        "Seconds",
        "Cores apart, ns",
        "Speed-up on one thread",
        "Time against two",
        "Outside the epochs",
    )
    for mode, rounds in (("CBOW", 7), ("Skip-gram", 5)):
        jobs = [
            partial(train, inputs, program, f"{flags} {MODES[mode]}")
            for program, flags in cases.values()
        ]
        runs = alternate(jobs, rounds)
        for name, run in zip(cases, runs, strict=True):
            ratios = ratio(runs[0], run), ratio(run, runs[1])
            row(mode, name, run.seconds, run.core_ns, *ratios, f"{_serial_seconds(run):.2f} s")


def _serial_seconds(run):
    def number(text):
        return int(text.replace(",", ""))

    words = number(re.search(r"corpus: (\S+) words", run.stderr)[1])
    speeds = map(number, re.findall(r"(\S+) words/s", run.stderr))
    return run.seconds - sum(words / speed for speed in speeds)


def apart(inputs, seconds=25):
    """The cores move too often for a whole run to be of one kind, so this times short stretches,
    and keeps those before and after which the cores were alike."""
    heading("Cores near and far: seconds for all epochs (stretches)", "Mode", "Near", "Far")
    text = inputs.corpus.read_bytes()
    for mode, objective in OBJECTIVES.items():
        data, _ = make_data(text, fixed_point=True, min_count=5, threads=THREADS, **objective)
        model, schedule, times = Model(data.layout), Schedule.of(data, THREADS), ([], [])
        model.randomize(1, data.start_length)
        deadline, rates = time.monotonic() + seconds, (data.settings.alpha / 2,) * 2
        with closing(trainer_for(data, model, schedule, Cluster())) as trainer:
            while time.monotonic() < deadline:
                epoch = schedule.epoch([time.monotonic_ns()], rates, False)
                was_far, started = core_distance_ns(20_000) > FAR_NS, time.perf_counter()
                trainer.train(epoch, 0, min(2 * trainer.round_length, trainer.length))
                taken = (time.perf_counter() - started) * max(
                    trainer.length / (2 * trainer.round_length), 1
                )
                if was_far == (core_distance_ns(20_000) > FAR_NS):
                    times[was_far].append(taken * data.settings.iter)
        row(mode, *(f"{median(each):.1f} ({len(each)})" if each else "" for each in times))


def workers(inputs):
    cases = {"one thread": ([OURS], "-threads 1")}
    for count in (2, 16, 64):
        cases[f"{count} lock-step workers"] = ([OURS], f"-deterministic 1 -threads {count}")
    for count in (2, 4, 8) if MPIEXEC.exists() else ():
        cases[f"{count} ranks"] = (_ranks(count), "-mpi 1 -threads 1")
    heading(
        "What many workers learn",
        "Mode",
        "Run",
        quality_heading(inputs),
        "Bytes a rank exchanges per word",
    )
    for mode in ("CBOW", "Skip-gram"):
        for name, (program, flags) in cases.items():
            run = scored(inputs, program, f"{flags} {MODES[mode]}")
            exchanged = re.findall(r"exchanged (\S+) bytes", run.stderr)
            row(mode, name, mean_quality([run.quality]), "".join(exchanged))


def crowds(inputs):
    """The default path as many real cores would run it."""
    cases = [(2, "random"), (16, "together"), *((128, name) for name in SCHEDULES), (256, "random")]
    modes = ("CBOW", "Skip-gram")
    heading(f"Hogwild on many cores: {quality_heading(inputs)}", "Workers", "Turns", *modes)
    for count, schedule in cases:
        program = [sys.executable, many_cores.__file__, schedule]
        runs = [scored(inputs, program, f"-threads {count} {MODES[mode]}") for mode in modes]
        row(count, schedule, *(mean_quality([run.quality]) for run in runs))


def serial(inputs):
    """With two workers, all that the main thread does is work that no other core could share."""
    corpus, text = inputs.scratch / "large.txt", inputs.prefix(100).read_bytes()
    with corpus.open("wb") as file:  # each copy has words of its own
        file.writelines(
            text.replace(b"e", b"%d" % n).replace(b"a", bytes([65 + n])) for n in range(10)
        )
    run = train(inputs, [OURS], "-min-count 2", corpus=corpus)
    heading(
        "The serial share of a default run", "Text", "CPU seconds", "On the main thread", "Share"
    )
    name = run.stderr.partition(";")[0].removeprefix("Vocabulary: ")
    row(name, run.cpu_seconds, run.main_seconds, f"{run.main_seconds / run.cpu_seconds:.2%}")
