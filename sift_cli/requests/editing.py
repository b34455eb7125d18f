"""Read a body, and put new values into it while all else stays as it was written."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sift_cli.conversation.history import Place
from sift_cli.core.errors import SiftError
from sift_cli.core.json_members import Member, members
from sift_cli.core.source import in_utf8

# By key or index: a new string or flag, or the changes inside that value.
Changes = dict[str | int, Any]
Edit = tuple[int, int, str]


class Head(NamedTuple):
    """New `entries` for the first `replaced` of the list under `key`. A number keeps that old entry."""

    key: str
    replaced: int
    entries: Sequence[Any]


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


# Numbers are never written back, and Python refuses to convert a very long one.
_DECODER = json.JSONDecoder(parse_int=lambda digits: int(digits[:100]), parse_constant=_refuse)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Document:
    """A body as the caller gave it: an object, JSON text, or its bytes. `value` is the object."""

    def __init__(self, body: Any) -> None:
        self._body = body
        self._wrappers: Place = ()
        try:
            text = _in_utf8(body).decode("utf-8", "surrogateescape") if isinstance(body, bytes) else body
            self.value = _DECODER.decode(text) if isinstance(text, str) else body
        except ValueError as error:
            raise SiftError(f"the request body is not JSON: {error}") from None

    def enter(self, key: str) -> None:
        """From now on, mean the object under this key of the JSON text."""
        self._wrappers += (key,)
        self.value = self.value[key]

    def edited(self, views: Mapping[Place, str | bool], head: Head | None = None) -> Any:
        """In the form that was given. An object shares no dict or list with the caller's."""
        changes, body = _tree(views), self._body
        if not isinstance(body, (str, bytes)):
            return _with_head(_copied(body, changes), head)
        if not views and not head:
            return body
        if isinstance(body, str):
            return _spliced(body, self._wrappers, changes, head, "utf-8")
        # Read as Latin-1, a byte is a character, where one emoji would make each take four.
        plain_keys = all(str(step).isascii() for place in views for step in place)
        codec = "latin-1" if plain_keys else "utf-8"
        text = _in_utf8(body).decode(codec, "surrogateescape")
        return _spliced(text, self._wrappers, changes, head, codec).encode(codec, "surrogateescape")


def _in_utf8(data: bytes) -> bytes:
    return b"".join(in_utf8(iter([data])))


def _tree(views: Mapping[Place, str | bool]) -> Changes:
    root: Changes = {}
    for place, view in views.items():
        node = root
        for step in place[:-1]:
            node = node.setdefault(step, {})
        node[place[-1]] = view
    return root


def _copied(node: Any, changes: Changes | str | bool | None = None) -> Any:
    if isinstance(changes, (str, bool)):
        return changes
    inner = changes or {}
    if isinstance(node, dict):
        return {key: _copied(value, inner.get(key)) for key, value in node.items()}
    if isinstance(node, (list, tuple)):
        values = [_copied(value, inner.get(index)) for index, value in enumerate(node)]
        return values if isinstance(node, list) else tuple(values)
    if inner:  # an SDK's object
        node = copy.copy(node)
        for name, change in inner.items():
            setattr(node, str(name), _copied(getattr(node, str(name)), change))
    return node


def _with_head(body: Any, head: Head | None) -> Any:
    if head:
        old = body[head.key]
        new = [old[entry] if isinstance(entry, int) else _copied(entry) for entry in head.entries]
        body[head.key] = [*new, *old[head.replaced :]]
    return body


def _spliced(text: str, wrappers: Place, changes: Changes, head: Head | None, codec: str) -> str:
    """Parsing and dumping would change numbers, escapes and repeated keys. `text` was read with `codec`."""
    opening = text.index("{")
    for key in wrappers:
        opening = [member for member in members(text, opening)[0] if member.key == key][-1].value_start
    if head:
        changes.setdefault(head.key, {})
    top, _ = members(text, opening, changes)
    edits = list(_edits(top, changes, codec))
    if head:
        old = [member for member in top if member.key == head.key][-1].inner
        new = [
            text[old[entry].start : old[entry].end] if isinstance(entry, int) else _literal(entry, codec)
            for entry in head.entries
        ]
        edits.append((old[0].start, old[head.replaced - 1].end, ",".join(new)))
    parts, at = [], 0
    for start, end, literal in sorted(edits):
        if start >= at:
            parts += [text[at:start], literal]
            at = end
    return "".join([*parts, text[at:]])


def _edits(found: Sequence[Member], changes: Changes, codec: str) -> Iterator[Edit]:
    by_key = {member.key: member for member in found}  # the last of a repeated key counts
    for key, change in changes.items():
        member = by_key[key]
        if isinstance(change, (str, bool)):
            yield member.value_start, member.end, _literal(change, codec)
        else:
            yield from _edits(member.inner, change, codec)


def _literal(value: object, codec: str) -> str:
    return _ENCODER.encode(value).encode("utf-8", "backslashreplace").decode(codec)
