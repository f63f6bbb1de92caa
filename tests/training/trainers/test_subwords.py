import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

import many_cores
import numpy as np
import oracle
import pytest
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors
from in_process import make_data
from planted import inflected
from support import BIN, MODES, WORD2VEC, flags, parse_binary, refusal, run, saved, train, unit

from word2vec_cli.core._table import WordTable
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.model.checkpoint import load_checkpoint
from word2vec_cli.training.model.ngrams import Grouping, NgramState
from word2vec_cli.training.model.sweeper import PUSH, Sweeper
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.trainers.subwords import WithSubwords
from word2vec_cli.training.trainers.threads import Hogwild

TEXT, STEMS = inflected()
UNSEEN = [stem + "ovat" for stem in STEMS[0]]
SMALL = {"maxn": 5, "bucket": 50_000, "size": 20, "iter": 5, "sample": 0}


@pytest.fixture
def corpus():
    return saved("c.txt", TEXT)


def vectors_in(model, words):
    lines = run("vector", model, "--format", "json", *words).stdout.splitlines()
    return np.array([json.loads(line)["vector"] for line in lines], np.float32)


def unseen_forms_find_their_topic(model):
    rows = run("distance", model, "--top", 3, "--each", *UNSEEN).stdout.decode().splitlines()
    return np.mean([row.split("\t")[1][:6] in STEMS[0] for row in rows]) > 0.9


@pytest.mark.parametrize("mode", MODES)
def test_sweeps_end_near_where_updating_every_ngram_at_every_step_does(mode, isa):
    data, words = make_data(inflected(300)[0], **SMALL | MODES[mode] | {"iter": 1, "alpha": 0.02})
    model, schedule, plans = Model(data.layout), Schedule.of(data, 1), []
    model.randomize(1, 1)
    start, table, scheme = model.values.astype(float), WordTable(words), data.settings.ngrams
    state = NgramState.empty(Grouping.of(table, scheme, None), len(words), data.layout.stride)
    inner = Hogwild(data, model, schedule)
    inner.workers[0].observer = lambda *plan: plans.append(plan)
    with closing(WithSubwords(inner, data, model, Sweeper(table, scheme, state), 2)) as trainer:
        trainer.train(schedule.epoch([1], (0.02, 0.01), False), 0, trainer.length)
    replay = oracle.cbow if data.settings.cbow else oracle.skip_gram
    buckets = [np.array(oracle.ngram_buckets(word, *scheme), int) for word in words]
    exact, plain = (
        oracle.with_subwords(replay, start.copy(), plans, buckets, push)[1:] for push in (PUSH, 0)
    )
    error = np.linalg.norm(model.inputs[1:] - exact)
    assert error < 0.25 * np.linalg.norm(plain - exact)


@pytest.mark.parametrize(
    "settings",
    [
        *MODES.values(),
        {"softmax": 1, "iter": 2},
        {"deterministic": 1, "threads": 8},
        {"preset": "fast"},
        {"vectors": "output"},
        {"center": 0, "threads": 2},
    ],
    ids=str,
)
def test_a_saved_model_gives_gensim_our_vectors_and_places_unseen_forms(corpus, settings):
    written = parse_binary(train(corpus, **SMALL | settings, save_model="model"))
    theirs = load_facebook_vectors("model")
    known = [word.decode() for word in written][1:]  # gensim gives </s> n-grams
    assert np.allclose(theirs[known], list(written.values())[1:], atol=1e-4)
    assert np.allclose(theirs[known + UNSEEN], vectors_in("model", known + UNSEEN), atol=1e-4)
    assert unseen_forms_find_their_topic("model")


@pytest.mark.skipif(not shutil.which("fasttext"), reason="needs Debian's fasttext")
@pytest.mark.parametrize("maxn", [0, 4])
def test_fasttext_itself_reads_a_saved_model(maxn):
    text = TEXT + "größe 日本語 😀 aaaaaaaa\n".encode() * 9
    train(saved("c.txt", text), **SMALL | {"maxn": maxn, "minn": 1}, save_model="model")
    words = ["</s>", "größe", "日本語", "😀", "aaaaaaaa", *UNSEEN * bool(maxn)]
    asked = "\n".join(words).encode()
    lines = run("print-word-vectors", "model", program="fasttext", stdin=asked).stdout.splitlines()
    theirs = [list(map(float, line.split()[1:])) for line in lines]
    assert np.allclose(theirs, vectors_in("model", words), rtol=1e-3, atol=1e-5)


def test_a_model_alone_is_an_output_and_gensim_loads_all_of_it(corpus):
    run("-train", corpus, *flags(save_model="model", **SMALL))
    assert load_facebook_model("model").wv.get_vecattr("</s>", "count") == TEXT.count(b"\n")


def test_ngrams_that_no_word_has_add_nothing(corpus):
    train(corpus, **SMALL | {"bucket": 1_000_000}, save_model="model")
    word, longer = vectors_in("model", [UNSEEN[0] + "1", UNSEEN[0] + "123456"])
    assert np.allclose(unit(word), unit(longer), atol=1e-5)
    assert "unknown word" in run("vector", "model", "123456", status=1).errors


@pytest.mark.parametrize(
    "settings", [{}, {"deterministic": 1, "threads": 4, "decay": 0.2}], ids=str
)
def test_a_run_that_stops_between_sweeps_resumes_to_the_same_bytes(corpus, settings):
    whole = train(corpus, **SMALL | settings, save_model="whole")
    stopping = (
        "import signal; from word2vec_cli.cli import main, progress\n"
        "from word2vec_cli.training import epochs; epochs.STRETCH_SECONDS = 0\n"
        "stop = lambda _, done, loss: done > 1.4 and signal.raise_signal(15)\n"
        "progress.TrainingReport.trained = stop\n"
        "main.word2vec()"
    )
    given = flags(**{"threads": 1} | SMALL | settings, checkpoint="state")
    run("-c", stopping, "-train", corpus, *given, program=sys.executable, status=143)
    assert 1 < load_checkpoint("state").progress.epochs_done < 2
    resumed = run(
        "-train", corpus, *flags(resume="state", output="-", binary=1, save_model="again")
    )
    assert resumed.stdout == whole and Path("again").read_bytes() == Path("whole").read_bytes()


def test_many_workers(corpus):
    given = flags(**SMALL | {"iter": 60}, save_model="model", threads=32)
    result = run(many_cores.__file__, "together", "-train", corpus, *given, program=sys.executable)
    assert "32 workers" in result.errors and unseen_forms_find_their_topic("model")


@pytest.mark.skipif(not (BIN / "mpiexec").exists(), reason="pip install '.[mpi]' mpich")
def test_ranks(corpus):
    given = flags(train=corpus, mpi=1, save_model="model", **SMALL)
    run("-n", 2, WORD2VEC, *given, program=BIN / "mpiexec")
    assert unseen_forms_find_their_topic("model")


@pytest.mark.parametrize("start", ["model", "state", "plain"])
def test_init_keeps_old_words_and_places_new_ones(corpus, start):
    settings = SMALL | {"maxn": 0} if start == "plain" else SMALL
    old = parse_binary(train(corpus, **settings, save_model="model", checkpoint="state"))
    lines = [line for line in TEXT.splitlines(True) if line[:6].decode() in STEMS[1]]
    new = saved("new.txt", b"".join(lines).replace(b"ami", b"imi"))
    given = SMALL if start == "plain" else {"size": 20}
    path = "model" if start == "plain" else start
    after = parse_binary(train(new, **given, init=path, save_model="next"))
    absent = [word for word in old if word[:6].decode() in STEMS[2]]
    assert np.allclose([after[word] for word in absent], [old[word] for word in absent], atol=1e-5)
    stem = STEMS[1][0].encode()
    assert unit(after[stem + b"imi"]) @ unit(after[stem + b"ami"]) > 0.7
    assert unseen_forms_find_their_topic("next")


def test_freezing_keeps_unknown_words_as_they_were_too(corpus):
    train(corpus, **SMALL, save_model="model")
    train(
        saved("new.txt", TEXT.replace(b"ami", b"123")),
        size=20,
        init="model",
        freeze=1,
        save_model="next",
    )
    asked = [*UNSEEN, STEMS[3][0] + "ou"]
    assert np.allclose(vectors_in("model", asked), vectors_in("next", asked), atol=1e-5)
    assert "-maxn 4 conflicts" in refusal(
        "-train", corpus, *flags(init="model", maxn=4, output="v")
    )
    assert b" 20\n" in train(corpus, size=20, init="model", maxn=0)[:10]


@pytest.mark.parametrize("settings", [{"bucket": 3, "minn": 1}, {"minn": 40, "maxn": 40}], ids=str)
def test_odd_ngrams_do_not_diverge(settings):
    corpus = saved("c.txt", TEXT.replace(b"ech", b"a" * 30))
    vectors = parse_binary(train(corpus, **SMALL | settings, cbow=0, save_model="model"))
    assert 0 < np.abs(list(vectors.values())).max() < 30


def test_bad_flags_and_words_are_refused_before_training(corpus):
    assert "-minn" in refusal("-train", corpus, *flags(output="v", maxn=3, minn=4))
    assert "-bucket" in refusal("-train", corpus, *flags(output="v", maxn=3, bucket=0))
    with_nul = saved("nul.txt", TEXT + b"a\0b a\0b\n" * 3)
    assert "NUL" in refusal("-train", with_nul, "-save-model", "m")
