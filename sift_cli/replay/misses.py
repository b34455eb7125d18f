"""Find where a reply used text that its request, as sift would have sent it, didn't show."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from sift_cli.calls.call import ToolCall, values_in
from sift_cli.conversation import arguments
from sift_cli.conversation.names import Names

_TELLING_LINE = 20
_ESCAPES = str.maketrans("", "", "\\\"'")


class Text(NamedTuple):
    """Something that the model was given or wrote. `source` is its tool, or its role."""

    line: int
    source: str
    text: str


def plain(text: str) -> str:
    """A view may change spacing and quoting, and hide nothing by it."""
    return " ".join(text.replace("\\n", " ").replace("\\t", " ").translate(_ESCAPES).split())


def used_by(words: str, calls: Iterable[ToolCall], names: Names) -> list[str]:
    """The lines that a reply's edits quote, then the names in its words and calls."""
    lines, texts = [], [words]
    for call in calls:
        lines += [line for line in map(plain, arguments.quoted(call)) if len(line) >= _TELLING_LINE]
        texts += call.script.strings if call.script else values_in(call.arguments)
    return list(dict.fromkeys([*lines, *names.of("\n".join(texts))]))


class Context:
    """The texts of a conversation, and what a request shows of them."""

    def __init__(self) -> None:
        self._shown: list[str] = []
        self._all: list[tuple[str, Text]] = []
        self._hidden: list[tuple[str, Text]] = []  # in part or in whole

    def add(self, original: Text, view: str | None = None) -> None:
        entry = plain(original.text), original
        self._all.append(entry)
        self._shown.append(entry[0] if view is None else plain(view))
        if view is not None:
            self._hidden.append(entry)

    def replace_all(self, digest: str) -> None:
        self._shown, self._hidden = [plain(digest)], list(self._all)

    def missing(self, used: list[str]) -> list[tuple[str, Text]]:
        """For each text that would have to be fetched, the first thing that the reply used of it."""
        found: list[tuple[str, Text]] = []
        shown = self._shown[::-1]
        for fact in used if self._hidden else []:
            if any(fact in text for text in shown):
                continue
            if source := next((entry for entry in reversed(self._hidden) if fact in entry[0]), None):
                found.append((fact, source[1]))
                shown.append(source[0])
        return found
