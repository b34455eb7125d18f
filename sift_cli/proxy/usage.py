"""The usage that a provider reports, read from a copy of its reply."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sift_cli.proxy.encodings import readable_start
from sift_cli.requests.apis.base import field

_MOST_BYTES = 16 << 20
_SCAN_AFTER_BYTES = 64 << 10
_USAGE = re.compile(rb'"usage(?:Metadata)?":\s*\{')


class Usage(NamedTuple):
    """Tokens of one request. The first three add up to its input."""

    uncached: int
    cache_read: int
    cache_written: int
    output: int

    @property
    def input(self) -> int:
        return self.uncached + self.cache_read + self.cache_written


class Meter:
    """Takes a reply's chunks as they are relayed. Of a plain stream, it holds only the newest lines."""

    def __init__(self, format: str, encoding: str) -> None:
        self.reply: object = None  # the object that last reported usage
        self._format = format
        self._encoding = encoding
        self._held = bytearray()
        self._reported: dict[str, Any] = {}

    def feed(self, chunk: bytes) -> None:
        if len(self._held) < _MOST_BYTES:
            self._held += chunk
        if len(self._held) > _SCAN_AFTER_BYTES and not self._encoding and not _is_json(self._held):
            whole_lines = self._held.rfind(b"\n", -len(chunk)) + 1
            self._read(bytes(self._held[:whole_lines]))
            del self._held[:whole_lines]

    def usage(self) -> Usage | None:
        self._read(readable_start(bytes(self._held), self._encoding, _MOST_BYTES))
        return _READERS[self._format](self._reported) if self._reported else None

    def _read(self, data: bytes) -> None:
        """Later events update the figures of earlier ones."""
        for event in _events(data):
            for node in (event, field(event, "message"), field(event, "response")):
                figures = field(node, "usage") or field(node, "usageMetadata")
                if isinstance(figures, dict):
                    self.reply = node
                    self._reported |= {name: value for name, value in figures.items() if value is not None}


def _is_json(data: bytes | bytearray) -> bool:
    return data[:100].lstrip()[:1] in (b"{", b"[")


def _events(data: bytes) -> Iterator[object]:
    lines = (line[5:] for line in data.splitlines() if line.startswith(b"data:") and _USAGE.search(line))
    for text in [data] if _is_json(data) else lines:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        yield from value if isinstance(value, list) else [value]


def _count(node: object, *names: str) -> int:
    return sum([value for name in names if isinstance(value := field(node, name), int)])


def _anthropic(figures: object) -> Usage:
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    return Usage(*[_count(figures, name) for name in names])


def _openai(figures: object) -> Usage:
    details = field(figures, "input_tokens_details") or field(figures, "prompt_tokens_details")
    read, written = _count(details, "cached_tokens"), _count(details, "cache_write_tokens")
    total = _count(figures, "input_tokens") or _count(figures, "prompt_tokens")
    output = _count(figures, "output_tokens") or _count(figures, "completion_tokens")
    return Usage(max(0, total - read - written), read, written, output)


def _gemini(figures: object) -> Usage:
    read = _count(figures, "cachedContentTokenCount")
    output = _count(figures, "candidatesTokenCount", "thoughtsTokenCount")
    return Usage(max(0, _count(figures, "promptTokenCount") - read), read, 0, output)


_READERS = {"anthropic": _anthropic, "chat_completions": _openai, "responses": _openai, "gemini": _gemini}
