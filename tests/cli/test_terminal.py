import os
import pty
import select
import subprocess
import termios
from contextlib import contextmanager

from support import DEMO, WORD2VEC, flags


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
def on_a_terminal(*arguments):
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 100))
    process = subprocess.Popen(
        [WORD2VEC, *arguments],
        preexec_fn=lambda: os.login_tty(device),
        close_fds=False,
        env=os.environ | {"TERM": "xterm"},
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
