"""Training against the peers: the four modes, the presets, and settings nobody tuned to."""

import re
import shutil
import subprocess
from collections import namedtuple
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import (
    GENSIM,
    OURS,
    PEERS,
    THREADS,
    around,
    heading,
    mean_quality,
    measure,
    median,
    peak_gflops,
    quality,
    quality_heading,
    ratio,
    row,
)
from word2vec_cli.core._kernels import supported_isas

MODES = {
    "CBOW": "",
    "Skip-gram": "-cbow 0",
    "CBOW, hierarchical": "-hs 1 -negative 0",
    "Skip-gram, hierarchical": "-cbow 0 -hs 1 -negative 0",
}
DEMO_FLAGS = "-size 200 -window 8 -negative 25 -sample 1e-4 -iter 15"
SWEEP = [
    *(f"-size {size}" for size in (32, 50, 200, 512)),
    *(f"-negative {count}" for count in (2, 15)),
    "-window 2",
    "-window 15",
    "-sample 0",
]


def train(inputs, program, flags="", seed=None, corpus=None, env=None):
    """Returns the run. The vectors are left in the scratch folder, where `scored` finds them."""
    output = inputs.scratch / "trained"
    output.unlink(missing_ok=True)
    given = flags.split() + ([] if seed is None else ["-seed", seed])
    for flag, value in (("-binary", 1), ("-threads", THREADS)):
        given += [] if flag in given else [flag, value]
    return measure(
        [*program, "-train", corpus or inputs.corpus, "-output", output, *given], env=env
    )


def scored(inputs, program, flags="", seed=None, **options):
    run = train(inputs, program, flags, seed, **options)
    run.quality = quality(inputs, inputs.scratch / "trained")
    return run


def _compare(inputs, name, flags, repeats=3):
    flags += " -iter 5" * ("-iter" not in flags)  # the peers never choose more
    ours, gensim = around(
        partial(scored, inputs, [OURS], flags), partial(scored, inputs, GENSIM, flags), repeats
    )
    middle = median(ours)
    row(
        name,
        ", ".join(f"{run.seconds:.1f} ({run.core_ns:.0f} ns)" for run in ours),
        gensim.seconds,
        ratio(gensim, middle),
        f"{middle.private_mb:.0f} / {middle.peak_mb:.0f} / {gensim.peak_mb:.0f}",
        mean_quality([run.quality for run in ours]),
        mean_quality([gensim.quality]),
    )
    return middle, gensim


def _comparison_heading(inputs, title):
    memory = "MB: ours not file-backed / ours peak / gensim peak"
    columns = (
        "Ours, s (cores apart)",
        "gensim, s",
        "Ratio",
        memory,
        quality_heading(inputs),
        "gensim's",
    )
    heading(title, "Mode", *columns)


def _each_instruction_set(inputs, runs, flags):
    if others := supported_isas()[1:-1]:  # the first is timed already, and the last is the baseline
        heading("Other kernels, against gensim", "Kernels", *MODES)
    for isa in others:
        timed = partial(train, inputs, [OURS], env={"WORD2VEC_ISA": isa})
        row(isa, *(ratio(runs[name][1], timed(f"{MODES[name]} {flags} -iter 5")) for name in MODES))


def _four_modes(inputs, size, megabytes=None):
    text = f"the first {megabytes} MB" if megabytes else "the whole text"
    _comparison_heading(inputs, f"The four modes at size {size}, on {text}")
    inputs = replace(inputs, corpus=inputs.prefix(megabytes)) if megabytes else inputs
    runs = {name: _compare(inputs, name, f"{flags} -size {size}") for name, flags in MODES.items()}
    _each_instruction_set(inputs, runs, f"-size {size}")
    return runs


def modes(inputs):
    runs = _four_modes(inputs, 100)
    POINTS.update({f"gensim {name}": runs[name][1] for name in ("CBOW", "Skip-gram")})
    POINTS.update({f"word2vec-cli {name}": runs[name][0] for name in ("CBOW", "Skip-gram")})
    _four_modes(inputs, 100, megabytes=25)


def long_rows(inputs):
    _four_modes(inputs, 300)
    _four_modes(inputs, 300, megabytes=25)


def demo(inputs):
    _comparison_heading(inputs, "The original's demo settings")
    ours, gensim = _compare(inputs, f"`{DEMO_FLAGS}`", DEMO_FLAGS, repeats=2)
    POINTS.update({"word2vec-cli demo settings": ours, "gensim demo settings": gensim})


def presets(inputs):
    heading("Presets and the other peers", "Program", "Seconds", "Peak MB", quality_heading(inputs))

    def report(name, run):
        row(name, run.seconds, run.peak_mb, mean_quality([run.quality]))
        return run

    for name, program, flags in (
        ("word2vec-cli -preset fast", [OURS], "-preset fast"),
        ("original CBOW", [PEERS / "word2vec"], "-cbow 1"),
        ("word2vec-cli -preset best", [OURS], "-preset best"),
    ):
        POINTS[name] = report(name, scored(inputs, program, flags))


def _zipf_corpus(path, words, tokens):
    """Every word at least once, and the rest by Zipf's law."""
    chance = np.random.default_rng(1)
    weights = 1 / np.arange(1, words + 1)
    ids = np.concatenate(
        [np.arange(words), chance.choice(words, tokens - words, p=weights / weights.sum())]
    )
    np.savetxt(path, chance.permutation(ids).reshape(-1, 50), fmt="w%d")
    return path


def _sweep(inputs, title, cases):
    heading(title, "Case", "Ours, s", "gensim, s", "Ratio")
    for name, flags, corpus in cases:
        ours, gensim = around(
            partial(train, inputs, [OURS], f"{flags} -iter 5", corpus=corpus),
            partial(train, inputs, GENSIM, flags, corpus=corpus),
        )
        row(name, median(ours).seconds, gensim.seconds, ratio(gensim, median(ours)))


def sweep(inputs):
    few = _zipf_corpus(inputs.scratch / "few.txt", 1000, 4_000_000)
    many = _zipf_corpus(inputs.scratch / "many.txt", 3_000_000, 6_000_000)
    settings = [*SWEEP, "-binary 0", "-classes 500"]
    cases = [(f"`{flags}`", flags, inputs.prefix(25)) for flags in settings] + [
        ("1,000 words (synthetic)", "", few),
        ("3 million words (synthetic)", "-min-count 1", many),
        ("1 MB of text", "", inputs.prefix(1)),
    ]
    _sweep(inputs, "CBOW with other settings, on the first 25 MB", cases)
    cases = [(f"`{flags}`", f"-cbow 0 {flags}", inputs.prefix(10)) for flags in SWEEP]
    _sweep(inputs, "Skip-gram with other settings, on the first 10 MB", cases)


def _kernel_seconds(inputs, flags):
    """The time that a thread spends in the kernels, from a sample every millisecond."""
    samples = inputs.scratch / "samples"
    train(inputs, ["perf", "record", "-e", "cpu-clock", "-c", 10**6, "-o", samples, OURS], flags)
    report = subprocess.check_output(["perf", "report", "-i", samples, "-n", "--sort", "dso"])
    return int(re.search(rb"(\d+) +_kernels", report)[1]) / 1000 / THREADS


def peak(inputs):
    """A skip-gram pair is three multiply-adds for each number in a row."""
    heading("Skip-gram against the peak", "Timed", "Peak GFLOP/s", "Reached", "Share")
    vocabulary = subprocess.check_output(
        [OURS, "-train", inputs.corpus, "-save-vocab", "-", "-debug", "0"]
    )
    counts = np.array([int(line.split()[1]) for line in vocabulary.splitlines()])
    share = 1e-3 * counts.sum() / counts
    kept = (counts * np.minimum(np.sqrt(share) + share, 1))[1:].sum()
    # A window has 6 words on average. Each line end takes 14 from the windows around it.
    operations = (6 * kept - 14 * counts[0]) * 6 * 3 * 2 * 100 * 5
    limit = peak_gflops()
    timers = {"The whole process": lambda: train(inputs, [OURS], "-cbow 0").seconds}
    if shutil.which("perf"):
        timers["The kernel"] = partial(_kernel_seconds, inputs, "-cbow 0")
    for name, timer in timers.items():
        reached = operations / min(timer() for _ in range(3)) / 1e9
        row(name, limit, reached, f"{reached / limit:.0%}")


Point = namedtuple("Point", "seconds quality")
POINTS = {}  # name -> run, for the picture


def draw(path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.6), dpi=110, layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="seconds, whole process", ylabel="analogy accuracy, %"
    )
    programs = list(dict.fromkeys(sorted((name.split()[0] for name in POINTS), reverse=True)))
    for index, program in enumerate(programs):
        own = {name: run for name, run in POINTS.items() if name.split()[0] == program}
        places = [(run.seconds, run.quality[0]) for run in own.values()]
        axes.scatter(*zip(*places, strict=True), label=program, marker="osD^"[index], zorder=2)
        for name, place in zip(own, places, strict=True):
            offset = (0, -13 if program == "original" or "fast" in name.split() else 7)
            label = name.partition(" ")[2]
            axes.annotate(
                label,
                place,
                offset,
                textcoords="offset points",
                ha="center",
                size=8,
                color=f"C{index}",
            )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.1)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    figure.savefig(path)
