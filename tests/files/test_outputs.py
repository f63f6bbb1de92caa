"""No run is lost to its outputs, and no output destroys another file."""

import gzip
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import DEMO, WORD2VEC, flags, refusal, run, saved, train, wait_for

from word2vec_cli.core.errors import UserError
from word2vec_cli.files.output import Log
from word2vec_cli.files.preflight import check_outputs, check_room

TRAIN = f"{WORD2VEC} -train {DEMO} -size 8 -threads 1"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to act as two users")
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@needs_full_device
@pytest.mark.parametrize(
    "rest", ["-log /dev/full", "2>/dev/full", "2>&1 | head -1", "-log - | head -1"]
)
def test_messages_that_cannot_be_written_never_cost_the_run(rest):
    run("-o", "pipefail", "-c", f"{TRAIN} -iter 60 -output v {rest}", program="bash")
    assert Path("v").read_bytes().startswith(b"211 8\n")


def test_a_log_is_compressed_if_its_name_says_so():
    train(log="log.gz", iter=3)
    assert gzip.decompress(Path("log.gz").read_bytes()).count(b'"epoch"') == 3


@needs_full_device
def test_vectors_that_cannot_be_written_are_kept_privately(tmp_path):
    given = flags(output="/dev/full", threads=1, size=16, iter=2)
    message = refusal("-train", DEMO, *given, env={"TMPDIR": str(tmp_path)})
    kept = Path(re.search("kept in (.*)", message)[1])
    assert kept.read_bytes() == train() and stat.S_IMODE(kept.stat().st_mode) == 0o600


def test_a_checkpoint_that_cannot_be_saved_does_not_cost_the_vectors():
    os.mkdir("folder")
    command = f"{TRAIN} -iter 200 -output v -checkpoint folder/state".split()
    with subprocess.Popen(command, stderr=subprocess.PIPE) as job:
        wait_for(lambda: os.path.exists("folder/state"))
        os.rename("folder", "moved")
        said = job.communicate()[1]
    assert job.returncode == 2 and b"v was written" in said and said.count(b"warning") == 1
    assert Path("v").read_bytes().startswith(b"211 8\n")


def test_room_is_added_up_for_a_disk():
    most = shutil.disk_usage(".").total
    check_room([("a", 1), ("/dev/null", 2 * most)])
    with pytest.raises(UserError, match="no room"):
        check_room([("a", most // 100)] * 101)


def test_no_command_replaces_an_unfinished_run():
    with subprocess.Popen(f"{TRAIN} -iter 1000000 -checkpoint u -debug 0".split()) as job:
        wait_for(lambda: os.path.exists("u"))
        job.send_signal(signal.SIGUSR1)
    assert job.returncode == 128 + signal.SIGUSR1
    state, vectors = Path("u").read_bytes(), saved("v", b"a 1 2\nb 2 1\n")
    for command in (
        *(f"{TRAIN} {flag} u" for flag in ("-output", "-save-vocab", "-output o -log")),
        f"{TRAIN} -init u -checkpoint u",
        f"{WORD2VEC} convert {vectors} u --to text",
        f"{WORD2VEC} phrase -train {DEMO} -output u",
        f"{WORD2VEC} plot {vectors} a --output u",
        f"{WORD2VEC} distance {vectors} a >> u",
    ):
        assert "unfinished run" in refusal("-c", command, program="bash")
    assert Path("u").read_bytes() == state


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (f"{TRAIN} -size 2 -init v.npy -output v.npy.words", "an input"),
        (f"{WORD2VEC} plot v.npy a --output link", "an input"),
        (f"{WORD2VEC} vector v.npy a >> v.npy.words", "an input"),
        (f"{TRAIN} -output - -checkpoint k > k", "another output"),
        (f"{TRAIN} -output /dev/fd/3 -save-vocab k 3> k", "another output"),
    ],
)
def test_an_output_is_never_another_of_the_commands_files(command, named):
    np.save("v.npy", np.eye(2))
    os.symlink(saved("v.npy.words", b"a\nb\n"), "link")
    assert named in refusal("-c", command, program="bash")
    assert Path("link").read_bytes() == b"a\nb\n"


@needs_root
def test_a_replaced_file_keeps_its_owner():
    os.chown(saved("v", b"old"), 1234, 4321)
    train(output="v")
    assert (os.stat("v").st_uid, os.stat("v").st_gid) == (1234, 4321)


@needs_root
def test_anothers_file_in_a_sticky_folder_is_refused_at_once(monkeypatch):
    os.chmod(".", 0o1777)
    os.chmod(saved("v", b"old"), 0o666)
    monkeypatch.setattr(os, "geteuid", lambda: 1234)
    with pytest.raises(UserError, match="only its owner"):
        check_outputs(["v"])


def test_a_new_file_is_synced_whole_before_it_gets_its_name():
    code = "import os; os.fsync = lambda file: print(os.fstat(file).st_size, os.listdir()); "
    code += "import word2vec_cli.__main__"
    said = run("-c", code, "-train", DEMO, *flags(output="v", iter=1), program=sys.executable)
    assert said.stdout == b"%d []\n" % os.path.getsize("v")


def test_the_log_can_be_followed_while_it_grows():
    log = Log("log", append=False)
    log.write(b"first\n")
    assert Path("log").read_bytes() == b"first\n"
    log.close()
