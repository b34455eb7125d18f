"""Output for people: a pager, colour, and text that can't drive the terminal."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
from contextlib import suppress

from sift_cli.core.intake import write_all
from sift_cli.core.patterns import ANSI
from sift_cli.process.output import emit
from sift_cli.process.progress import Progress

BOLD, DIM, GREEN, CYAN = "1", "2", "32", "36"

# Controls but tab and newline, marks that reorder text, and bytes that weren't UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without colour and cursor sequences, and with any other control spelled out."""
    return _UNSAFE.sub(_spelled, ANSI.sub("", text))


def _spelled(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]


class Screen:
    """Stdout, through `$PAGER` if it is a terminal. The pager starts at the first write."""

    def __init__(self, paged: bool = True) -> None:
        terminal = os.isatty(1) and os.environ.get("TERM") != "dumb"
        self._colour = terminal and not os.environ.get("NO_COLOR")
        self._wants_pager = terminal and paged
        self._pager: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        """Wait until the reader leaves the pager."""
        if self._pager and self._pager.stdin:
            self._pager.stdin.close()
            # Ctrl-C is the pager's own key, and leaving first would hand the shell a terminal in use.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._pager.wait()

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colour and text else text

    def write(self, text: str) -> None:
        if self._wants_pager:
            self._wants_pager = False
            self._pager = _start_pager()
        if self._pager and self._pager.stdin:
            Progress.erase(for_good=True)
            write_all(self._pager.stdin.fileno(), text.encode())
        else:
            emit(text.encode())


def _start_pager() -> subprocess.Popen[bytes] | None:
    # For less: keep the colours, and don't page what fits on one screen.
    environment = os.environ | {"LESS": os.environ.get("LESS", "-FX") + " -R"}
    with suppress(OSError, ValueError):
        if command := shlex.split(os.environ.get("PAGER", "less")):
            return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, env=environment)
    return None
