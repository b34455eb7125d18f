"""Work that a copy of this process does on another core."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_DESCRIPTORS = 4096


class Aside:
    """`work` has no side effects, returns what `pickle` can carry, and needs no open file but `descriptors`.

    Only sift's own process may start one: a program that uses the library may not survive a fork.
    """

    def __init__(self, work: Callable[[], object], descriptors: Iterable[int] = ()) -> None:
        self._work = work
        self._child = 0
        if has_another_core():
            with suppress(OSError):
                self._start(descriptors)

    def _start(self, descriptors: Iterable[int]) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb")
        with open(writing, "wb") as pipe:
            self._child = os.fork()
            if not self._child:
                try:
                    signal.set_wakeup_fd(-1)
                    # Whoever is at the other end of one of sift's pipes must not wait for the copy.
                    for kept, end in pairwise(sorted([-1, *descriptors, writing, _MOST_DESCRIPTORS])):
                        if end > kept + 1:
                            os.closerange(kept + 1, end)
                    pickle.dump(self._work(), pipe)
                    pipe.close()
                finally:
                    os._exit(0)

    def result(self) -> Any:
        """Where the copy has failed, the work is done here, and so raises its error here."""
        if self._child and not self._pipe.closed:
            with self._pipe, suppress(EOFError, pickle.UnpicklingError):
                return pickle.load(self._pipe)
        return self._work()

    def close(self) -> None:
        if self._child:
            self._pipe.close()
            with suppress(OSError):  # under an ignored SIGCHLD, it is gone by itself
                if not os.waitpid(self._child, os.WNOHANG)[0]:
                    os.kill(self._child, signal.SIGKILL)
                    os.waitpid(self._child, 0)
            self._child = 0


def has_another_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores > 1 and hasattr(os, "fork")
