"""The HTTP response headers that `curl -i` prints before a page."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_HEADERS = lazy(r"(?:HTTP/[\d.]+ \d{3}.*\n(?:[\w-]+:.*\n)*+\n)*+")


def headers_end(text: str) -> int:
    """Where the page starts, after any HTTP response headers."""
    headers = _HEADERS.match(text) if text.startswith("HTTP/") else None
    return headers.end() if headers else 0
