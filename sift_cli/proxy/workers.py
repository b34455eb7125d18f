"""Where bodies are shortened, so that the event loop is always free to relay.

A thread would hold the interpreter's lock for long stretches on a large body, so that goes to a process.
"""

from __future__ import annotations

import asyncio
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from sift_cli.core import faults
from sift_cli.proxy.bodies import Outgoing, Shortener
from sift_cli.proxy.config import Config
from sift_cli.proxy.routes import Endpoint

LARGE_BYTES = 1 << 20
_THREADS = 4
_PROCESSES = 2
_IDLE_SECONDS = 300


class _Process:
    """It ends when its input does, so it never outlives the proxy."""

    def __init__(self) -> None:
        # -P: a `sift_cli` folder in the working directory must not be imported.
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
        )

    def shorten(self, config: Config, endpoint: Endpoint, body: bytes) -> Outgoing:
        assert self._child.stdin and self._child.stdout
        pickle.dump((config, endpoint, body), self._child.stdin)
        self._child.stdin.flush()
        outgoing: Outgoing = pickle.load(self._child.stdout)
        return outgoing

    def end(self) -> None:
        self._child.kill()
        self._child.communicate()


class Workers:
    def __init__(self, config: Config) -> None:
        self.shortener = Shortener(config)
        self._config = config
        self._threads = ThreadPoolExecutor(_THREADS)
        self._waiters = ThreadPoolExecutor(_PROCESSES)
        self._idle: list[_Process] = []
        self._retirement: asyncio.TimerHandle | None = None

    async def shorten(self, endpoint: Endpoint, body: bytes) -> Outgoing:
        loop = asyncio.get_running_loop()
        if len(body) < LARGE_BYTES:
            return await loop.run_in_executor(self._threads, self.shortener.shorten, endpoint, body)
        if self._retirement:
            self._retirement.cancel()
        self._retirement = loop.call_later(_IDLE_SECONDS, self._waiters.submit, self._end_idle)
        return await loop.run_in_executor(self._waiters, self._in_process, endpoint, body)

    def close(self) -> None:
        for pool in (self._threads, self._waiters):
            pool.shutdown(wait=False, cancel_futures=True)
        self._end_idle()

    def _in_process(self, endpoint: Endpoint, body: bytes) -> Outgoing:
        process = None
        try:
            process = self._take_idle() or _Process()
            outgoing = process.shorten(self._config, endpoint, body)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            if process:
                process.end()
            faults.tolerate(error)
            # Sending the body as it came would change what was sent before.
            return self.shortener.shorten(endpoint, body)
        self._idle.append(process)
        return outgoing

    def _take_idle(self) -> _Process | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _end_idle(self) -> None:
        while process := self._take_idle():
            process.end()


def _work() -> None:
    shortener = None
    while True:
        try:
            config, endpoint, body = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        shortener = shortener or Shortener(config)
        pickle.dump(shortener.shorten(endpoint, body), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _work()
