"""Regular expressions that compile on first use: compiling them all would double start-up."""

from __future__ import annotations

import re

TYPE_CHECKING = False


class _LazyPattern:
    def __init__(self, expression: str, flags: int = 0) -> None:
        self._arguments = expression, flags

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(*self._arguments), name)
        setattr(self, name, method)
        return method


if TYPE_CHECKING:

    def lazy(expression: str, flags: int = 0) -> re.Pattern[str]: ...

else:
    lazy = _LazyPattern

ANSI = lazy(r"\x1b(?:\[[0-9;?<=>]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9]|[=>78MDE])")


def lowered(text: str) -> str:
    """Lower case with every offset kept, which `str.lower` breaks for one letter."""
    return text.replace("İ", "i").lower()


def positions(text: str, needle: str) -> list[int]:
    """Every offset of `needle`: much faster than a pattern with alternatives."""
    found: list[int] = []
    # Looking for one character is thirty times as fast, and logs often lack some.
    if len(text) > 2000 and not all(map(text.__contains__, needle)):
        return found
    at = text.find(needle)
    while at >= 0:
        found.append(at)
        at = text.find(needle, at + len(needle))
    return found


def with_line_numbers(text: str, offsets: list[int]) -> list[tuple[int, int]]:
    """The 0-based line of each of these ascending offsets, and the offset."""
    found = []
    line = last = 0
    for at in offsets:
        line, last = line + text.count("\n", last, at), at
        found.append((line, at))
    return found
