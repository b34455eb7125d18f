"""Change one member of a JSON text, and leave every other byte of it alone."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sift_cli.core import json_members
from sift_cli.core.json_members import Member
from sift_cli.install.edits import Keyed, Keys, lookup


@dataclass
class _Json(Keyed):
    def _load(self, text: str) -> Any:
        return json.loads(text.strip() or "{}")

    def _at(self, text: str, keys: Keys) -> Any:
        return lookup(self._load(text), keys)

    def _create(self, text: str, value: Any) -> str:
        """Put the value under the keys, from the first that is missing."""
        text = text if text.strip() else "{}\n"
        for key in reversed(self.keys[self.depth + 1 :]):
            value = {key: value}
        parents, name = self.keys[: self.depth], self.keys[self.depth]
        if name in self._at(text, parents):  # it is null
            return _with_value(text, [*parents, name], value)
        return _with_member(text, parents, name, value)

    def _prune(self, text: str) -> str:
        for count in range(len(self.keys), self.depth, -1):
            if self._at(text, self.keys[:count]) in ({}, []):
                text = _without(text, self.keys[:count])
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
            edited = _with_value(text, self.keys, self.value)
        return self._data_with(text, self.value), [edited]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        if self.before is None:
            edited = self._prune(_without(text, self.keys))
        else:
            edited = _with_value(text, self.keys, self.before)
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
        return wanted, [_with_member(text, self.keys, None, self.value)]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        place, wanted = self._place(text) or [], self._load(text)
        del lookup(wanted, place[:-1])[place[-1]]
        return wanted, [self._prune(_without(text, place))]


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


def _find(text: str, keys: Keys) -> Member:
    """Of repeated keys the last one counts, as in the hosts."""
    member = Member("", 0, json_members.next_value(text, 0), len(text))
    for key in keys:
        member = {each.key: each for each in json_members.members(text, member.value_start)[0]}[key]
    return member


def _dumps(text: str, value: object, depth: int) -> tuple[str, str]:
    """The value in the text's own style, and the line break that goes before a member at that depth."""
    indent = re.search(r"\n([ \t]+)\S", text)
    if not indent and '"' in text and "\n" not in text.strip():
        return json.dumps(value, ensure_ascii=False), " "
    step = indent[1] if indent else "  "
    line_break = ("\r\n" if "\r\n" in text else "\n") + step * depth
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", line_break), line_break


def _with_member(text: str, keys: Keys, name: str | None, value: object) -> str:
    """Add a last member to the object at `keys`, or without a name to the array."""
    opening = _find(text, keys).value_start
    members, closing = json_members.members(text, opening)
    written, line_break = _dumps(text, value, len(keys) + 1)
    if name is not None:
        written = f"{json.dumps(name, ensure_ascii=False)}: {written}"
    if members:
        return f"{text[: members[-1].end]},{line_break}{written}{text[members[-1].end :]}"
    return text[: opening + 1] + line_break + written + _dumps(text, None, len(keys))[1] + text[closing:]


def _with_value(text: str, keys: Keys, value: object) -> str:
    member = _find(text, keys)
    return text[: member.value_start] + _dumps(text, value, len(keys))[0] + text[member.end :]


def _without(text: str, keys: Keys) -> str:
    opening = _find(text, keys[:-1]).value_start
    members, closing = json_members.members(text, opening)
    index = [each.start for each in members].index(_find(text, keys).start)
    if index:
        return text[: members[index - 1].end] + text[members[index].end :]
    if members[1:]:
        return text[: members[0].start] + text[members[1].start :]
    return text[: opening + 1] + text[closing:]
