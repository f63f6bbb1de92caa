import os
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
from support import (
    DEMO,
    MODES,
    WORD2VEC,
    flags,
    needs_plain_build,
    refusal,
    run,
    saved,
    topic_text,
    train,
    wait_for,
)

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


def stop(process, number):
    process.send_signal(number)
    assert process.wait(timeout=20) == (-number if number == signal.SIGKILL else 128 + number)
    assert b"Traceback" not in process.stderr.read()


@pytest.fixture
def old_output(monkeypatch):
    """After the test, the old output must be whole, and nothing else left behind."""
    for folder in ("out", "tmp"):
        os.mkdir(folder)
    monkeypatch.setenv("TMPDIR", os.path.abspath("tmp"))
    yield saved("out/v", b"old")
    assert (os.listdir("out"), os.listdir("tmp")) == (["v"], [])
    assert Path("out/v").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("-hs 0 -negative 0", "nothing to train"),
        ("-size 0", "-size must be from 1"),
        ("-size 10001", "-size must be from 1 to 10,000"),
        ("-window 1001", "-window must be"),
        ("-threads 1025", "-threads must be"),
        ("-alpha nan", "-alpha must be"),
        ("-sample nan", "-sample must be"),
        ("-iter -1", "-iter must be"),
        ("-sise 100", "did you mean -size?"),
        ("-epochs 3", "did you mean -iter?"),
        ("-ouput x", "did you mean -output?"),
        ("-size big", "not a valid integer"),
        ("-cbow yes", "not 0 or 1"),
        ("-log " + "x" * 256, "name too long"),
        ("-size", "needs a value"),
        ("-log -size 3", "needs a value"),
        ("-softmax 1 -hs 1", "takes the place"),
        ("-vectors sum -hs 1 -negative 0", "needs -negative"),
        ("-freeze 1", "needs -init"),
        ("-save-vocab no/folder/x", "folder does not exist"),
        ("-save-vocab .", "not a folder"),
        ("-save-vocab v", "another output"),
        ("-save-vocab - -log -", "claimed twice"),
        ("-read-vocab -", "claimed twice"),
        ("-read-vocab=", "name is empty"),
        ("-train missing.txt", "no such file"),
    ],
)
def test_bad_flags_are_refused_before_the_corpus_is_read(given, expected):
    reader, writer = os.pipe()  # never closed, so reading it would hang
    result = subprocess.run(
        [WORD2VEC, "-train", "-", "-output", "v", *given.split()],
        stdin=reader,
        capture_output=True,
        timeout=60,
    )
    os.close(reader), os.close(writer)
    assert result.returncode == 2 and result.stderr.count(b"\n") == 1
    assert expected in result.stderr.decode() and not os.listdir()


def test_flags_take_one_dash_or_two_and_the_first_wins():
    result = run("train", "--train", DEMO, "--output=-", "--size", 3, "-size", 4, "-debug", 0)
    assert result.stdout.split(b"\n")[0].endswith(b" 3")
    assert (
        result.errors
        == "word2vec: warning: -size is given twice; the first wins, and 4 is ignored\n"
    )


def test_an_unknown_instruction_set_is_refused():
    assert "base" in refusal("--version", env={"WORD2VEC_ISA": "mmx"})
    assert b"(base kernels)" in run("--version", env={"WORD2VEC_ISA": "base"}).stdout


def test_the_output_may_not_be_the_input():
    corpus = saved("c.txt", DEMO.read_bytes())
    os.link(corpus, "twin")
    for output in (corpus, "twin"):
        assert "also an input" in refusal("-train", corpus, "-output", output)


@pytest.mark.parametrize("mode", [*MODES.values(), {"softmax": 1}], ids=str)
@pytest.mark.parametrize("alpha", [50, 3])
def test_divergence_stops_early_and_writes_nothing(old_output, mode, alpha):
    message = refusal("-train", DEMO, *flags(output=old_output, alpha=alpha, iter=100_000, **mode))
    assert "lower -alpha" in message


@needs_plain_build
def test_a_model_that_would_not_fit_is_refused_with_its_size():
    corpus = saved("c.txt", b" ".join(b"w%d" % i for i in range(50_000)))
    command = "-train", corpus, *flags(output="v", min_count=1, size=10_000)
    message = refusal(*command, **limited(resource.RLIMIT_AS, 2 << 30))
    assert "need 3,814 MB" in message and "-max-vocab" in message


@needs_plain_build
@pytest.mark.parametrize(
    ("source", "expected"), [("yes | tr -d '\\n'", "without a space"), ("seq 1000000000", "memory")]
)
def test_endless_words_are_refused_within_a_memory_limit(source, expected):
    script = f"{source} | (ulimit -v 1000000; {WORD2VEC} -train - -output v -threads 2)"
    assert expected in refusal("-c", script, program="bash")


def test_outputs_that_are_not_plain_files_are_written_through():
    expected = train()
    assert train(output="/dev/stdout") == expected
    train(output="/dev/null")
    assert stat.S_ISCHR(os.stat("/dev/null").st_mode)
    os.symlink(saved("real", b"old"), "link")
    os.chmod("real", 0o600)
    train(output="link")
    assert os.path.islink("link") and Path("real").read_bytes() == expected
    assert stat.S_IMODE(os.stat("real").st_mode) == 0o600
    os.mkfifo("fifo")
    with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
        train(output="fifo")
        assert reader.stdout.read() == expected and Path("fifo").is_fifo()


@pytest.mark.parametrize(("most", "named"), [(1000, "TMPDIR"), (1 << 20, "cannot write out/v")])
def test_running_out_of_room_leaves_the_old_file(old_output, most, named):
    command = "-train", DEMO, *flags(output=old_output, size=2000, iter=1)
    assert named in refusal(*command, **limited(resource.RLIMIT_FSIZE, most))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("flag", ["-output", "-save-vocab"])
def test_a_full_disk_is_named(flag, tmp_path):
    assert "No space left" in refusal(
        "-train", DEMO, flag, "/dev/full", env={"TMPDIR": str(tmp_path)}
    )


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_counting(old_output, number):
    command = [WORD2VEC, "-train", "-", "-output", old_output]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(DEMO.read_bytes() * 10)
        stop(process, number)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_training(old_output, number):
    heavy = flags(output=old_output, size=3000, negative=500, cbow=0, iter=1000, log="log")
    with subprocess.Popen([WORD2VEC, "-train", DEMO, *heavy], stderr=subprocess.PIPE) as process:
        wait_for(lambda: os.path.exists("log"))
        time.sleep(0.1)
        stop(process, number)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_while_writing(old_output, number):
    def is_writing(pid):
        try:
            files = [
                each for each in Path(f"/proc/{pid}/fd").iterdir() if "/out/" in os.readlink(each)
            ]
            return any(each.stat().st_size for each in files)
        except OSError:
            return False

    corpus = saved("c.txt", b" ".join(b"w%d" % i for i in range(20_000)))
    command = [
        WORD2VEC,
        "-train",
        corpus,
        *flags(output=old_output, min_count=1, size=2000, iter=1),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        wait_for(lambda: is_writing(process.pid))
        stop(process, number)


@pytest.mark.parametrize(
    "command",
    ["-train {} -output - -debug 0", "tokenize {}", "phrase -train {} -output - -debug 0"],
)
def test_a_closed_pipe_ends_quietly(command):
    result = run("-c", f"{WORD2VEC} {command.format(DEMO)} | head -c 1", program="bash")
    assert len(result.stdout) == 1 and not result.errors


def test_changing_the_corpus_during_training_has_no_effect():
    corpus = saved("c.txt", topic_text(500, 5, 100_000))
    expected = train(corpus, iter=30)
    given = flags(output="-", binary=1, threads=1, size=16, iter=30)
    with subprocess.Popen(
        [WORD2VEC, "-train", corpus, *given], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stderr.readline().startswith(b"Vocabulary")
        saved(corpus, b"")
        assert process.communicate()[0] == expected


@pytest.mark.parametrize("cbow", [0, 1])
def test_negatives_that_nearly_all_equal_their_target(cbow):
    corpus = saved("c.txt", b"a " * 50_000 + b"b c d " * 5)
    assert train(corpus, sample=0, negative=100, cbow=cbow).startswith(b"5 16\n")


def test_standard_output_may_not_be_an_input():
    os.mkdir("books")
    saved("books/a.txt", b"Some text\n")
    script = f"{WORD2VEC} tokenize books > books/z.txt"
    assert "also an input" in refusal("-c", script, program="bash")


def test_closed_standard_streams_do_no_harm():
    run("-c", f"{WORD2VEC} -train {DEMO} -output v -size 3 <&- >&- 2>&-", program="bash")
    assert Path("v").read_bytes().startswith(b"211 3\n")


@needs_plain_build
def test_the_copies_of_deterministic_workers_count_as_memory():
    corpus = saved("c.txt", topic_text(3000, 1, 400_000))
    given = flags(output="v", size=2000, iter=1000, min_count=1, deterministic=1, threads=100)
    assert "fewer -threads" in refusal(
        "-train", corpus, *given, **limited(resource.RLIMIT_AS, 2 << 30)
    )
