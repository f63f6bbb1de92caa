"""Runs whole processes, one at a time, and prints Markdown tables."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
OURS = Path(sys.executable).parent / "word2vec"
PEERS = ROOT / ".peers/bin"
GENSIM = [PEERS / "python", Path(__file__).with_name("gensim_peer.py")]
SCRIPT = [PEERS / "python", Path(__file__).with_name("jobs_peer.py")]
THREADS = 2
# Settings that would hold a peer's BLAS to older kernels.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}


@cache
def probe():
    """probe.pyx, compiled for this very CPU."""
    folder = ROOT / "build/probe"
    folder.mkdir(parents=True, exist_ok=True)
    source = shutil.copy2(Path(__file__).with_name("probe.pyx"), folder)
    subprocess.run(
        [OURS.with_name("cythonize"), "-i", source], cwd=folder, check=True, capture_output=True
    )
    sys.path.append(str(folder))
    return import_module("probe")


@dataclass
class Inputs:
    corpus: Path
    questions: Path
    pairs: list
    raw: Path | None
    data: Path  # the quality suite's corpora/ and eval/
    out: Path  # pictures and the peers' figures stay here
    scratch: Path

    def prefix(self, megabytes):
        path = self.scratch / f"prefix-{megabytes}.txt"
        if not path.exists():
            with self.corpus.open("rb") as file:
                path.write_bytes(file.read(megabytes * 10**6).rpartition(b" ")[0] + b"\n")
        return path


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    private_mb: float  # not backed by a file
    core_ns: float
    main_seconds: float  # of CPU, on the first thread
    stderr: str


def on_two_cpus(work):
    """Returns the seconds that work(0) and work(1) take side by side."""
    cpus = sorted(os.sched_getaffinity(0))

    def pinned(side):
        os.sched_setaffinity(0, [cpus[side]])
        work(side)

    threads = [threading.Thread(target=pinned, args=[side]) for side in (0, 1)]
    started = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return time.perf_counter() - started


def core_distance_ns(rounds=100_000):
    play = probe().play
    return on_two_cpus(lambda side: play(side, rounds)) / (2 * rounds) * 1e9


def peak_gflops(rounds=200_000_000):
    operations = probe().operations
    seconds = min(on_two_cpus(lambda _: operations(rounds)) for _ in range(3))
    return 2 * rounds * operations(1) / seconds / 1e9


def measure(command, stdin=os.devnull, stdout=os.devnull, env=None):
    peaks, done, distance = (
        {"VmHWM": 0, "RssAnon": 0, "main": 0},
        threading.Event(),
        core_distance_ns(),
    )

    def watch():
        while not done.wait(0.02):
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                for name, kilobytes in re.findall(r"(VmHWM|RssAnon):\s*(\d+)", status):
                    peaks[name] = max(peaks[name], int(kilobytes) * 1024 / 1e6)
                peaks["main"] = (
                    int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
                )

    with open(stdin, "rb") as source, open(stdout, "wb") as sink:
        before, started = os.times(), time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=sink,
            stderr=subprocess.PIPE,
            env=ENVIRONMENT | (env or {}),
        )
        threading.Thread(target=watch).start()
        stderr = process.communicate()[1].decode(errors="replace")
        seconds, after = time.perf_counter() - started, os.times()
        done.set()
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{stderr}")
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Run(seconds, cpu, peaks["VmHWM"], peaks["RssAnon"], distance, peaks["main"], stderr)


def median(runs):
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def alternate(jobs, rounds):
    """Runs the jobs in turn, `rounds` times over, and gives each one's median run."""
    return [
        median(runs) for runs in zip(*([job() for job in jobs] for _ in range(rounds)), strict=True)
    ]


def around(ours, peer, repeats=3):
    """For a peer too slow to repeat: ours(1), the peer, ours(2), ... Gives (our runs, its run)."""
    runs, theirs = [ours(1)], peer()
    return runs + [ours(seed) for seed in range(2, repeats + 1)], theirs


def quality(inputs, vectors):
    """Analogy accuracy in percent on the top 30,000 words, then each pair set's correlation."""
    pairs = [part for path in inputs.pairs for part in ("--pairs", path)]
    command = [OURS, "accuracy", vectors, "30000", "--questions", inputs.questions]
    report = json.loads(subprocess.check_output([*command, *pairs, "--format", "json"]))
    return [100 * (report["accuracy"] or 0), *(each["spearman"] or 0 for each in report["pairs"])]


def mean_quality(qualities):
    analogy, *correlations = map(statistics.mean, zip(*qualities, strict=True))
    return " / ".join([f"{analogy:.1f}", *(f"{each:.3f}" for each in correlations)])


def quality_heading(inputs):
    return " / ".join(["Analogy %", *(path.stem for path in inputs.pairs)])


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    def text(cell):
        return (
            f"{cell:.{0 if cell >= 100 else 3}{'f' if cell >= 100 else 'g'}}"
            if isinstance(cell, float)
            else str(cell)
        )

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def ratio(slow, fast):
    return f"{slow.seconds / fast.seconds:.{1 if slow.seconds > 3 * fast.seconds else 2}f}x"
