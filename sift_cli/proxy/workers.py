"""Where bodies are shortened, so that the event loop is always free to relay.

A thread would hold the interpreter's lock for long stretches on a large body, so that goes to a process.
There is one: it needs several times a body's size, and so very large ones take turns.
"""

from __future__ import annotations

import asyncio
import gc
import os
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
_WAITS_ITS_TURN_BYTES = 4 << 20
_IDLE_SECONDS = 300
# A request makes thousands of objects that end with it. Collecting in its midst finds few.
OBJECTS_BEFORE_COLLECTING = 20_000
# glibc would keep the large blocks that a body leaves behind.
_FREES_LARGE_BLOCKS = {"MALLOC_MMAP_THRESHOLD_": str(LARGE_BYTES)}


class _Process:
    """It ends when its input does, so it never outlives the proxy."""

    def __init__(self) -> None:
        # -P: a `sift_cli` folder in the working directory must not be imported.
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._child = subprocess.Popen(
            command,
            env=_FREES_LARGE_BLOCKS | dict(os.environ),
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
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
        self._waiter = ThreadPoolExecutor(1)  # only it uses the process
        self._process: _Process | None = None
        self._waiting = 0
        self._retirement: asyncio.TimerHandle | None = None

    async def shorten(self, endpoint: Endpoint, body: bytes) -> Outgoing:
        loop = asyncio.get_running_loop()
        if len(body) < (_WAITS_ITS_TURN_BYTES if self._waiting else LARGE_BYTES):
            return await loop.run_in_executor(self._threads, self.shortener.shorten, endpoint, body)
        if self._retirement:
            self._retirement.cancel()
        self._retirement = loop.call_later(_IDLE_SECONDS, self._waiter.submit, self._end_process)
        self._waiting += 1
        try:
            return await loop.run_in_executor(self._waiter, self._in_process, endpoint, body)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._waiter.shutdown(cancel_futures=True)
        self._end_process()

    def _in_process(self, endpoint: Endpoint, body: bytes) -> Outgoing:
        try:
            self._process = self._process or _Process()
            return self._process.shorten(self._config, endpoint, body)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end_process()
            faults.tolerate(error)
        # Sending the body as it came would change what was sent before.
        return self.shortener.shorten(endpoint, body)

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            process.end()


def _work() -> None:
    shortener = None
    gc.set_threshold(OBJECTS_BEFORE_COLLECTING)
    while True:
        try:
            config, endpoint, body = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        shortener = shortener or Shortener(config)
        pickle.dump(shortener.shorten(endpoint, body), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del body
        gc.collect()  # while nobody waits


if __name__ == "__main__":
    _work()
