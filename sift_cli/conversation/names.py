"""Identifiers and file names made of several words: those that a reader can't guess, but must have seen."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_WORD = lazy(r"\b[A-Za-z_][\w-]*+(?:\.[A-Za-z]\w*+)?")
_COMPOUND = lazy(r"[a-z][A-Z]|[^\W_][_.]+[^\W_]|[A-Za-z]\d")
_PLAIN_WORD = lazy(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_STEM = 6
_SHORTEST, _LONGEST = 8, 60
_LONGEST_SUFFIX = 5  # `cart.json` is one name; `cart.grandTotal` is two


class Names:
    """It remembers its verdict on each word."""

    def __init__(self) -> None:
        self._parts: dict[str, list[str]] = {}

    def of(self, text: str) -> list[str]:
        found = []
        for word in _WORD.findall(text):
            parts = self._parts.get(word)
            if parts is None:
                parts = self._parts[word] = _names_in(word) if len(word) >= _SHORTEST else []
            found += parts
        return found


def stems(text: str) -> list[str]:
    """The start of each word, also of those inside a name."""
    return [word[:_STEM].lower() for word in _PLAIN_WORD.findall(text)]


def _names_in(word: str) -> list[str]:
    owner, _, member = word.partition(".")
    parts = [owner, member] if len(member) > _LONGEST_SUFFIX else [word, owner] if member else [word]
    return [name for name in parts if _SHORTEST <= len(name) <= _LONGEST and _COMPOUND.search(name)]
