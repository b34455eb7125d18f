"""Read a body, and put new strings into it while all else stays as it was written."""

from __future__ import annotations

import json
import re
from typing import Any

from sift_cli.core.errors import SiftError
from sift_cli.core.source import decode, encode
from sift_cli.requests.shapes import Path

# By key or index: a new string, or the changes inside that value.
Changes = dict[str | int, Any]

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


# Numbers are never written back, and Python refuses to convert a very long one.
_DECODER = json.JSONDecoder(parse_int=lambda digits: int(digits[:100]), parse_constant=_refuse)


class Document:
    """A body as the caller gave it: an object, JSON text, or its bytes. `value` is the object."""

    def __init__(self, body: Any) -> None:
        self._body = body
        try:
            self._text = decode(body) if isinstance(body, bytes) else body
            self.value = _DECODER.decode(self._text) if isinstance(self._text, str) else body
        except ValueError as error:
            raise SiftError(f"the request body is not JSON: {error}") from None

    def edited(self, views: dict[Path, str]) -> Any:
        """In the form that was given. An object shares no dict or list with the caller's."""
        if not isinstance(self._text, str):
            return _copied(self._body, _tree(views))
        if not views:
            return self._body
        text = _spliced(self._text, _tree(views))
        return encode(text) if isinstance(self._body, bytes) else text


def _spliced(text: str, changes: Changes) -> str:
    """Parsing and dumping would change numbers, escapes and repeated keys."""
    edits, _ = _edits(text, text.index("{"), changes)
    parts, at = [], 0
    for start, end, view in sorted(edits):
        literal = json.dumps(view, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
        parts += [text[at:start], literal]
        at = end
    return "".join([*parts, text[at:]])


def _tree(views: dict[Path, str]) -> Changes:
    root: Changes = {}
    for path, view in views.items():
        node = root
        for step in path[:-1]:
            node = node.setdefault(step, {})
        node[path[-1]] = view
    return root


def _copied(node: Any, changes: Changes | str | None) -> Any:
    if isinstance(changes, str):
        return changes
    if isinstance(node, dict):
        return {key: _copied(value, changes.get(key) if changes else None) for key, value in node.items()}
    if isinstance(node, list | tuple):
        values = [_copied(value, changes.get(index) if changes else None) for index, value in enumerate(node)]
        return values if isinstance(node, list) else tuple(values)
    return node


def _edits(text: str, start: int, changes: Changes | str | None) -> tuple[list[tuple[int, int, str]], int]:
    """The replacements in the valid JSON value at `start`, and where that value ends."""
    if not isinstance(changes, dict) or text[start] not in "{[":
        end = _DECODER.raw_decode(text, start)[1]
        return [(start, end, changes)] if isinstance(changes, str) else [], end
    by_key: dict[str | int, list[tuple[int, int, str]]] = {}  # the last of a repeated key counts
    at = _next_value(text, start + 1)
    while text[at] not in "}]":
        key: str | int = len(by_key)
        if text[start] == "{":
            key, at = _DECODER.raw_decode(text, at)
        by_key[key], at = _edits(text, _next_value(text, at), changes.get(key))
        at = _next_value(text, at)
    return [edit for edits in by_key.values() for edit in edits], at + 1


def _next_value(text: str, at: int) -> int:
    between = _BETWEEN_VALUES.match(text, at)
    return between.end() if between else at
