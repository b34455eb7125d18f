"""Add one element to a YAML list, and leave every other byte of it alone."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from sift_cli.install.edits import Shared


@dataclass
class YamlItem(Shared):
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

    def leftover(self, text: str) -> str | None:
        """A file of only comments is no list, and a host may not start on it."""
        return super().leftover(text) and (text if self._root(text) else f"{text}\n[]\n")

    def present(self, text: str) -> bool:
        return self._root(text) is not None and self.sign in (
            event.value for event in yaml.parse(text) if isinstance(event, yaml.ScalarEvent)
        )

    def _add(self, text: str) -> tuple[Any, Iterable[str]]:
        root, item = self._root(text), json.dumps(self.value, ensure_ascii=False)
        wanted = self._load(text) + self._load(f"[{item}]")
        if root and root.flow_style:
            wanted.insert(0, wanted.pop())
            at, inserted = text.index("[", root.start_mark.index) + 1, f"{item}, " if root.value else item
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
