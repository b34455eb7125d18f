"""The client side: one call to the provider for each request, with no retry and no header of its own."""

from __future__ import annotations

import os
import ssl
import urllib.request
from collections.abc import AsyncIterator
from functools import cache
from typing import cast

import aiohttp
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from sift_cli.core.errors import SiftError
from sift_cli.proxy.refusals import RefusedError

_CONNECT_SECONDS = 30
MOST_HEADER_BYTES = 64 << 10
_HOP_BY_HOP = frozenset(
    "connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer "
    "transfer-encoding upgrade host expect".split()
)
# Besides SSL_CERT_FILE and SSL_CERT_DIR, which OpenSSL reads itself.
_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    """Those that aren't about one connection."""
    named = {name.strip() for name in ",".join(headers.getall("connection", ())).lower().split(",")}
    dropped = _HOP_BY_HOP | named
    return CIMultiDict([(name, value) for name, value in headers.items() if name.lower() not in dropped])


class Upstream:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=_tls()),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=MOST_HEADER_BYTES,
            middlewares=(_without_retry,),
        )

    async def send(
        self, method: str, url: str, headers: CIMultiDict[str], body: bytes | AsyncIterator[bytes] | None
    ) -> aiohttp.ClientResponse:
        target = URL(url, encoded=True)
        if "authorization" in headers:
            target = target.with_user(None)  # a login in the URL would take the same header
        proxy = _proxy_for(target.scheme, target.host_port_subcomponent or "")
        try:
            return await self._session.request(
                method, target, headers=headers, data=body, allow_redirects=False, proxy=proxy
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _unreachable(target, error) from None

    async def close(self) -> None:
        await self._session.close()


async def chunks_of(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """All that arrived of a body, and then the error if it broke off."""

    def fail_if_unfinished(_: object) -> None:
        # After a malformed chunk, aiohttp closes the connection but leaves the reader waiting.
        if not reply.content.is_eof():
            reply.content.set_exception(aiohttp.ClientPayloadError())

    protocol = reply.connection.protocol if reply.connection else None
    closed = None if protocol is None else protocol.closed
    if closed:
        closed.add_done_callback(fail_if_unfinished)
    try:
        async for chunk in reply.content.iter_any():
            yield chunk
    except aiohttp.ClientError:
        reply.content.set_exception(cast(BaseException, None))  # it hides what a slow client has yet to get
        if rest := reply.content.read_nowait():
            yield rest
        raise
    finally:
        if closed:
            closed.remove_done_callback(fail_if_unfinished)


async def _without_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would repeat a GET or a DELETE after one of its own errors."""
    try:
        return await send(request)
    except aiohttp.ClientError as error:
        raise _unreachable(request.url, error) from None


def _unreachable(url: URL, error: Exception) -> RefusedError:
    """Other errors' texts quote the URL, and its query may hold a key."""
    reason = type(error).__name__
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = f"{getattr(error.certificate_error, 'verify_message', reason)}; SSL_CERT_FILE names a CA"
    elif isinstance(error, aiohttp.ClientConnectorError):
        reason = error.os_error.strerror or reason
    return RefusedError(502, f"no answer from {url.host_port_subcomponent}: {reason}")


def _tls() -> ssl.SSLContext | bool:
    """True is the system's authorities."""
    bundles = [(name, os.environ[name]) for name in _CA_VARIABLES if os.environ.get(name)]
    if not bundles:
        return True
    context = ssl.create_default_context()
    for name, path in bundles:
        try:
            if os.path.isdir(path):
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(path)
        except OSError as error:
            raise SiftError(f"can't read the certificates that {name} names: {error.strerror}") from None
    return context


@cache
def _proxy_for(scheme: str, host: str) -> str | None:
    """Not aiohttp's `trust_env`, which also sends credentials from ~/.netrc."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
