"""Work that a copy of this process does on another core."""

from __future__ import annotations

import marshal
import os
import signal
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Aside:
    """`work` has no side effects, and returns what `marshal` can carry.

    Only sift's own process may start one: a program that uses the library may not survive a fork.
    """

    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work
        self._child = 0
        if _has_another_core():
            with suppress(OSError):
                self._start()

    def _start(self) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb")
        with open(writing, "wb") as pipe:
            self._child = os.fork()
            if not self._child:
                try:
                    self._pipe.close()
                    os.closerange(0, 3)  # whoever reads sift's output must not wait for the copy
                    pipe.write(marshal.dumps(self._work()))  # type: ignore[arg-type]
                    pipe.close()
                finally:
                    os._exit(0)

    def result(self) -> Any:
        """Where the copy has failed, the work is done here, and so raises its error here."""
        if self._child and not self._pipe.closed:
            with self._pipe, suppress(EOFError, ValueError):
                return marshal.loads(self._pipe.read())
        return self._work()

    def close(self) -> None:
        if self._child:
            self._pipe.close()
            with suppress(OSError):  # under an ignored SIGCHLD, it is gone by itself
                if not os.waitpid(self._child, os.WNOHANG)[0]:
                    os.kill(self._child, signal.SIGKILL)
                    os.waitpid(self._child, 0)
            self._child = 0


def _has_another_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores > 1 and hasattr(os, "fork")
