"""Subwords against fastText, at its settings. Its runs are long, so their figures are kept."""

import json
import shutil
import subprocess
from functools import partial

import numpy as np

from benchmarks.harness import OURS, THREADS, heading, measure, ratio, row
from benchmarks.quality import Judge, read_corpus
from benchmarks.training import POINTS, Point, train
from word2vec_cli.vectors.formats import fasttext

SETTINGS = "-maxn 6 -sample 1e-4 -ns-exponent 0.5 -alpha 0.05 -iter 5"


def _report(*arguments):
    command = [OURS, "accuracy", *arguments, "--format", "json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def english_scores(inputs, model):
    """Pairs are scored on the whole vocabulary, and last the rare ones with composed words too."""
    sets = inputs.data / "eval"
    names = "rare-words.tsv", "men.tsv", "wordsim353.tsv"
    pairs = [part for name in names for part in ("--pairs", sets / name)]
    asked = _report(model, "30000", "--known-only", "--questions", sets / "questions-words.txt")
    rated = _report(model, "--known-only", *pairs)["pairs"] + _report(model, *pairs[:2])["pairs"]
    return [100 * asked["accuracy"], 100 * asked["semantic"], *(each["spearman"] for each in rated)]


def _german_scores(inputs, model):
    questions = inputs.data / "eval/de-syntactic.txt"
    return [100 * _report(model, "30000", "--known-only", "--questions", questions)["accuracy"]]


def _against_fasttext(inputs, judge, name, mode, size):
    model = inputs.scratch / "model.bin"

    def theirs():
        given = f"{mode} -dim {size} -thread {THREADS} -verbose 0".split()
        run = measure(
            ["fasttext", *given, "-input", judge.corpus, "-output", model.with_suffix("")]
        )
        return [*judge.score(model), run.peak_mb, run.seconds]

    flags = f"{SETTINGS} -cbow {int(mode == 'cbow')} -size {size} -binary 0 -save-model {model}"
    run = train(inputs, [OURS], flags, corpus=judge.corpus)
    ours = [*judge.score(model), run.peak_mb, run.seconds]
    peer = judge.cached(f"fasttext {mode} {size}", theirs)
    for program, (*scores, megabytes, seconds) in (("word2vec-cli", ours), ("fastText", peer)):
        figures = judge.form.format(*scores)
        row(name, program, seconds, f"{peer[-1] / seconds:.0f}x", megabytes, figures)
        if name == "Wiki 100 MB":
            POINTS[f"{program} subwords"] = Point(seconds, scores)


def _published_shape(path, words=2_000_000, size=300):
    chance = np.random.default_rng(1)
    letters = chance.integers(97, 123, (words, 8), np.uint8).view("S8").ravel().tolist()
    header = fasttext.Header(size, 5, 5, 5, 10, 1, 2, 1, words, 5, 5, 100, 1e-4, words, words, 0, 1)
    block = chance.standard_normal((10_007, size), np.float32)
    with path.open("wb") as file:
        file.write(fasttext.before_inputs(header, ((word, 1) for word in letters)))
        file.writelines(block[: 2 * words - at].tobytes() for at in range(0, 2 * words, len(block)))
        file.write(fasttext.before_matrix(words, size))
        file.truncate(file.tell() + 4 * words * size)
    return path


def subwords(inputs):
    if not (shutil.which("fasttext") and (inputs.data / "corpora").is_dir()):
        raise SystemExit("this suite needs fasttext, and DATA=FOLDER; see docs/benchmarks.md")
    scores = "Analogies / semantic / rare words / MEN / WordSim / all rare words"
    heading("Skip-gram with subwords", "Text", "Program", "Seconds", "Speed", "Peak MB", scores)
    wiki, form = read_corpus(inputs, "wiki100.txt"), "{:.1f} / {:.1f}" + " / {:.3f}" * 4
    english = partial(Judge, inputs, score=partial(english_scores, inputs), form=form)
    _against_fasttext(inputs, english(wiki), "Wiki 100 MB", "skipgram", 100)
    _against_fasttext(inputs, english(wiki[:25_000_000]), "Wiki 25 MB, size 300", "skipgram", 300)


def inflected(inputs):
    heading("The same on German", "Text", "Program", "Seconds", "Speed", "Peak MB", "Analogies")
    german = Judge(
        inputs, read_corpus(inputs, "de-novels.txt"), partial(_german_scores, inputs), "{:.1f}"
    )
    _against_fasttext(inputs, german, "German novels", "skipgram", 100)


def models(inputs):
    heading(
        "A model of the published shape",
        "Command",
        "Seconds",
        "MB not file-backed",
        "Against `fasttext nn`",
    )
    model, word = _published_shape(inputs.scratch / "published.bin"), inputs.scratch / "word"
    word.write_text("unknown\n")
    peer = measure(["fasttext", "nn", model], word)
    for command in ("vector", "distance"):
        run = measure([OURS, command, model], word)
        row(f"`{command}`", run.seconds, run.private_mb, ratio(peer, run))
    model.unlink()
