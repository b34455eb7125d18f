"""What a request is, by its path and headers, and where it goes. Nothing in it can name a server."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

ANTHROPIC = "https://api.anthropic.com"
OPENAI = "https://api.openai.com/v1"
CHATGPT = "https://chatgpt.com/backend-api/codex"
GOOGLE = "https://generativelanguage.googleapis.com"
GOOGLE_LOGIN = "https://cloudcode-pa.googleapis.com"

# By the end of the path, since gateways put anything before it.
_ENDPOINTS = (
    (re.compile(r"/messages(?P<count>/count_tokens)?$"), "anthropic"),
    (re.compile(r"/chat/completions$"), "chat_completions"),
    (re.compile(r"/responses(?:/compact|(?P<count>/input_tokens))?$"), "responses"),
    (re.compile(r"/(?:models/(?P<model>[^/:]+)|[^/:]+):(?:streamG|g)enerateContent$"), "gemini"),
    (re.compile(r"/(?:models/(?P<model>[^/:]+)|[^/:]+):(?P<count>countTokens)$"), "gemini"),
)
_PROVIDERS = {"anthropic": ANTHROPIC, "chat_completions": OPENAI, "responses": OPENAI, "gemini": GOOGLE}
_KEY_PREFIXES = {"sk-ant-": ANTHROPIC, "sk-": OPENAI, "AIza": GOOGLE}
# Those of other services that speak these APIs.
_FOREIGN_KEYS = ("sk-or-", "gsk_", "xai-", "hf_")
_SESSION_HEADERS = ("session-id", "session_id", "thread-id", "agent-id")


class Endpoint(NamedTuple):
    """One that takes a conversation."""

    format: str
    counts_tokens: bool = False
    model: str = ""
    session: str = ""  # what the headers say of the conversation


def session_of(headers: Mapping[str, str]) -> str:
    return " ".join(
        sorted([value for name, value in headers.items() if name.lower().endswith(_SESSION_HEADERS)])
    )


def endpoint_of(path: str) -> Endpoint | None:
    for pattern, format in _ENDPOINTS:
        if found := pattern.search(path.rstrip("/")):
            named = found.groupdict()
            return Endpoint(format, bool(named.get("count")), named.get("model") or "")
    return None


def default_upstream(path: str, headers: Mapping[str, str]) -> str | None:
    """The provider whose credential this is. None if nothing tells, so that it reaches no other.

    The names in `headers` are in lower case, or their case is ignored.
    """
    token = headers.get("x-api-key") or headers.get("authorization", "").partition(" ")[2]
    if token.startswith(_FOREIGN_KEYS) or "api-key" in headers:
        return None
    if "chatgpt-account-id" in headers:
        return CHATGPT
    if path.startswith("/v1internal"):
        return GOOGLE_LOGIN
    if "x-goog-api-key" in headers or path.startswith(("/v1beta/", "/v1alpha/", "/upload/v1")):
        return GOOGLE
    if "anthropic-version" in headers or "x-api-key" in headers or path == "/api/hello":
        return ANTHROPIC
    if owner := next((url for prefix, url in _KEY_PREFIXES.items() if token.startswith(prefix)), None):
        return owner
    if endpoint := endpoint_of(path):
        return _PROVIDERS[endpoint.format]
    return OPENAI if "OpenAI" in headers.get("user-agent", "") else None


def joined(upstream: str, target: str) -> str:
    """The URL for a request's path and query. What ends the one and starts the other is said once."""
    base = urlsplit(upstream)
    path, _, query = target.partition("?")
    own = base.path.rstrip("/")
    if upstream == CHATGPT:  # it has no version in its paths
        path = re.sub("^/v1/", "/", path)
        own = "" if path.startswith("/backend-api/") else own
    starts = [at for at, sign in enumerate(own) if sign == "/"]
    overlap = next((at for at in starts if f"{path}/".startswith(f"{own[at:]}/")), len(own))
    query = "&".join(filter(None, [base.query, query]))
    return f"{base.scheme}://{base.netloc}{own[:overlap]}{path}{'?' if query else ''}{query}"


def error_shape(path: str, headers: Mapping[str, str]) -> str:
    """The format whose errors this client can read."""
    if endpoint := endpoint_of(path):
        return endpoint.format
    shapes: dict[str | None, str] = {ANTHROPIC: "anthropic", GOOGLE: "gemini", GOOGLE_LOGIN: "gemini"}
    return shapes.get(default_upstream(path, headers), "responses")
