"""The requests that the proxy answers itself, with an error that the client's SDK can read."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from aiohttp import web

from sift_cli.proxy.config import Config
from sift_cli.proxy.routes import error_shape

# Names that no public DNS answers, so no web page can be served under one.
_LOCAL_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
# By status: Anthropic's type, and Google's.
_KINDS = {
    403: ("permission_error", "PERMISSION_DENIED"),
    404: ("not_found_error", "NOT_FOUND"),
    413: ("request_too_large", "INVALID_ARGUMENT"),
    502: ("api_error", "UNAVAILABLE"),
}


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"sift proxy: {message}")
        self.status = status

    def response(self, request: web.BaseRequest) -> web.Response:
        anthropic, google = _KINDS.get(self.status, ("invalid_request_error", "INVALID_ARGUMENT"))
        message, shape = str(self), error_shape(request.path, request.headers)
        body: dict[str, object]
        if shape == "anthropic":
            body = {"type": "error", "error": {"type": anthropic, "message": message}}
        elif shape == "gemini":
            body = {"error": {"code": self.status, "message": message, "status": google}}
        else:
            kind = "server_error" if self.status >= 500 else "invalid_request_error"
            body = {"error": {"message": message, "type": kind, "param": None, "code": None}}
        return web.json_response(body, status=self.status)


def check(request: web.BaseRequest, config: Config) -> None:
    """Raise RefusedError unless a program on an allowed route sent this."""
    headers = request.headers
    if not _is_allowed(headers.get("host", ""), config):
        raise RefusedError(403, "unknown name in the Host header; allow it with --allow-host NAME")
    if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
        raise RefusedError(403, "requests from web pages are refused")
    if not request.raw_path.startswith("/") or ".." in request.path.replace("\\", "/").split("/"):
        raise RefusedError(400, "give a plain path; this is a base URL, not an HTTP proxy")
    if "websocket" in headers.get("upgrade", "").lower():
        raise RefusedError(426, "use HTTP; a WebSocket doesn't carry the whole conversation")


def _is_allowed(host_header: str, config: Config) -> bool:
    """A page that rebinds its name to this machine still sends that name. An address can't be rebound."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        allowed = map(str.lower, (*_LOCAL_NAMES, config.host, *config.allowed_names))
        return name in allowed or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
