"""How good the vectors are away from one large corpus, beside the peers and plain counting.

Peers are slow, so their figures are kept in the output folder, by program, flags and corpus.
"""

import hashlib
import json
import lzma
import subprocess
from functools import partial
from itertools import pairwise

import numpy as np
from planted import baskets, group_score
from support import binary_file, parse_binary, unit

from benchmarks import retail
from benchmarks.counting import ppmi_svd
from benchmarks.harness import GENSIM, OURS, PEERS, heading, row
from benchmarks.training import train

ORIGINAL = [PEERS / "word2vec"]
SEEDS = (1, 2, 3)
LARGE_BYTES = 30e6  # one seed is enough above this
MEGABYTES = (0.2, 1, 5, 20, 100)
SKIP_GRAM, TREE = "-cbow 0", "-hs 1 -negative 0"
TUNED_GENSIM = "-cbow 0 -size 50 -window 3 -iter 140 -ns-exponent 1 -sample 1e-4 -min-count 1"
PLANTED = [
    ({"lines": 20_000}, ("-size 8", "-size 16", "-size 32 -min-count 1", "-size 300")),
    ({"lines": 20_000}, (f"-size 8 {SKIP_GRAM}", f"-size 8 {TREE}", f"{SKIP_GRAM} -min-count 1")),
    ({"lines": 300, "groups": 5, "items": 20}, ("", SKIP_GRAM, TREE, f"{SKIP_GRAM} {TREE}")),
    ({"lines": 5000, "repeats": 20}, ("", f"{SKIP_GRAM} -alpha 0.1", f"{SKIP_GRAM} {TREE}")),
    ({"lines": 5000, "repeats": 20, "shuffles": 1}, ("", SKIP_GRAM, f"{SKIP_GRAM} -alpha 0.2")),
]


class Judge:
    """Trains on one corpus, and scores the vectors with `score`, which gives a list of figures."""

    def __init__(self, inputs, text, score, form):
        self.inputs, self.score, self.form = inputs, score, form
        self.digest = hashlib.sha256(text).hexdigest()[:16]
        self.corpus, self.vectors = inputs.scratch / self.digest, inputs.scratch / "trained"
        self.corpus.write_bytes(text)
        self.seeds = SEEDS if len(text) < LARGE_BYTES else SEEDS[:1]

    def _trained(self, program, flags, seed=None):
        run = train(self.inputs, program, flags, seed, corpus=self.corpus)
        return [*self.score(self.vectors), run.seconds]

    def cached(self, name, compute):
        path, key = self.inputs.out / "peers.json", f"{self.digest} {name}"
        known = json.loads(path.read_text()) if path.exists() else {}
        if key not in known:
            known[key] = compute()
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(known, indent=0))
        return known[key]

    def _cell(self, figures, timed=False):
        return self.form.format(*figures) + f" ({figures[-1]:.1f} s)" * timed

    def once(self, flags):
        return self._cell(self._trained([OURS], flags))

    def ours(self, flags, timed=False):
        runs = [self._trained([OURS], flags, seed) for seed in self.seeds]
        return self._cell(np.mean(runs, axis=0), timed)

    def peer(self, program, flags, timed=False):
        name = f"{program[-1].name} {flags}"
        return self._cell(self.cached(name, partial(self._trained, program, flags)), timed)

    def at_the_same_flags(self, flags):
        return self.ours(f"{flags} -iter 5"), self.peer(ORIGINAL, flags), self.peer(GENSIM, flags)

    def counting(self, size=100):
        def compute():
            self.vectors.write_bytes(binary_file(*ppmi_svd(self.corpus.read_bytes(), size)))
            return self.score(self.vectors)

        return self._cell(self.cached(f"PPMI {size}", compute))


def read_corpus(inputs, name):
    return lzma.decompress((inputs.data / "corpora" / f"{name}.xz").read_bytes())


def _loaded(path):
    return parse_binary(path.read_bytes())


def _word_scores(questions, pairs, top, vectors):
    command = [OURS, "accuracy", vectors, str(top), "--questions", questions, "--format", "json"]
    command += [part for path in pairs for part in ("--pairs", path)]
    report = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return [*(each["spearman"] or 0 for each in report["pairs"]), 100 * (report["accuracy"] or 0)]


def _english(inputs, text, top=30_000):
    sets = inputs.data / "eval"
    pairs = [sets / "men.tsv", sets / "wordsim353.tsv"]
    score = partial(_word_scores, sets / "questions-words.txt", pairs, top)
    return Judge(inputs, text, score, "{:.2f} / {:.2f} / {:.1f}")


def _prose(inputs):
    wiki = read_corpus(inputs, "wiki100.txt")
    judges = {f"Wiki {size} MB": _english(inputs, wiki[: int(size * 1e6)]) for size in MEGABYTES}
    score = partial(_word_scores, inputs.data / "eval/de-syntactic.txt", [], 30_000)
    return judges | {
        "German novels": Judge(inputs, read_corpus(inputs, "de-novels.txt"), score, "{:.1f}")
    }


def same_flags(inputs):
    title = "At the same flags: MEN / WordSim / analogy %, or the share of right neighbours"
    heading(title, "Text", "Flags, with `-iter 5`", "Ours", "The original", "gensim")
    cases = {"Wiki 1 MB": ["-min-count 1", SKIP_GRAM], "Wiki 20 MB": [SKIP_GRAM]}
    cases["Wiki 5 MB"] = ["-size 8", "-size 32", "-size 300", SKIP_GRAM, f"{SKIP_GRAM} -size 8"]
    cases["Wiki 5 MB"] += [TREE, f"{SKIP_GRAM} {TREE}"]
    for name, judge in _prose(inputs).items():
        for flags in ["", *cases.get(name, ())]:
            row(name, flags and f"`{flags}`", *judge.at_the_same_flags(flags))
    for shape, all_flags in PLANTED:
        judge = Judge(inputs, baskets(**shape), lambda v: [group_score(_loaded(v))], "{:.2f}")
        name = "Baskets: " + ", ".join(f"{count:,} {what}" for what, count in shape.items())
        for flags in all_flags:
            row(name, flags and f"`{flags}`", *judge.at_the_same_flags(flags))


def chosen_settings(inputs):
    choices = ("", SKIP_GRAM, "-preset fast", "-preset best")
    title = "Settings chosen from the corpus: MEN / WordSim / analogy %"
    heading(title, "Text", "No flags", *(f"`{flags}`" for flags in choices[1:]), "PPMI with SVD")
    for name, judge in _prose(inputs).items():
        row(name, *(judge.ours(flags, timed=True) for flags in choices), judge.counting())


def _sales(inputs):
    (inputs.scratch / "retail.csv").write_bytes(read_corpus(inputs, "retail.csv"))
    return retail.sales(inputs.scratch / "retail.csv")


def _shop(inputs, text, questions):
    return Judge(inputs, text, lambda v: [retail.hit_rate(_loaded(v), questions)], "{:.1f}")


def items(inputs):
    columns = "No flags", "`-preset items`", "The original", "gensim", "Tuned gensim", "Counting"
    heading("The next item among the ten nearest, %", "Customers", *columns)
    lines = retail.by_customer(_sales(inputs))
    for name, chosen in (("All", lines), ("One fifth", lines[::5]), ("Another", lines[1::5])):
        log = retail.hold_out(chosen)
        judge = _shop(inputs, log.text, log.questions)
        ours = judge.ours(""), judge.ours("-preset items", timed=True)
        peers = judge.peer(ORIGINAL, ""), judge.peer(GENSIM, "")
        tuned = judge.peer(GENSIM, TUNED_GENSIM, timed=True)
        row(name, *ours, *peers, tuned, f"{retail.counting_hit_rate(log):.1f}")


def whole_lines(inputs):
    heading("`-window 0`: the share of right neighbours", "Items on a line", "CBOW", "Skip-gram")
    for lines, lengths in ((20_000, (4, 11)), (1500, (50, 300)), (30, (100_000, 100_000))):
        text = baskets(lines, 10, 100, lengths=lengths)
        judge = Judge(inputs, text, lambda v: [group_score(_loaded(v))], "{:.2f}")
        cells = [judge.ours(f"-window 0 {mode}", timed=True) for mode in ("", SKIP_GRAM)]
        row("{:,} to {:,}".format(*lengths), *cells)


def _saved_start(judge, flags):
    """Trains once. Returns the figures, and the three ways to go on from there."""
    folder = judge.inputs.scratch
    (folder / "state").unlink(missing_ok=True)
    before = judge.once(f"{flags} -checkpoint {folder / 'state'}")
    old = _loaded(judge.vectors.rename(folder / "old"))
    (folder / "unit").write_bytes(binary_file(list(old), unit(list(old.values()))))
    return before, [folder / name for name in ("state", "old", "unit")]


def _day_by_day(judges, flags, start):
    for day, judge in enumerate(judges):
        folder = judge.inputs.scratch
        figures = judge.once(f"{flags} -init {start} -checkpoint {folder / f'state{day}'}")
        is_checkpoint = start.name.startswith("state")
        start = folder / f"state{day}" if is_checkpoint else judge.vectors.rename(folder / "last")
    return figures


def continuing(inputs):
    starts = "From the checkpoint", "From the vectors", "From them at unit length"
    heading("Continuing with `-init`", "Old text, then new", "Flags", "Before", *starts)
    wiki = read_corpus(inputs, "wiki100.txt")
    old, new = (_english(inputs, text, 10_000) for text in (wiki[:20_000_000], wiki[-2_000_000:]))
    for flags in ("", "-preset best"):
        before, paths = _saved_start(old, flags)
        after = [new.once(f"{flags} -init {path}") for path in paths]
        row("Wiki 20 MB, then 2 MB", flags and f"`{flags}`", before, *after)

    def text_of(some_days):
        return retail.Log(retail.by_customer(s for s in sales if s[0] in some_days), []).text

    sales = _sales(inputs)
    days = sorted({sale[0] for sale in sales})
    future = [line.split() for line in text_of(set(days[-12:])).splitlines()]
    questions = [(a, b) for line in future for a, b in pairwise(line) if a != b]
    old = _shop(inputs, text_of(set(days[:-24])), questions)
    daily = [_shop(inputs, text_of({day}), questions) for day in days[-24:-12]]
    for flags in ("", "-preset items"):
        before, paths = _saved_start(old, flags)
        after = [_day_by_day(daily, flags, path) for path in paths]
        row("Retail, then each of 12 days", flags and f"`{flags}`", before, *after)


def quality(inputs):
    if not (inputs.data / "corpora").is_dir():
        raise SystemExit("the quality suite needs DATA=FOLDER; see docs/benchmarks.md")
    for table in (same_flags, chosen_settings, items, whole_lines, continuing):
        table(inputs)
