"""Where the members of a JSON object or array stand in its text, which must be valid JSON.

With these places, one value can be read or replaced while every other byte stays as it was written.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Key = str | int

_BETWEEN = re.compile(r"[ \t\r\n,:]*")
# Values are only skipped, and Python refuses to convert a very long number.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len)


class Member:
    """`key` is an index in an array. The member begins at `start`, and its value is `[value_start:end]`."""

    __slots__ = ("end", "inner", "key", "start", "value_start")

    def __init__(
        self, key: Key, start: int, value_start: int, end: int, inner: Sequence[Member] = ()
    ) -> None:
        self.key = key
        self.start = start
        self.value_start = value_start
        self.end = end
        self.inner = inner


def members(text: str, opening: int, into: Mapping[Any, Any] | None = None) -> tuple[list[Member], int]:
    """The members of the object or array that opens at `opening`, and where its closing bracket is.

    `into` is a tree of keys. A member whose key maps to a dict there has its own members as `inner`,
    found in the same pass over the text. A repeated key gives a member each time.
    """
    keyed = text[opening] == "{"
    found: list[Member] = []
    at = next_value(text, opening + 1)
    while text[at] not in "]}":
        start, key = at, len(found)
        if keyed:
            key, at = _DECODER.raw_decode(text, at)
            at = next_value(text, at)
        deeper = into.get(key) if into else None
        if isinstance(deeper, dict) and text[at] in "{[":
            inner, closing = members(text, at, deeper)
            member = Member(key, start, at, closing + 1, inner)
        else:
            member = Member(key, start, at, _DECODER.raw_decode(text, at)[1])
        found.append(member)
        at = next_value(text, member.end)
    return found, at


def next_value(text: str, at: int) -> int:
    """The first place from `at` that is no space, comma or colon."""
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
