"""Searching text. Patterns compile on first use, since compiling them all would double start-up."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from ahocorasick_rs import BytesAhoCorasick, MatchKind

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


def ascii_lower(text: str) -> bytes:
    """One byte for each character, so offsets hold."""
    return text.encode("ascii", "replace").lower()


class Needles:
    """Finds many ASCII words in one pass, thirty times as fast as looking for each."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)

    @cached_property
    def _automaton(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([word.lower().encode() for word in self._words], MatchKind.LeftmostFirst)

    def find(self, lower: bytes) -> list[tuple[int, str]]:
        """Each offset and word in what `ascii_lower` gave."""
        return [(at, self._words[index]) for index, at, _ in self._automaton.find_matches_as_indexes(lower)]


def positions(text: str, needle: str) -> list[int]:
    """Every offset of `needle`: much faster than a pattern with alternatives."""
    found: list[int] = []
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
