import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from in_process import make_data
from support import (
    BIN,
    DEMO,
    MODES,
    WORD2VEC,
    flags,
    parse_binary,
    refusal,
    run,
    saved,
    topic_score,
    topic_text,
    train,
    wait_for,
)

from word2vec_cli.core.cluster import Cluster
from word2vec_cli.training.data.schedule import Schedule
from word2vec_cli.training.model.checkpoint import load_checkpoint
from word2vec_cli.training.model.weights import Model
from word2vec_cli.training.trainers.ranks import Ranks

MPIEXEC = BIN / "mpiexec"
RECORDING_PID = ["sh", "-c", 'echo $$ > "pid$PMI_RANK"; exec "$@"', "-"]
needs_mpi = pytest.mark.skipif(not MPIEXEC.exists(), reason="pip install '.[mpi]' mpich")
OPEN_MPI = shutil.which("mpiexec.openmpi")
needs_open_mpi = pytest.mark.skipif(
    not (OPEN_MPI and MPIEXEC.exists()), reason="needs Debian's openmpi-bin"
)
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
ON_OPEN_MPI = AS_ROOT | {"MPI4PY_LIBMPI": "libmpi.so.40"}


def on_ranks(count, **settings):
    return ["-n", str(count), WORD2VEC, *flags(mpi=1, binary=1, size=16, **settings)]


@needs_mpi
@pytest.mark.parametrize(("mode", "ranks"), list(zip(MODES, (4, 3, 2, 2), strict=True)))
def test_ranks_agree_on_the_vocabulary_and_all_of_their_text_is_learned(mode, ranks):
    # Sorted, so that most topics are in one rank's part only.
    lines = sorted(topic_text(400, 20, 100_000).splitlines(keepends=True))
    corpus = saved("c.txt", b"".join(lines))
    result = run(
        *on_ranks(ranks, train=corpus, output="v", save_vocab="words", iter=5, **MODES[mode]),
        program=MPIEXEC,
    )
    assert Path("words").read_bytes() == run("-train", corpus, "-save-vocab", "-").stdout
    assert topic_score(parse_binary(Path("v").read_bytes())) > 0.97
    assert result.errors.count("Epoch 1/5") == 1


@needs_mpi
def test_ranks_that_get_no_text_do_no_harm():
    corpus = saved("c.txt", topic_text(20, 2, 5000))
    run(*on_ranks(3, train=corpus, output="v", sample=0), program=MPIEXEC)
    assert topic_score(parse_binary(Path("v").read_bytes())) == 1


@needs_mpi
def test_ranks_of_two_threads_keep_frozen_words_exactly_and_learn_new_ones():
    saved("old.bin", train(saved("old.txt", topic_text(200, 10, 100_000)), size=16))
    corpus = saved("c.txt", topic_text(400, 10, 300_000))
    command = on_ranks(2, train=corpus, output="v", init="old.bin", freeze=1, threads=2)
    run(*command, program=MPIEXEC)
    old, new = (parse_binary(Path(name).read_bytes()) for name in ("old.bin", "v"))
    assert all(np.array_equal(new[word], vector) for word, vector in old.items())
    assert len(new) == 401 and topic_score(new) > 0.97


@needs_mpi
def test_an_error_in_one_rank_ends_the_job():
    good, bad = (on_ranks(1, train=corpus, output="v") for corpus in (DEMO, "missing.txt"))
    result = subprocess.run([MPIEXEC, *good, ":", *bad], capture_output=True, timeout=60)
    assert result.returncode and b"cannot read missing.txt" in result.stderr


@needs_mpi
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_dead_rank_ends_the_job_and_resume_continues_it(number):
    corpus = saved("c.txt", topic_text(400, 20, 300_000))
    command = on_ranks(2, train=corpus, output="v", checkpoint="state", iter=30, cbow=0)
    with subprocess.Popen(
        [MPIEXEC, *command[:2], *RECORDING_PID, *command[2:]],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as job:
        wait_for(lambda: os.path.exists("state"))
        os.kill(int(Path("pid1").read_text()), number)
        said = job.communicate(timeout=60)[0]
        assert job.returncode and (b"TERMINATION" in said or b"-resume state" in said)
    assert not os.path.exists("v")
    assert "2 MPI ranks" in refusal("-train", corpus, "-resume", "state", "-output", "v")
    result = run(*command, "-resume", "state", program=MPIEXEC)
    assert "Epoch 1/" not in result.errors and "Epoch 30/30" in result.errors
    assert topic_score(parse_binary(Path("v").read_bytes())) == 1


@needs_mpi
def test_a_signal_while_a_failed_rank_ends_gives_no_traceback():
    good, bad = (on_ranks(1, train=corpus, output="v") for corpus in (DEMO, "missing.txt"))
    with subprocess.Popen(
        [MPIEXEC, *good, ":", *bad[:2], *RECORDING_PID, *bad[2:]], stderr=subprocess.PIPE
    ) as job:
        assert any(b"cannot read missing.txt" in line for line in job.stderr)
        time.sleep(0.05)
        with suppress(ProcessLookupError):  # on a slow machine, it may have ended already
            os.kill(int(Path("pid1").read_text()), signal.SIGINT)
        try:
            said = job.communicate(timeout=60)[1]
        finally:
            job.terminate()  # or a job that hangs would hang the tests
        assert job.returncode and b"Traceback" not in said


def test_without_the_extra_the_error_says_how_to_install_it():
    code = "import sys; sys.modules['mpi4py'] = None; import word2vec_cli.__main__"
    assert "pip install" in refusal("-c", code, "-train", DEMO, "-mpi", 1, program=sys.executable)


@needs_open_mpi
@pytest.mark.parametrize(("launcher", "env"), [(OPEN_MPI, AS_ROOT), (MPIEXEC, ON_OPEN_MPI)])
def test_another_mpis_launcher_is_refused(launcher, env):
    command = [
        launcher,
        *["--oversubscribe"] * (launcher == OPEN_MPI),
        *on_ranks(2, train=DEMO, output="v"),
    ]
    result = subprocess.run(command, capture_output=True, timeout=60, env=os.environ | env)
    assert result.returncode and b"another MPI's launcher" in result.stderr and not os.listdir()


@needs_open_mpi
@pytest.mark.parametrize(("launcher", "env"), [(MPIEXEC, {}), (OPEN_MPI, ON_OPEN_MPI)])
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM])
def test_a_signal_to_the_launcher_leaves_a_whole_checkpoint(launcher, env, number):
    ranks = on_ranks(2, train=DEMO, output="v", checkpoint="state", iter=100_000)
    command = [launcher, *["--oversubscribe"] * (launcher == OPEN_MPI), *ranks]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | env) as job:
        wait_for(lambda: os.path.exists("state"))
        job.send_signal(number)
        said = job.communicate(timeout=60)[1]
    assert load_checkpoint("state").progress.ranks == 2
    assert b"-resume state" in said or number == signal.SIGTERM


@needs_open_mpi
@pytest.mark.parametrize("threads", [{}, {"threads": 2}], ids=str)
def test_a_rank_that_open_mpi_bound_to_one_core_uses_them_all(threads):
    ranks = on_ranks(1, train=DEMO, output="v", log="log", iter=100_000, **threads)
    command = [OPEN_MPI, *ranks[:2], *RECORDING_PID, *ranks[2:]]
    with subprocess.Popen(command, env=os.environ | ON_OPEN_MPI, stderr=subprocess.DEVNULL) as job:
        try:
            wait_for(lambda: os.path.exists("log"))
            assert os.sched_getaffinity(int(Path("pid").read_text())) == os.sched_getaffinity(0)
        finally:
            job.terminate()


@needs_mpi
def test_what_every_rank_learned_last_is_written():
    # Each word occurs once, so its row is exchanged rarely, and only one rank has it.
    rare = b"".join(b"a%d b%d c%d\n" % (line, line, line) for line in range(30_000))
    corpus = saved("c.txt", topic_text(20, 2, 200_000) + rare)
    run(*on_ranks(2, train=corpus, output="v", min_count=1, iter=1), program=MPIEXEC)
    vectors = np.array(list(parse_binary(Path("v").read_bytes()).values()))
    assert (vectors.std(axis=1) > 1e-9).all()


def test_a_rank_counts_touches_only_since_each_exchange():
    class Alone(Cluster):
        def add_up(self, values):
            pass

    data, _ = make_data(topic_text(200, 10, 20_000), size=8)
    model, schedule = Model(data.layout), Schedule.of(data, 1)
    with closing(Ranks(data, model, schedule, Alone())) as ranks:
        ranks.train(schedule.epoch([1], (0.02, 0.02), False), 0, 3)
        assert model.touches.any()
        ranks.settle()
    assert not model.touches.any()
