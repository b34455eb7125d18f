"""Change one member of a JSON text, and leave every other byte of it alone."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Keys = Sequence[str | int]

_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object or array that opens there, and where it closes."""
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start, key = at, len(members)
        if text[opening] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
        members.append(_Member(key, start, at, _DECODER.raw_decode(text, at)[1]))
        at = _skip(text, members[-1].end)
    return members, at


def _find(text: str, keys: Keys) -> _Member:
    """Of repeated keys the last one counts, as in the hosts."""
    member = _Member("", 0, _skip(text, 0), len(text))
    for key in keys:
        member = [each for each in _members(text, member.value_start)[0] if each.key == key][-1]
    return member


def _dumps(text: str, value: object, depth: int) -> tuple[str, str]:
    """The value in the text's own style, and the line break that goes before a member at that depth."""
    indent = re.search(r"\n([ \t]+)\S", text)
    if not indent and '"' in text and "\n" not in text.strip():
        return json.dumps(value, ensure_ascii=False), " "
    step = indent[1] if indent else "  "
    line_break = ("\r\n" if "\r\n" in text else "\n") + step * depth
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", line_break), line_break


def add(text: str, keys: Keys, name: str | None, value: object) -> str:
    """Add a last member to the object at `keys`, or without a name to the array."""
    opening = _find(text, keys).value_start
    members, closing = _members(text, opening)
    written, line_break = _dumps(text, value, len(keys) + 1)
    if name is not None:
        written = f"{json.dumps(name, ensure_ascii=False)}: {written}"
    if members:
        return f"{text[: members[-1].end]},{line_break}{written}{text[members[-1].end :]}"
    return text[: opening + 1] + line_break + written + _dumps(text, None, len(keys))[1] + text[closing:]


def replace(text: str, keys: Keys, value: object) -> str:
    member = _find(text, keys)
    return text[: member.value_start] + _dumps(text, value, len(keys))[0] + text[member.end :]


def remove(text: str, keys: Keys) -> str:
    opening = _find(text, keys[:-1]).value_start
    members, closing = _members(text, opening)
    index = members.index(_find(text, keys))
    if index:
        return text[: members[index - 1].end] + text[members[index].end :]
    if members[1:]:
        return text[: members[0].start] + text[members[1].start :]
    return text[: opening + 1] + text[closing:]
