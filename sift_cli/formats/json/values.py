"""Parsed JSON that loses nothing and takes little memory.

A number is the bytes that were written. An object is a tuple of its keys, which like objects share,
followed by its values, so repeated keys survive.
"""

from __future__ import annotations

import gc
import json
from collections.abc import Sequence
from functools import lru_cache
from json.encoder import encode_basestring

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Value
else:
    Value = object

__all__ = ["Value"]

MAX_DEPTH = 500
CONTAINERS = (tuple, list)
_TOO_DEEP = f"JSON is nested more than {MAX_DEPTH} levels deep"
_LITERALS = {None: "null", True: "true", False: "false"}
# Controls and separators that JSON allows raw, and half characters that UTF-8 can't hold.
_UNPRINTABLE = lazy("[\x7f-\x9f\u2028\u2029\ud800-\udc7f\udd00-\udfff]")


class Parser:
    def __init__(self) -> None:
        shapes: dict[tuple[str, ...], tuple[str, ...]] = {}

        def as_tuple(pairs: list[tuple[str, Value]]) -> Value:
            if not pairs:
                return ((),)
            keys, values = zip(*pairs)  # noqa: B905  # `strict` doubles the time of this hot call
            return (shapes.setdefault(keys, keys),) + values

        number = lru_cache(maxsize=4096)(str.encode)
        self._decoder = json.JSONDecoder(
            object_pairs_hook=as_tuple, parse_int=number, parse_float=number, parse_constant=number
        )

    def value_at(self, text: str, start: int) -> tuple[Value, int]:
        """The value at `start`, and where it ends. Raises `json.JSONDecodeError`."""
        try:
            value, end = self._decoder.raw_decode(text, start)
        except RecursionError:
            raise MalformedError(_TOO_DEEP) from None
        if end - start > 2 * MAX_DEPTH:
            _check_depth(value)
        return value, end

    def opened(self, text: str) -> Value:
        """The object or array that a string holds, if that is all it holds; else None."""
        text = text.strip()
        if len(text) < 8 or text[0] + text[-1] not in ("{}", "[]") or '"' not in text:
            return None
        try:
            value, end = self.value_at(text, 0)
        except (ValueError, MalformedError):
            return None
        return value if end == len(text) else None


def _check_depth(value: Value) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        # Everything that these hold, in one call: a walk in Python would take longer than parsing.
        level = gc.get_referents(*level)
        if not level:
            return
    if any(type(item) is list or (type(item) is tuple and item and type(item[0]) is tuple) for item in level):
        raise MalformedError(_TOO_DEEP)


def children(value: Value) -> Sequence[Value]:
    items: Sequence[Value] = value[1:] if type(value) is tuple else value
    return items


def quoted(text: str) -> str:
    literal = encode_basestring(text)
    if literal.isprintable():
        return literal
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", literal)


def dump(value: Value) -> str:
    """Minified JSON."""
    kind = type(value)
    if kind is str:
        return quoted(value)
    if kind is bytes:
        return str(value, "ascii")
    if kind not in CONTAINERS:
        return _LITERALS[value]
    parts = []
    for item in children(value):  # a comprehension would use two stack frames for each level
        parts.append(dump(item))
    if kind is list:
        return f"[{','.join(parts)}]"
    return "{" + ",".join([f"{quoted(key)}:{part}" for key, part in zip(value[0], parts, strict=True)]) + "}"


def searchable(value: Value) -> str:
    """A value's keys and contents as some text, many times faster than `dump` gives them."""
    return repr(value).replace("\\n", " ").replace("\\t", " ")


def size(value: Value, most: float) -> int:
    """About the length of `dump(value)`, or some figure above `most`."""
    total = 0
    pending = [value]
    while pending and total <= most:
        item = pending.pop()
        if type(item) in CONTAINERS:
            total += len(item) + 1
            if total <= most:
                pending += item
        else:
            total += len(item) + 2 if type(item) is str else len(item) if type(item) is bytes else 4
    return total
