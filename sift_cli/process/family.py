"""The processes that a child has started, so that a signal can stop them all."""

from __future__ import annotations

import contextlib
import glob
import os

import psutil


class Family:
    def __init__(self, pipe: int) -> None:
        self._pipe = f"pipe:[{os.fstat(pipe).st_ino}]"
        self._members: set[psutil.Process] = set()

    def send(self, number: int) -> None:
        """Members are remembered, since those that outlive their parent can't be found again."""
        self._members.update(psutil.Process().children(recursive=True), self._pipe_holders())
        for process in self._members:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)

    def _pipe_holders(self) -> list[psutil.Process]:
        """On Linux, orphans are known by the pipe that they still write to."""
        holders = []
        for link in glob.glob("/proc/[0-9]*/fd/[12]"):
            with contextlib.suppress(OSError, psutil.Error):
                if os.readlink(link) == self._pipe:
                    holders.append(psutil.Process(int(link.split("/")[2])))
        return holders
