"""The changes that `install` makes to a host's files. Each can be found again, and undone.

An edit works on a file's text, which is empty for a missing file. It raises ValueError for a text that
it can't parse, or can't change without changing other data in it.
Fields that don't compare are filled in by `apply`, for `revert`.
"""

from __future__ import annotations

import contextlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tomlkit.exceptions import TOMLKitError

Keys = Sequence[str | int]

MARK = "Written by `sift install`"


@dataclass
class Edit(ABC):
    path: str

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def present(self, text: str) -> bool: ...

    @abstractmethod
    def apply(self, text: str) -> str: ...

    @abstractmethod
    def revert(self, text: str) -> str:
        """The text as it is, if the edit isn't in it."""

    def leftover(self, text: str) -> str | None:
        """What stays of a file that `install` created, once it has this text. None removes it."""
        return None if text.strip() in ("", "{}") else text


@dataclass
class File(Edit):
    """A whole file of sift's own."""

    text: str

    def describe(self) -> str:
        return ""

    def present(self, text: str) -> bool:
        return text == self.text

    def apply(self, text: str) -> str:
        if text and MARK not in text:
            raise ValueError("sift didn't write it, and needs its name")
        return self.text

    def revert(self, text: str) -> str:
        return "" if text == self.text or MARK in text else text


@dataclass
class Shared(Edit):
    """An edit of a file that holds the user's data too. A new text must parse to just the wanted data."""

    @abstractmethod
    def _load(self, text: str) -> Any: ...

    @abstractmethod
    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        """The data with this edit, and texts that may hold it, the best first."""

    @abstractmethod
    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        """The same, without this edit."""

    def apply(self, text: str) -> str:
        return self._checked(*self._add(text), "adding")

    def revert(self, text: str) -> str:
        return self._checked(*self._remove(text), "removing") if self.present(text) else text

    def _checked(self, wanted: Any, texts: Iterable[str], doing: str) -> str:
        for text in texts:
            with contextlib.suppress(ValueError, TOMLKitError):
                if self._canonical(self._load(text)) == self._canonical(wanted):
                    return text
        raise ValueError(f"as it is written, {doing} {self.describe()} would change other settings")

    def _canonical(self, data: Any) -> str:
        """As text, 1 isn't true, and NaN is NaN."""
        return json.dumps(data, sort_keys=True, default=repr)


def lookup(document: Any, keys: Keys) -> Any:
    """The value under the keys, or None."""
    for depth, key in enumerate(keys):
        if isinstance(key, str) and not isinstance(document, dict):
            raise ValueError(f"{'.'.join(map(str, keys[:depth])) or 'the top level'} must be an object")
        if (document := document.get(key) if isinstance(key, str) else document[key]) is None:
            break
    return document


@dataclass
class Keyed(Shared):
    keys: list[str]
    value: Any
    # How many of the keys were there already. `revert` removes the others once they are empty.
    depth: int = field(default=0, compare=False)

    def describe(self) -> str:
        return ".".join(self.keys)

    def _measure(self, document: Any) -> None:
        found = [lookup(document, self.keys[: count + 1]) is not None for count in range(len(self.keys))]
        self.depth = sum(found)

    def _data_with(self, text: str, value: Any) -> Any:
        """The text's data with the value under the keys. None stands for no value."""
        data = table = self._load(text)
        for key in self.keys[:-1]:
            table[key] = table.get(key) or {}
            table = table[key]
        table[self.keys[-1]] = value
        return data

    def _canonical(self, data: Any) -> str:
        """On the way to the value, an empty member is as good as none."""
        for count in range(len(self.keys), 0, -1):
            if (parent := lookup(data, self.keys[: count - 1])) and not parent.get(self.keys[count - 1]):
                parent.pop(self.keys[count - 1], None)
        return super()._canonical(data)

    def _is_ours(self, value: Any) -> bool:
        """A server stays ours when the host or the user adds settings to it."""
        if isinstance(value, dict) and isinstance(self.value, dict):
            return all(value.get(name) == wanted for name, wanted in self.value.items())
        return bool(value == self.value)
