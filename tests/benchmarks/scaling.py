"""Threads, lock-step workers and MPI ranks."""

import re
from functools import partial

from benchmarks.harness import OURS, alternate, heading, mean_quality, quality_heading, ratio, row
from benchmarks.training import MODES, scored, train

MPIEXEC = OURS.with_name("mpiexec")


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
    for mode, rounds in (("CBOW", 3), ("Skip-gram", 1)):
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


def workers(inputs):
    cases = {"one thread": ([OURS], "-threads 1")}
    for count in (16, 64):
        cases[f"{count} lock-step workers"] = ([OURS], f"-deterministic 1 -threads {count}")
    for count in (4, 8) if MPIEXEC.exists() else ():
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
