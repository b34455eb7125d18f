"""One request's way through the proxy: check it, shorten it, send it on, and stream the reply back."""

from __future__ import annotations

import asyncio
import io
import time
from collections.abc import Callable

import aiohttp
from aiohttp import web
from multidict import CIMultiDict

from sift_cli.proxy import chains, encodings, refusals, routes
from sift_cli.proxy.bodies import Outgoing
from sift_cli.proxy.config import MOST_BODY_BYTES, Config
from sift_cli.proxy.misses import Misses
from sift_cli.proxy.refusals import RefusedError
from sift_cli.proxy.upstream import Upstream, chunks_of, end_to_end
from sift_cli.proxy.usage import Meter
from sift_cli.proxy.workers import Workers
from sift_cli.stats import record

_OF_THE_OLD_BODY = ("content-length", "content-encoding", "content-md5", "content-digest", "digest")


class _Reply(web.StreamResponse):
    """The provider's status and headers."""

    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        super().__init__(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
        self.absent = [name for name in ("Server", "Date", "Content-Type") if name not in reply.headers]


async def drop_own_headers(request: web.Request, response: web.StreamResponse) -> None:
    """aiohttp fills in those that the provider left out."""
    for name in response.absent if isinstance(response, _Reply) else ():
        response.headers.popall(name, None)


class Relay:
    def __init__(self, config: Config, warn: Callable[[str], None]) -> None:
        self._config = config
        self._warn = warn
        self._last_problem: str | None = None
        self._workers = Workers(config)
        self._upstream = Upstream()
        self._misses = Misses()
        self._links_on_their_way: set[asyncio.Task[None]] = set()

    async def handle(self, request: web.Request) -> web.StreamResponse:
        try:
            refusals.check(request, self._config)
            upstream = self._config.upstream or routes.default_upstream(request.path, request.headers)
            if upstream is None:
                raise RefusedError(404, "nothing tells which provider this is for; name it with --upstream")
            url, headers = routes.joined(upstream, request.raw_path), end_to_end(request.headers)
            endpoint = routes.endpoint_of(request.path) if request.method == "POST" else None
            if endpoint:
                endpoint = endpoint._replace(session=routes.session_of(request.headers))
                return await self._converse(request, endpoint, url, headers)
            body = request.content.iter_any() if request.body_exists else None
            return await _stream(request, await self._upstream.send(request.method, url, headers, body))
        except RefusedError as refusal:
            return refusal.response(request)

    async def close(self) -> None:
        await self._upstream.close()
        self._workers.close()

    async def _converse(
        self, request: web.Request, endpoint: routes.Endpoint, url: str, headers: CIMultiDict[str]
    ) -> web.StreamResponse:
        body, plain = await _read_body(request)
        if self._links_on_their_way and endpoint.format == "responses":
            await asyncio.wait(self._links_on_their_way)
        outgoing = await self._workers.shorten(endpoint, plain) if plain else Outgoing()
        if outgoing.problem and outgoing.problem != self._last_problem:
            self._warn(f"{outgoing.problem}; new results go out whole")
        self._last_problem = outgoing.problem
        if outgoing.body is not None:
            body, outgoing = outgoing.body, outgoing._replace(body=None)
            for name in _OF_THE_OLD_BODY:
                headers.popall(name, None)
        del plain
        started = time.time()
        reply = await self._upstream.send("POST", url, headers, body)
        if endpoint.counts_tokens or not reply.ok:
            return await _stream(request, reply)
        meter = Meter(endpoint.format, reply.headers.get("content-encoding", ""))
        try:
            return await _stream(request, reply, meter)
        finally:
            self._record(endpoint.session, outgoing, meter, started)
            if outgoing.link and meter.reply:
                self._leave_link(outgoing.link, meter.reply)

    def _leave_link(self, link: chains.Link, reply: object) -> None:
        """The client has its reply by now, so its next request must wait for this."""
        task = asyncio.create_task(
            asyncio.to_thread(chains.leave, link, reply, self._workers.shortener.stash)
        )
        self._links_on_their_way.add(task)
        task.add_done_callback(self._links_on_their_way.discard)

    def _record(self, session: str, outgoing: Outgoing, meter: Meter, started: float) -> None:
        usage = meter.usage()
        if usage is None or outgoing.fingerprint is None:
            return
        miss = self._misses.of(outgoing.fingerprint, session, usage, started, outgoing.compacted)
        record.add_usage(self._workers.shortener.stash, outgoing.model, usage, outgoing.tokens_saved, *miss)


async def _read_body(request: web.Request) -> tuple[bytes, bytes | None]:
    """As it came, and decompressed if it can be."""
    too_large = RefusedError(413, f"the body is larger than {MOST_BODY_BYTES >> 20} MiB")
    if (request.content_length or 0) > MOST_BODY_BYTES:
        raise too_large
    gathered = io.BytesIO()  # many small pieces would leave the heap large, and this needs no last copy
    async for chunk in request.content.iter_any():
        gathered.write(chunk)
        if gathered.tell() > MOST_BODY_BYTES:
            raise too_large
    body = gathered.getvalue()
    if not (encoding := request.headers.get("content-encoding")):
        return body, body
    try:
        return body, await asyncio.to_thread(encodings.decompressed, body, encoding, MOST_BODY_BYTES)
    except encodings.TooLargeError:
        raise too_large from None


async def _stream(request: web.Request, reply: aiohttp.ClientResponse, meter: Meter | None = None) -> _Reply:
    """When the client hangs up, this is cancelled, and leaving the block closes the provider's connection."""
    async with reply:
        response = _Reply(reply)
        try:
            await response.prepare(request)
            async for chunk in chunks_of(reply):
                if meter:
                    meter.feed(chunk)
                await response.write(chunk)
        except (aiohttp.ClientError, OSError):
            # Ending the body in good order would pass half a reply off as whole.
            if request.transport:
                request.transport.close()
        return response
