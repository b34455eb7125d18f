"""Helpers for testing on a real pseudo-terminal, and with programs that a machine may lack."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import termios
import time

import pytest

PATIENCE = 60


def needs(*programs):
    """Skip without these programs, except in CI, which installs them."""
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")


class Terminal:
    """A program on its own terminal. `stdin`, `stdout` and `stderr` may lead elsewhere."""

    def __init__(self, *argv, columns=100, env=None, **streams):
        self.text = ""
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "LESS")}
        self.process = subprocess.Popen(
            list(map(str, argv)),
            env=inherited | {"TERM": "xterm", "PAGER": "", "COLUMNS": str(columns)} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0),
            **{"stdin": slave, "stdout": slave, "stderr": slave} | streams,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        os.close(self._master)
        self.process.wait()

    def type(self, keys):
        os.write(self._master, keys.encode())

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE
        while text not in self.text:
            assert self._read(deadline), f"{text!r} never came in {self.text!r}"

    def finish(self, status=0):
        """All that the terminal got."""
        deadline = time.monotonic() + PATIENCE
        while self._read(deadline):
            pass
        assert self.process.wait(PATIENCE) == status, self.text
        return self.text.replace("\r\n", "\n")

    def _read(self, deadline):
        left = deadline - time.monotonic()
        assert left > 0 and select.select([self._master], [], [], left)[0], self.text
        try:
            data = os.read(self._master, 1 << 16)
        except OSError:  # how Linux says that the program has gone
            data = b""
        self.text += data.decode(errors="replace")
        return bool(data)


def on_terminal(*args, status=0, **options):
    with Terminal("sift", *args, **options) as terminal:
        return terminal.finish(status)
