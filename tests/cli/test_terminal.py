import os
import pty
import select
import subprocess
import termios
import time
from contextlib import contextmanager
from ctypes.util import find_library

import pytest
from support import DEMO, SANITIZED, WORD2VEC, flags, saved


class Screen:
    def __init__(self, terminal, process):
        self.terminal, self.process, self.unread = terminal, process, b""

    def type(self, keys):
        os.write(self.terminal, keys)

    def until(self, expected):
        while expected not in self.unread:
            assert select.select([self.terminal], [], [], 60)[0], self.unread
            self.unread += os.read(self.terminal, 4096)
        shown, _, self.unread = self.unread.partition(expected)
        return shown


@contextmanager
def on_a_terminal(*arguments, env=()):
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 100))
    process = subprocess.Popen(
        [WORD2VEC, *arguments],
        preexec_fn=lambda: os.login_tty(device),
        close_fds=False,
        env=os.environ | {"TERM": "xterm"} | dict(env),
    )
    try:
        yield Screen(terminal, process)
    finally:
        process.kill()
        process.wait()
        os.close(terminal), os.close(device)


def test_the_prompt_completes_remembers_and_exits(demo_vectors):
    with on_a_terminal("analogy", demo_vectors, "--top", "1") as screen:
        screen.until(b"analogy> ")
        for keys in (b"man king wom\t\n", b"\x1b[A\n"):
            screen.type(keys)
            assert b"nearest to man king woman" in screen.until(b"  queen")
            screen.until(b"analogy> ")
        screen.type(b"man kign woman\n")
        screen.until(b"did you mean 'king'")
        screen.until(b"analogy> ")
        screen.type(b"EXIT\n")
        assert screen.process.wait(60) == 0


def test_ctrl_d_ends_the_prompt(demo_vectors):
    with on_a_terminal("distance", demo_vectors) as screen:
        screen.until(b"distance> ")
        screen.type(b"\x04")
        assert screen.process.wait(60) == 0


def test_training_shows_a_bar_and_hears_ctrl_c():
    with on_a_terminal("-train", DEMO, *flags(output="v", iter=100_000, size=500)) as screen:
        while b"words/s, loss " not in (shown := screen.until(b" left")):
            pass
        assert b"%|" in shown
        screen.type(b"\x03")
        while screen.process.poll() is None:
            if select.select([screen.terminal], [], [], 0.05)[0]:
                os.read(screen.terminal, 4096)
        assert screen.process.returncode == 130 and not os.listdir()


@pytest.mark.parametrize("editor", ["readline", "libedit", "none"])
def test_ctrl_c_drops_a_half_typed_line(demo_vectors, editor):
    env = {}
    if editor == "none":
        saved("readline.py", b"raise ImportError")
        env = {"PYTHONPATH": f"{os.getcwd()}:{os.environ.get('PYTHONPATH', '')}"}
    elif editor == "libedit":
        if SANITIZED or not (library := find_library("edit")):
            pytest.skip("needs libedit")
        env = {"LD_PRELOAD": library}
    elif pytest.importorskip("readline").backend != "readline":
        pytest.skip("this Python was built on libedit")
    with on_a_terminal("distance", demo_vectors, "--top", "1", env=env) as screen:
        screen.until(b"distance> ")
        screen.type(b"rubbish")
        screen.until(b"rubbish")
        time.sleep(0.1)  # Python hears a signal only once it is waiting again
        screen.type(b"\x03")
        screen.until(b"distance> ")
        screen.type(b"king\n")
        assert b"rubbish" not in screen.until(b"nearest to king")
        screen.until(b"distance> ")
        for _ in range(1 if editor == "readline" else 2):  # the others cannot see an empty line
            time.sleep(0.2)
            screen.type(b"\x03")
        assert screen.process.wait(60) == 130
