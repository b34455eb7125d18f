"""Read a pipe to its end, while minding silences and signals."""

from __future__ import annotations

import os
import select
import time

from sift_cli.core.source import BLOCK
from sift_cli.process.output import PROMPT_BYTES, VIEW_QUIET, Output
from sift_cli.process.signals import Signals

PROMPT_QUIET = 2.0
BURST_QUIET = 1.0
_BURST_BYTES = 64 << 20
# Once a command has exited, its helpers' output is awaited until a silence, or until the pauses add up.
_LATE_QUIET = 1.0
_LATE_PAUSES = 8.0
_SHORTEST_PAUSE = 0.05
_LATE_LIMIT = 60.0


class Reader:
    """Moves a descriptor's bytes to an Output. With `live`, silences print what has come so far."""

    def __init__(self, descriptor: int, output: Output, signals: Signals, live: bool = True) -> None:
        self.descriptor = descriptor
        self.output = output
        self.ended = False
        self._signals = signals
        self._live = live
        self._first_unprinted = self._last_read = 0.0
        _widen(descriptor)

    def step(self, timeout: float | None = None) -> int | None:
        """Wait for one event. Returns the signal, if the event was one that stops sift."""
        due = self._due()
        waits = [wait for wait in (timeout, due and max(0, due - time.monotonic())) if wait is not None]
        watched = [self._signals.descriptor] if self.ended else [self._signals.descriptor, self.descriptor]
        ready = select.select(watched, [], [], min(waits, default=None))[0]
        if self.descriptor in ready:
            self._read()
        due = self._due()
        if due and not self.ended and time.monotonic() >= due:
            self._print_so_far()
        return self._signals.take() if self._signals.descriptor in ready else None

    def drain(self, patience: float) -> None:
        """Read what is still on its way, for at most `patience` seconds."""
        deadline = time.monotonic() + patience
        while (
            not self.ended
            and select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))[0]
        ):
            self._read()
            if time.monotonic() > deadline:
                break

    def read_late_output(self) -> None:
        """Read what a helper such as `tee` still has to write, but don't wait for a daemon to end."""
        started = heard = time.monotonic()
        paused = 0.0
        while not self.ended and paused < _LATE_PAUSES and heard - started < _LATE_LIMIT:
            left = heard + _LATE_QUIET - time.monotonic()
            ready = select.select([self.descriptor, self._signals.descriptor], [], [], max(0, left))[0]
            if not ready or (self._signals.descriptor in ready and self._signals.take()):
                return self.drain(0)
            if self.descriptor in ready:
                pause = time.monotonic() - heard
                paused += pause if pause > _SHORTEST_PAUSE else 0
                self._read()
                heard = time.monotonic()
        return None

    def show_so_far(self) -> None:
        if self._live:
            self.output.flush()

    def _read(self) -> None:
        chunk = os.read(self.descriptor, BLOCK)
        self._last_read = time.monotonic()
        if not self.output.pending:
            self._first_unprinted = self._last_read
        if not self.output.intake.size and b"\0" in chunk[:64]:
            self._live = False  # UTF-16 or binary can't be cut at any byte
        self.ended = not chunk
        self.output.add(chunk)

    def _due(self) -> float | None:
        output = self.output
        if not (self._live and output.pending):
            return None
        # A stream that never pauses must still show its start, or under --follow each part.
        overdue = self._first_unprinted + VIEW_QUIET
        if output.bursts:
            return (
                self._last_read
                if output.pending > _BURST_BYTES
                else min(self._last_read + BURST_QUIET, overdue)
            )
        if output.intake.size < PROMPT_BYTES:
            return min(self._last_read + PROMPT_QUIET, overdue)
        return output.view_due(self._first_unprinted, self._last_read)

    def _print_so_far(self) -> None:
        if self.output.intake.size < PROMPT_BYTES and not self.output.bursts:
            self.output.print_as_is()
        else:
            self.output.flush()


def _widen(descriptor: int) -> None:
    """A larger pipe means fewer reads. Only Linux has this."""
    import fcntl

    try:
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, BLOCK)
    except (OSError, AttributeError):
        pass


def read_to_end(descriptor: int, output: Output, live: bool = True) -> int | None:
    """Read until the end, the size limit or a signal, which is returned."""
    if os.name != "posix":  # `select` takes only sockets there
        while not output.overflow and (chunk := os.read(descriptor, BLOCK)):
            output.add(chunk)
        return None
    with Signals() as signals:
        reader = Reader(descriptor, output, signals, live)
        while not reader.ended and not output.overflow:
            if number := reader.step():
                reader.drain(0.1)
                return number
    return None
