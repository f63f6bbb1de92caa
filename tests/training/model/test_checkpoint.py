import json
import os
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from support import (
    DEMO,
    ROOT,
    WORD2VEC,
    flags,
    parse_binary,
    refusal,
    run,
    saved,
    topic_text,
    train,
    wait_for,
)

from word2vec_cli.training.model.checkpoint import load_checkpoint

VERSION_1 = ROOT / "tests/released/version1.checkpoint"
VERSION_1_TEXT = b"a b c a b\nc a b d\nd a c b\n" * 3


def start(command):
    return subprocess.Popen([WORD2VEC, *command], stderr=subprocess.PIPE)


def long_run(**more):
    corpus = saved("c.txt", topic_text(4000, 10, 200_000))
    settings = {"threads": 1, "iter": 12, "cbow": 0, "size": 64, "binary": 1, "output": "v"} | more
    return ["-train", corpus, *flags(**settings)]


@pytest.mark.parametrize(
    "more", [{"decay": 0.1}, {"deterministic": 1, "threads": 4, "hs": 1, "iter": 5}], ids=str
)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP])
def test_a_stopped_and_resumed_run_gives_the_bytes_of_an_unbroken_one(more, number):
    command = long_run(**more)
    run(*command)
    unbroken = Path("v").read_bytes()
    os.remove("v")
    for stop, resume in enumerate(([], ["-resume", "state"])):
        before = os.stat("state").st_ino if resume else None
        with start([*command, "-checkpoint", "state", *resume]) as process:
            wait_for(lambda old=before: os.path.exists("state") and os.stat("state").st_ino != old)
            time.sleep(0.007 * stop)
            process.send_signal(number)
            assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    state = load_checkpoint("state")
    assert not os.path.exists("v") and state.progress.epoch <= state.settings.iter
    run(
        "-train",
        "c.txt",
        "-resume",
        "state",
        "-output",
        "v",
        "-binary",
        1,
    )
    assert Path("v").read_bytes() == unbroken


def test_ctrl_c_saves_in_the_middle_of_an_epoch():
    command = long_run(iter=1, size=600, window=15, negative=25, log="log")
    with start([*command, "-checkpoint", "state"]) as process:
        wait_for(lambda: os.path.exists("log"))
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and b"-resume state" in process.stderr.read()
    progress = load_checkpoint("state").progress
    assert progress.epoch == 1 and 0 < progress.done < progress.length
    assert "unfinished run" in refusal(*command, "-checkpoint", "state")
    run(*command, "-resume", "state")
    resumed = Path("v").read_bytes(), json.loads(Path("log").read_text())["loss"]
    run(*command)
    assert resumed == (
        Path("v").read_bytes(),
        pytest.approx(json.loads(Path("log").read_text())["loss"]),
    )


def test_a_long_epoch_is_saved_along_the_way():
    code = "import word2vec_cli.training.epochs as e; e.CHECKPOINT_SECONDS = 0; "
    code += "import word2vec_cli.__main__"
    command = long_run(iter=1, size=1000, window=15, negative=100, checkpoint="state")
    with subprocess.Popen([sys.executable, "-c", code, *command]) as process:
        wait_for(lambda: os.path.exists("state"))
        process.kill()
    progress = load_checkpoint("state").progress
    assert progress.epoch == 1 and 0 < progress.done < progress.length


def test_a_changed_corpus_or_flag_is_refused_by_name():
    train(checkpoint="state")
    resume = "-resume", "state", "-output", "v"
    assert "-window 9 conflicts" in refusal("-train", DEMO, *resume, "-window", 9)
    assert "-cbow 0 conflicts" in refusal("-train", DEMO, *resume, "-cbow", 0)
    reordered = saved("c.txt", b"".join(reversed(DEMO.read_bytes().splitlines(keepends=True))))
    assert "corpus differs" in refusal("-train", reordered, *resume)


def test_damage_anywhere_is_detected():
    whole = VERSION_1.read_bytes()
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (22, 60, len(whole) - 9)
    ]
    for data in (*flipped, whole[:-1], whole[:25], whole + b"\n"):
        assert "damaged" in refusal("-train", DEMO, "-resume", saved("state", data), "-output", "v")
    assert "not a checkpoint" in refusal("-train", DEMO, "-resume", DEMO, "-output", "v")


def test_a_version_1_checkpoint_still_resumes():
    checkpoint = load_checkpoint(str(VERSION_1))
    assert list(checkpoint.words) == [b"</s>", b"a", b"b", b"c", b"d"]
    result = run(
        "-train", "-", "-resume", VERSION_1, "-output", "-", "-binary", 1, stdin=VERSION_1_TEXT
    )
    assert np.array_equal(list(parse_binary(result.stdout).values()), checkpoint.values[:5])


def test_a_resumed_run_writes_what_was_asked_for():
    classes = train(checkpoint="state", classes=3)
    assert run("-train", DEMO, "-resume", "state", "-output", "-").stdout == classes
    assert run("-train", DEMO, *flags(resume="state", output="-", classes=0)).stdout.startswith(
        b"211 16"
    )


def test_threads_are_stored_only_if_they_were_given():
    run("-train", DEMO, *flags(checkpoint="free", iter=1))
    train(checkpoint="given", threads=3)
    assert [load_checkpoint(name).settings.threads for name in ("free", "given")] == [None, 3]


def test_an_unfinished_version_1_run_goes_on_from_its_weights():
    path = VERSION_1.with_name("version1-unfinished.checkpoint")
    before = load_checkpoint(str(path))
    run("-train", "-", *flags(resume=path, checkpoint="next", log="log"), stdin=VERSION_1_TEXT)
    epochs = [json.loads(line)["epoch"] for line in Path("log").read_text().splitlines()]
    after = load_checkpoint("next")
    assert epochs == list(range(before.progress.epoch, 401))
    assert (
        np.array_equal(after.values[0], before.values[0]) and (after.values != before.values).any()
    )
    assert after.history.counts.tolist() == [9, 12, 12, 9, 6]


def test_a_version_2_checkpoint_gives_the_vectors_of_its_run():
    path = VERSION_1.with_name("version2.checkpoint")
    result = run("-train", "-", *flags(resume=path, output="-"), stdin=b"a b e a e b e\n")
    assert result.stdout == path.with_suffix(".vectors").read_bytes()


def test_a_run_that_the_old_tokenizer_read_says_why_it_cannot_resume():
    whole = VERSION_1.read_bytes()[:-4].replace(b'"tokenize": false', b'"tokenize": true ')
    path = saved("state", whole + zlib.crc32(whole).to_bytes(4, "little"))
    text = VERSION_1_TEXT + "İ\n".encode()
    assert "tokenizer" in refusal("-train", "-", *flags(resume=path, output="v"), stdin=text)
    assert run("-train", "-", *flags(init=path, output="-"), stdin=text).stdout.startswith(b"5 ")


def test_a_version_3_checkpoint_gives_the_vectors_and_the_model_of_its_run():
    path = VERSION_1.with_name("version3.checkpoint")
    given = flags(resume=path, output="v", save_model="model")
    run("-train", "-", *given, stdin=b"walk walks talk talks walk talk\n")
    for made, kind in (("v", ".vectors"), ("model", ".fasttext")):
        asked = ["walks", "talk", *["stalk"] * (made == "model")]
        ours, stored = (
            np.loadtxt(run("vector", each, *asked).stdout.splitlines(), usecols=(1, 2, 3))
            for each in (made, path.with_suffix(kind))
        )
        assert stored.all() and np.allclose(ours, stored, atol=1e-5)
