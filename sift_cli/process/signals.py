"""Receive the signals that stop a run, and see to it that the command gets each of them once."""

from __future__ import annotations

import os
import select
import signal
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil

_SAME_SIGNAL = 0.05  # seconds


class Signals:
    """Turns signals into input for `select`, so that none interrupts a write."""

    def __init__(self) -> None:
        self.descriptor, self._write_end = os.pipe()
        self.stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        self._stopped = False

    def __enter__(self) -> Signals:
        os.set_blocking(self._write_end, False)
        signal.set_wakeup_fd(self._write_end, warn_on_full_buffer=False)
        # A signal that is ignored, as under nohup, stays ignored for sift and its child.
        heeded = [number for number in self.stopping if signal.getsignal(number) != signal.SIG_IGN]
        self._before = {
            number: signal.signal(number, lambda *_: None) for number in [*heeded, signal.SIGCHLD]
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            # Signals often come in pairs, and the second must not cost the last view.
            if not self._stopped or number == signal.SIGINT:
                signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(self.descriptor)
        os.close(self._write_end)

    def take(self) -> int | None:
        """The first stopping signal that has arrived. `timeout` sends two in a row, which count as one."""
        found = next((number for number in os.read(self.descriptor, 256) if number in self.stopping), None)
        if found is not None:
            self._stopped = True
            time.sleep(_SAME_SIGNAL)
            if select.select([self.descriptor], [], [], 0)[0]:
                os.read(self.descriptor, 256)
        return found


class Relay:
    """Passes a signal on to the processes that write to `pipe`, unless their whole group got it.

    A second copy would break off the clean-up that the first began. No system call says who else got a
    signal, so an idle `cat` in the group serves as a witness: it dies only of those sent to the group.
    """

    def __init__(self, pipe: int | None, only: int = 0) -> None:
        self._pipe = pipe
        self._only = only  # without a pipe: the one process to reach, which sees to its own children
        self._witness: tuple[int, int] | None = None  # its process id, and the end of its input
        self._interrupted: set[psutil.Process] = set()

    def watch(self) -> None:
        """Start the witness. A short run is over before it needs one."""
        read_end, write_end = os.pipe()
        actions = [(os.POSIX_SPAWN_DUP2, read_end, target) for target in (0, 1, 2)]
        try:
            self._witness = os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=actions), write_end
        except OSError:
            os.close(write_end)  # every signal is then passed on
        os.close(read_end)

    def pass_on(self, number: int) -> None:
        if self._dismiss_witness() != -number and not (number == signal.SIGINT and in_foreground()):
            family = self._family()
            _send(family, number)
            if number == signal.SIGINT:
                self._interrupted |= family
        self.watch()

    def close(self) -> None:
        """A shell's background jobs ignore SIGINT, so those that outlive it are asked to end."""
        self._dismiss_witness()
        if self._interrupted:
            _send(self._interrupted, signal.SIGTERM)

    def _dismiss_witness(self) -> int | None:
        """Its exit code, which is negative for a signal."""
        if self._witness is None:
            return None
        (pid, write_end), self._witness = self._witness, None
        os.close(write_end)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _family(self) -> set[psutil.Process]:
        """sift's descendants, and on Linux the orphans that still write to the pipe."""
        import contextlib
        import glob

        import psutil

        if self._pipe is None:
            return {psutil.Process(self._only)}
        family = set(psutil.Process().children(recursive=True))
        pipe = f"pipe:[{os.fstat(self._pipe).st_ino}]"
        for link in glob.glob("/proc/[0-9]*/fd/[12]"):
            with contextlib.suppress(OSError, psutil.Error):
                if os.readlink(link) == pipe:
                    family.add(psutil.Process(int(link.split("/")[2])))
        return family


def _send(processes: set[psutil.Process], number: int) -> None:
    import contextlib

    import psutil

    # Parents first: a shell whose command died first would go on to its next one.
    for process in sorted(processes, key=lambda process: process.pid):
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)


def in_foreground() -> bool:
    """Then the terminal sends Ctrl-C to the whole group."""
    for descriptor in (0, 1, 2):
        try:
            return os.tcgetpgrp(descriptor) == os.getpgrp()
        except OSError:
            continue
    return False
