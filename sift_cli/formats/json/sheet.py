"""The rows of a JSON view while they are written, and the plan that they make."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.plan import Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.json.pointer import printable
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import WANTED, Reason
from sift_cli.formats.shared.records.selection import COUNT_OF_MATCHES


class Items:
    """What some rows hold, for the gap that hides them. `pointer` is the first item's."""

    __slots__ = ("count", "end", "names", "noun", "pointer")

    def __init__(self, count: int, noun: str, pointer: str | None, names: Sequence[str] = ()) -> None:
        self.count = count
        self.noun = noun
        self.pointer = pointer
        self.names = names
        self.end = 0


class Notes:
    """What speaks for a container's hidden items: their `names`, `counts` of matches, and a `summary`."""

    def __init__(self, names: Sequence[str] = (), counts: Sequence[str] = (), summary: str = "") -> None:
        self.names = names
        self.counts = counts
        self.summary = summary


class Sheet:
    """A frame is the rows that are shown whenever anything inside is: brackets, a table's header."""

    def __init__(self) -> None:
        self.rows: list[str] = []
        self.holes: set[int] = set()
        self.clipped = False
        self._items: dict[int, Items] = {}
        self._open: list[tuple[list[int], Items]] = []
        self._units: list[tuple[list[list[int]], Reason]] = []

    def add(self, text: str, items: Items, reason: Reason) -> None:
        self.open("", items, reason)
        self.frame(text)
        self.close()

    def remark(self, text: str, reason: Reason, items: Items | None = None) -> None:
        """A row about a container's items, which gives way to the wanted ones when room is short."""
        if text:
            self.add(
                text, items or Items(0, "", None), Reason(min(reason.score, WANTED) - 0.01, "about the items")
            )

    def summarise(self, notes: Notes, reason: Reason) -> None:
        for count in notes.counts:
            self.add(count, Items(0, "", None), COUNT_OF_MATCHES)
        self.remark(notes.summary, reason)

    def hide(self, items: Items) -> None:
        self._items[len(self.rows)] = items
        self.holes.add(len(self.rows))
        self.rows.append("")
        items.end = len(self.rows)

    def open(self, text: str, items: Items, reason: Reason) -> None:
        self._items[len(self.rows)] = items  # without text, the first child takes its place
        self._open.append(([], items))
        self._units.append(([frame for frame, _ in self._open], reason))
        if text:
            self.frame(text)

    def frame(self, text: str) -> None:
        self._open[-1][0].append(len(self.rows))
        self.rows.append(text)

    def close(self, text: str = "") -> None:
        if text:
            self.frame(text)
        self._open.pop()[1].end = len(self.rows)

    def plan(self, source: Source) -> Plan:
        plan = Plan(source, self.rows, free=True)
        plan.extracted = True  # the pins were found in the input, and have their units
        plan.lossy = self.clipped
        plan.selector = "--pointer /a/0"
        plan.holes = self.holes
        plan.describe = self._describe
        plan.units = [
            Unit(sorted([row for frame in frames for row in frame]), reason.tier, reason.why, reason.score)
            for frames, reason in self._units
        ]
        return plan

    def _describe(self, start: int, end: int) -> str:
        runs: list[Items] = []
        while start < end:
            items = self._items.get(start)
            if items is None or items.end > end:
                start += 1
                continue
            start = items.end
            if runs and runs[-1].noun == items.noun and _parent(runs[-1]) == _parent(items):
                last = runs.pop()
                names = [*last.names, *items.names] if last.names and items.names else []
                items = Items(last.count + items.count, last.noun, last.pointer, names)
            runs.append(items)
        return "; ".join([note(items) for items in runs if items.count])


def _parent(items: Items) -> str:
    return (items.pointer or "").rpartition("/")[0]


def note(items: Items, relation: str = "") -> str:
    text = counted(items.count, items.noun)
    if items.pointer is not None:
        text += f" {relation or ('at' if items.count == 1 else 'from')} {printable(items.pointer)}"
    return text + (f" ({', '.join(items.names)})" if items.names else "")
