"""The changes that `install` makes to a host's files. Each can be found again, and undone.

An edit works on a file's text, which is empty for a missing file. It raises ValueError for a text that
it can't parse. Fields that don't compare are filled in by `apply`, for `revert`.
"""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import tomlkit
import yaml

from sift_cli.agents import jsontext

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


def lookup(document: Any, keys: jsontext.Keys) -> Any:
    """The value under the keys, or None."""
    for depth, key in enumerate(keys):
        if isinstance(key, str) and not isinstance(document, dict):
            raise ValueError(f"{'.'.join(map(str, keys[:depth])) or 'the top level'} must be an object")
        if (document := document.get(key) if isinstance(key, str) else document[key]) is None:
            break
    return document


@dataclass
class _Keyed(Edit):
    keys: list[str]
    value: Any
    # How many of the keys were there already. `revert` removes the others once they are empty.
    depth: int = field(default=0, compare=False)

    def describe(self) -> str:
        return ".".join(self.keys)

    def _measure(self, document: Any) -> None:
        found = [lookup(document, self.keys[: count + 1]) is not None for count in range(len(self.keys))]
        self.depth = sum(found)

    def _is_ours(self, value: Any) -> bool:
        """A server stays ours when the host or the user adds settings to it."""
        if isinstance(value, dict) and isinstance(self.value, dict):
            return all(value.get(name) == wanted for name, wanted in self.value.items())
        return bool(value == self.value)


@dataclass
class _Json(_Keyed):
    def _at(self, text: str, keys: jsontext.Keys) -> Any:
        return lookup(json.loads(text.strip() or "{}"), keys)

    def _create(self, text: str, value: Any) -> str:
        """Put the value under the keys, from the first that is missing."""
        text = text if text.strip() else "{}\n"
        for key in reversed(self.keys[self.depth + 1 :]):
            value = {key: value}
        parents, name = self.keys[: self.depth], self.keys[self.depth]
        if name in self._at(text, parents):  # it is null
            return jsontext.replace(text, [*parents, name], value)
        return jsontext.add(text, parents, name, value)

    def _prune(self, text: str) -> str:
        for count in range(len(self.keys), self.depth, -1):
            if self._at(text, self.keys[:count]) in ({}, []):
                text = jsontext.remove(text, self.keys[:count])
        return text


@dataclass
class JsonValue(_Json):
    """A member of an object. One that it replaces comes back."""

    before: Any = field(default=None, compare=False)

    def present(self, text: str) -> bool:
        return self._is_ours(self._at(text, self.keys))

    def apply(self, text: str) -> str:
        self._measure(self._at(text, []))
        self.before = self._at(text, self.keys)
        if self.before is None:
            return self._create(text, self.value)
        return jsontext.replace(text, self.keys, self.value)

    def revert(self, text: str) -> str:
        if not self.present(text):
            return text
        if self.before is None:
            return self._prune(jsontext.remove(text, self.keys))
        return jsontext.replace(text, self.keys, self.before)


@dataclass
class JsonItem(_Json):
    """An element of an array."""

    def describe(self) -> str:
        return f"{self.value} in {super().describe()}" if isinstance(self.value, str) else super().describe()

    def _items(self, text: str) -> list[Any]:
        items = self._at(text, self.keys)
        if items is not None and not isinstance(items, list):
            raise ValueError(f"{'.'.join(self.keys)} must be a list")
        return items or []

    def _place(self, text: str) -> list[str | int] | None:
        items = self._items(text)
        return [*self.keys, items.index(self.value)] if self.value in items else None

    def present(self, text: str) -> bool:
        return self._place(text) is not None

    def apply(self, text: str) -> str:
        self._measure(self._at(text, []))
        if self.depth < len(self.keys):
            return self._create(text, [self.value])
        return jsontext.add(text, self.keys, None, self.value)

    def revert(self, text: str) -> str:
        place = self._place(text)
        return self._prune(jsontext.remove(text, place)) if place else text


@dataclass
class Hook(JsonItem):
    """A group of one command hook. It is known by its command, since the user may add to the group."""

    @property
    def command(self) -> str:
        return str(self.value["hooks"][0]["command"])

    def _place(self, text: str) -> list[str | int] | None:
        for index, group in enumerate(self._items(text)):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for inner, hook in enumerate(hooks if isinstance(hooks, list) else []):
                if isinstance(hook, dict) and hook.get("command") == self.command:
                    return [*self.keys, index] if hooks == [hook] else [*self.keys, index, "hooks", inner]
        return None


@dataclass
class TomlValue(_Keyed):
    """A value or a table. One that it replaces comes back."""

    before: Any = field(default=None, compare=False)
    appended: str = field(default="", compare=False)

    def present(self, text: str) -> bool:
        return self._is_ours(lookup(tomlkit.parse(text).unwrap(), self.keys))

    def apply(self, text: str) -> str:
        document = tomlkit.parse(text).unwrap()
        self._measure(document)
        self.before = lookup(document, self.keys)
        edited = self._set(text, self.value)
        # tomlkit gives a table the comments that follow it, so a plain ending is safer to take off again.
        ending = "\n" * bool(text) + self._set("", self.value)
        ending = ending.replace("\n", "\r\n") if "\r\n" in text else ending
        self.appended = ending if _same_toml(text + ending, edited) else ""
        return text + ending if self.appended else edited

    def revert(self, text: str) -> str:
        if not self.present(text):
            return text
        edited = self._set(text, self.before)
        tables = rf"(?m)^\[{re.escape('.'.join(self.keys))}[].].*\n?(?:(?!\[).*\n?)*"
        cuts = [text.replace(self.appended, "", 1), re.sub(tables, _comments, text)]
        return next((cut for cut in cuts if _same_toml(cut, edited)), edited)

    def _set(self, text: str, value: Any) -> str:
        document = tomlkit.parse(text)
        table: Any = document
        for key in self.keys[:-1]:
            table = table.setdefault(key, {})
        if value is None:
            del table[self.keys[-1]]
        elif isinstance(value, dict) and isinstance(old := table.get(self.keys[-1]), dict):
            for name in set(old) - set(value):
                del old[name]
            old.update(value)
        else:
            table[self.keys[-1]] = value
        if len(self.keys) > 1 and not self.depth and not document[self.keys[0]]:
            del document[self.keys[0]]
        return tomlkit.dumps(document)


def _comments(table: re.Match[str]) -> str:
    return "".join(line for line in table[0].splitlines(keepends=True) if line.lstrip().startswith("#"))


def _same_toml(text: str, valid: str) -> bool:
    try:
        return tomlkit.parse(text).unwrap() == tomlkit.parse(valid).unwrap()
    except tomlkit.exceptions.TOMLKitError:
        return False


@dataclass
class YamlItem(Edit):
    """An element of the list at the top, written on one line as JSON. `sign` is a text that only it has."""

    value: Any
    sign: str

    def describe(self) -> str:
        return "sift's entry"

    def _root(self, text: str) -> yaml.SequenceNode | None:
        try:
            root = yaml.compose(text, yaml.SafeLoader)  # not loaded, since hosts have their own tags
        except yaml.YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from None
        if root is not None and not isinstance(root, yaml.SequenceNode):
            raise ValueError("the top level must be a list")
        return root

    def is_empty(self, text: str) -> bool:
        return self._root(text) is None

    def present(self, text: str) -> bool:
        return not self.is_empty(text) and self.sign in (
            event.value for event in yaml.parse(text) if isinstance(event, yaml.ScalarEvent)
        )

    def apply(self, text: str) -> str:
        root, item = self._root(text), json.dumps(self.value, ensure_ascii=False)
        if root and root.flow_style:
            at, inserted = root.start_mark.index + 1, item + ", " * bool(root.value)
        else:
            at, column = (root.end_mark.index, root.start_mark.column) if root else (len(text), 0)
            line_break = "\r\n" if "\r\n" in text else "\n"
            line = f"{' ' * column}- {item}"
            inserted = line + line_break if text[at - 1 : at] in ("", "\n") else line_break + line
        return text[:at] + inserted + text[at:]

    def revert(self, text: str) -> str:
        item = re.escape(json.dumps(self.value, ensure_ascii=False))
        text = re.sub(rf"(?m)^ *- {item}\r?\n|\r?\n *- {item}\Z|(?<=\[){item}(?:, )?", "", text)
        if self.present(text):
            raise ValueError(f"{self.describe()} was rewritten, so remove it by hand")
        return text


KINDS = {kind.__name__: kind for kind in (File, JsonValue, JsonItem, Hook, TomlValue, YamlItem)}
