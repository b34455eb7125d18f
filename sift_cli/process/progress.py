"""A status on stderr during long work, when that is a terminal.

The terminal is shared with the command, whose prompt may be on the same line. So the status stands to
the right of the cursor, which never moves, and nothing to its left is erased.
"""

from __future__ import annotations

import _thread  # built in, while `threading` takes as long to import as a short run
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_DELAY = 1.0
_INTERVAL = 0.2
_ERASE = "\x1b[K"
# Save the cursor, write without wrapping, and go back.
_FRAME = "\x1b7\x1b[?7l\x1b[K{}\x1b[?7h\x1b8"


class Progress:
    """Shows what `describe` says, if anything, from a second after sift last printed anything."""

    _active: Progress | None = None

    def __init__(self, describe: Callable[[], str], wanted: bool = True) -> None:
        self._wanted = wanted
        self._describe = describe
        self._lock = _thread.allocate_lock()
        self._started = self._last_print = time.monotonic()
        self._visible = False

    def __enter__(self) -> Progress:
        if self._wanted and os.name == "posix" and os.isatty(2) and os.environ.get("TERM") != "dumb":
            Progress._active = self
            _thread.start_new_thread(self._animate, ())
        return self

    def __exit__(self, *_: object) -> None:
        self.erase(for_good=True)

    @classmethod
    def erase(cls, for_good: bool = False) -> None:
        """Make way for other text."""
        if active := cls._active:
            with active._lock:
                if active._visible:
                    _write(_ERASE)
                active._visible, active._last_print = False, time.monotonic()
                cls._active = None if for_good else active

    def _animate(self) -> None:
        while Progress._active is self:
            time.sleep(_INTERVAL)
            with self._lock:
                now = time.monotonic()
                if Progress._active is not self or now - self._last_print < _DELAY:
                    continue
                status = self._describe()
                self._visible = bool(status) and _terminal_is_free()
                if self._visible:
                    _write(_FRAME.format(f"sift: {status} ({now - self._started:.0f} s)"))


def _terminal_is_free() -> bool:
    """A pager, an editor or a password prompt changes these modes, and a background job has no say."""
    import termios

    try:
        modes = termios.tcgetattr(2)[3]
        return bool(modes & termios.ECHO and modes & termios.ICANON) and not _in_background()
    except termios.error:
        return False


def _in_background() -> bool:
    try:
        return os.tcgetpgrp(2) != os.getpgrp()
    except OSError:
        return False  # not the controlling terminal, so it has no jobs of ours


def _write(text: str) -> None:
    try:
        os.write(2, text.encode())
    except OSError:
        pass  # the terminal has gone


def byte_size(count: float) -> str:
    for unit in ("B", "KB", "MB"):
        if count < 999.5:
            return f"{count:.{int(unit != 'B' and count < 9.95)}f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


def age(seconds: int) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
    return next((f"{seconds // length}{unit}" for unit, length in units if seconds >= length), "0s")
