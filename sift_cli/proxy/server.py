"""Start and stop the proxy. It serves from a thread of its own, and leaves signals and the terminal alone."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from aiohttp import web

from sift_cli.core import faults
from sift_cli.core.errors import SiftError
from sift_cli.proxy.config import THIS_MACHINE, Config
from sift_cli.proxy.relay import Relay, drop_own_headers
from sift_cli.proxy.upstream import MOST_HEADER_BYTES
from sift_cli.proxy.workers import LARGE_BYTES, OBJECTS_BEFORE_COLLECTING

T = TypeVar("T")

# How long a thread that shortens may keep a chunk of someone's stream waiting.
_SWITCH_SECONDS = 0.0005
_SHUTDOWN_SECONDS = 0.2


@contextmanager
def running(config: Config, warn: Callable[[str], None] = lambda problem: None) -> Iterator[str]:
    """Serve until the block ends. The value is the base URL."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(config))
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(OBJECTS_BEFORE_COLLECTING)
        loop = stack.enter_context(_event_loop())

        def wait_for(work: Coroutine[Any, Any, T]) -> T:
            return asyncio.run_coroutine_threadsafe(work, loop).result()

        runner = wait_for(_start(listener, config, warn))
        stack.callback(lambda: wait_for(runner.cleanup()))
        address, port = listener.getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        yield f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _listen(config: Config) -> socket.socket:
    upstream = urlsplit(config.upstream or "")
    if upstream.port == config.port and upstream.hostname in (*THIS_MACHINE, config.host):
        raise SiftError("the upstream is the proxy itself; name the provider's URL")
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family, backlog=1024)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SiftError(f"can't listen on {config.host}, port {config.port}: {reason}") from None


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda loop, context: None)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _start(listener: socket.socket, config: Config, warn: Callable[[str], None]) -> web.AppRunner:
    relay = Relay(config, warn)

    # As middleware, it also gets the requests that match no route, such as CONNECT.
    @web.middleware
    async def every_request(request: web.Request, handler: object) -> web.StreamResponse:
        try:
            return await relay.handle(request)
        except Exception as error:
            faults.tolerate(error)
            raise

    app = web.Application(middlewares=[every_request])
    app.on_response_prepare.append(drop_own_headers)
    app.on_cleanup.append(lambda app: relay.close())
    # aiohttp's messages quote malformed headers, and so credentials.
    silent = logging.Logger("sift_cli.proxy", logging.CRITICAL + 1)
    runner = web.AppRunner(
        app,
        logger=silent,
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,
        read_bufsize=LARGE_BYTES,
        shutdown_timeout=_SHUTDOWN_SECONDS,
        max_line_size=MOST_HEADER_BYTES,
        max_field_size=MOST_HEADER_BYTES,
    )
    await runner.setup()
    await web.SockSite(runner, listener, backlog=1024).start()
    return runner
