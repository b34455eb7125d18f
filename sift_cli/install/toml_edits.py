"""Set one value of a TOML file, and keep the rest of it with its comments."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from sift_cli.install.edits import MARK, Keyed, lookup

_SET_ASIDE = "# before sift: "


@dataclass
class TomlValue(Keyed):
    """A value or a table. One that it replaces comes back."""

    before: Any = field(default=None, compare=False)
    appended: str = field(default="", compare=False)

    def _load(self, text: str) -> Any:
        return _load(text)

    def present(self, text: str) -> bool:
        return self._is_ours(lookup(self._load(text), self.keys))

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        self._measure(self._load(text))
        self.before = lookup(self._load(text), self.keys)
        # tomlkit may move comments and keys between tables, so a plain ending comes first.
        ending = ("\n" if text else "") + self._set("", self.value)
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
class TomlDefault(Keyed):
    """A top-level value, unless the user has one. It is the first line, and marked as sift's."""

    def _load(self, text: str) -> Any:
        return _load(text)

    def _line(self, text: str) -> str:
        ending = "\r\n" if "\r\n" in text else "\n"
        return f"{self.keys[0]} = {tomlkit.item(self.value).as_string()}  # {MARK}{ending}"

    def present(self, text: str) -> bool:
        return self.keys[0] in self._load(text)

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        return self._data_with(text, self.value), [self._line(text) + text]

    def _remove(self, text: str) -> tuple[Any, Iterable[str]]:
        without = text.replace(self._line(text), "", 1)
        return self._load(text) if without == text else self._data_with(text, None), [without]


def _load(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except ValueError:  # it may be TOML 1.1
        return tomlkit.parse(text).unwrap()
