"""The changes that `install` makes to a host's files. Each can be found again, and undone.

An edit works on a file's text, which is empty for a missing file. It raises ValueError for a text that
it can't parse, or can't change without changing other data in it.
Fields that don't compare are filled in by `apply`, for `revert`.
"""

from __future__ import annotations

import contextlib
import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tomlkit
import yaml

from sift_cli.install import jsontext

MARK = "Written by `sift install`"
_SET_ASIDE = "# before sift: "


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


@dataclass
class _Shared(Edit):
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
            with contextlib.suppress(ValueError, tomlkit.exceptions.TOMLKitError):
                if self._canonical(self._load(text)) == self._canonical(wanted):
                    return text
        raise ValueError(f"as it is written, {doing} {self.describe()} would change other settings")

    def _canonical(self, data: Any) -> str:
        """As text, 1 isn't true, and NaN is NaN."""
        return json.dumps(data, sort_keys=True, default=repr)


def lookup(document: Any, keys: jsontext.Keys) -> Any:
    """The value under the keys, or None."""
    for depth, key in enumerate(keys):
        if isinstance(key, str) and not isinstance(document, dict):
            raise ValueError(f"{'.'.join(map(str, keys[:depth])) or 'the top level'} must be an object")
        if (document := document.get(key) if isinstance(key, str) else document[key]) is None:
            break
    return document


@dataclass
class _Keyed(_Shared):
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


@dataclass
class _Json(_Keyed):
    def _load(self, text: str) -> Any:
        return json.loads(text.strip() or "{}")

    def _at(self, text: str, keys: jsontext.Keys) -> Any:
        return lookup(self._load(text), keys)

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

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        self._measure(self._load(text))
        self.before = self._at(text, self.keys)
        if self.before is None:
            edited = self._create(text, self.value)
        else:
            edited = jsontext.replace(text, self.keys, self.value)
        return self._data_with(text, self.value), [edited]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        if self.before is None:
            edited = self._prune(jsontext.remove(text, self.keys))
        else:
            edited = jsontext.replace(text, self.keys, self.before)
        return self._data_with(text, self.before), [edited]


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

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        self._measure(self._load(text))
        wanted = self._data_with(text, [*self._items(text), self.value])
        if self.depth < len(self.keys):
            return wanted, [self._create(text, [self.value])]
        return wanted, [jsontext.add(text, self.keys, None, self.value)]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        place, wanted = self._place(text) or [], self._load(text)
        del lookup(wanted, place[:-1])[place[-1]]
        return wanted, [self._prune(jsontext.remove(text, place))]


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

    def _load(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except ValueError:  # it may be TOML 1.1
            return tomlkit.parse(text).unwrap()

    def present(self, text: str) -> bool:
        return self._is_ours(lookup(self._load(text), self.keys))

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        self._measure(self._load(text))
        self.before = lookup(self._load(text), self.keys)
        # tomlkit may move comments and keys between tables, so a plain ending comes first.
        ending = "\n" * bool(text) + self._set("", self.value)
        self.appended = ending.replace("\n", "\r\n") if "\r\n" in text else ending
        rest = text if self.before is None else self._replace_lines(text, _SET_ASIDE + r"\g<0>")
        return self._data_with(text, self.value), self._or_set([rest + self.appended], text, self.value)

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        cuts = [text.replace(self.appended, "", 1), self._replace_lines(text, "")]
        restored = [re.sub(f"(?m)^{_SET_ASIDE}", "", cut) for cut in cuts]
        return self._data_with(text, self.before), self._or_set(restored + cuts, text, self.before)

    def _replace_lines(self, text: str, template: str) -> str:
        """Replace each line that seems to define the value, other than comments."""
        *parents, name = [rf"""[ \t]*["']?{re.escape(key)}["']?[ \t]*""" for key in self.keys]
        above = "".join(rf"{parent}\." for parent in parents)
        own = rf"(?m)^[ \t]*\[{above}{name}[].].*\n?(?:(?![ \t]*\[).*\n?)*|^(?:{above})?{name}[.=].*\n?"
        return re.sub(own, lambda lines: re.sub(r"(?m)^[ \t]*[^#\s].*\n?", template, lines[0]), text)

    def _or_set(self, texts: list[str], text: str, value: Any) -> Iterator[str]:
        yield from texts
        yield self._set(text, value)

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


@dataclass
class YamlItem(_Shared):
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

    def _load(self, text: str) -> Any:
        root = self._root(text)
        return [_plain(node) for node in root.value] if root else []

    def is_empty(self, text: str) -> bool:
        return self._root(text) is None

    def present(self, text: str) -> bool:
        return not self.is_empty(text) and self.sign in (
            event.value for event in yaml.parse(text) if isinstance(event, yaml.ScalarEvent)
        )

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        root, item = self._root(text), json.dumps(self.value, ensure_ascii=False)
        wanted = self._load(text) + self._load(f"[{item}]")
        if root and root.flow_style:
            wanted.insert(0, wanted.pop())
            at, inserted = text.index("[", root.start_mark.index) + 1, item + ", " * bool(root.value)
        else:
            at, column = (root.end_mark.index, root.start_mark.column) if root else (len(text), 0)
            line_break = "\r\n" if "\r\n" in text else "\n"
            line = f"{' ' * column}- {item}"
            inserted = line + line_break if text[at - 1 : at] in ("", "\n") else line_break + line
        return wanted, [text[:at] + inserted + text[at:]]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        written = json.dumps(self.value, ensure_ascii=False)
        item, own = re.escape(written), self._load(f"[{written}]")
        edited = re.sub(rf"(?m)^ *- {item}\r?\n|\r?\n *- {item}\Z|(?<=\[){item}(?:, )?", "", text)
        if self.present(edited):
            raise ValueError(f"{self.describe()} was rewritten, so remove it by hand")
        return [each for each in self._load(text) if each not in own], [edited]


def _plain(node: Any) -> Any:
    """A YAML node's tags and values."""
    if isinstance(node, yaml.Node):
        return [node.tag, _plain(node.value)]
    return node if isinstance(node, str) else [_plain(each) for each in node]


KINDS = {kind.__name__: kind for kind in (File, JsonValue, JsonItem, Hook, TomlValue, YamlItem)}
