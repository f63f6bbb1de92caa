"""Fails when accuracy on real text drops: real_text.py WIKI100 EVALUATION_FOLDER"""

import json
import sys
import tempfile
from pathlib import Path

from support import MODES, flags, run

# Analogy accuracy and WordSim-353, about four standard deviations below a single run's mean.
FLOORS = {
    "cbow": (0.352, 0.60),
    "skip-gram": (0.377, 0.61),
    "cbow-hs": (0.267, 0.60),
    "skip-gram-hs": (0.358, 0.63),
}

corpus, evaluation = sys.argv[1], Path(sys.argv[2])
sets = "--questions", evaluation / "questions-words.txt", "--pairs", evaluation / "wordsim353.tsv"
dropped = []
with tempfile.TemporaryDirectory() as folder:
    for mode, (least_accuracy, least_correlation) in FLOORS.items():
        run("-train", corpus, *flags(output=f"{folder}/v", binary=1, threads=2, **MODES[mode]))
        report = json.loads(run("accuracy", f"{folder}/v", 30000, *sets, "--format", "json").stdout)
        accuracy, correlation = report["accuracy"], report["pairs"][0]["spearman"]
        print(f"{mode}: analogies {accuracy:.1%}, WordSim-353 {correlation:.3f}")
        if accuracy < least_accuracy or correlation < least_correlation:
            dropped.append(mode)
sys.exit(f"accuracy dropped: {', '.join(dropped)}" if dropped else 0)
