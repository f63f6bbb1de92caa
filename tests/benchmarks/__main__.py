import argparse
import tempfile
from pathlib import Path

from benchmarks import jobs, quality, queries, scaling, subwords, text, training
from benchmarks.harness import Inputs

SUITES = {
    suite.__name__: suite
    for suite in (
        *(
            quality.quality,
            training.modes,
            training.long_rows,
            training.presets,
            training.demo,
            training.sweep,
        ),
        *(training.peak, queries.queries, text.text, text.shapes, text.large),
        *(subwords.subwords, subwords.inflected, subwords.models, jobs.jobs, jobs.records),
        *(scaling.threads, scaling.apart, scaling.workers, scaling.crowds, scaling.serial),
    )
}

parser = argparse.ArgumentParser(prog="make bench")
parser.add_argument("suites", nargs="*", help=f"all, or any of: {' '.join(SUITES)}")
for name in ("--corpus", "--questions", "--raw", "--data", "--out"):
    parser.add_argument(name, type=Path)
parser.add_argument("--pairs", type=Path, action="append", default=[])
options = vars(parser.parse_args())
chosen = options.pop("suites") or ["modes", "queries", "text"]
if unknown := set(chosen) - {"all", *SUITES}:
    parser.error(f"no suite {unknown.pop()}; there are: all {' '.join(SUITES)}")

with tempfile.TemporaryDirectory() as scratch:
    for name in SUITES if "all" in chosen else chosen:
        SUITES[name](Inputs(**options, scratch=Path(scratch)))
        if training.POINTS:
            options["out"].mkdir(exist_ok=True)
            training.draw(options["out"] / "accuracy-time.png")
