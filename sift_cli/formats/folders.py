"""Files as an indented outline of their folders. What doesn't fit is counted by folder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from sift_cli.core import tokens
from sift_cli.formats.paths import GENERATED_FOLDERS

_ROW_CHARS = 300
_COUNT_TOKENS = 24
_DEEPEST = 100


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def quoted(name: str) -> str:
    """Names stand side by side in a row, so one with a space needs its ends marked."""
    return f'"{name}"' if " " in name and name[0] not in "'\"" else name


class Entry:
    """A file. `index` is the caller's own number for it, and `detail` follows its name."""

    __slots__ = ("crowded", "detail", "folder", "index", "name", "shown")

    def __init__(self, folder: Folder, name: str, index: int, detail: str) -> None:
        self.folder = folder
        self.name = name
        self.index = index
        self.detail = detail
        self.shown = False
        self.crowded = False  # counted even when there is room

    def label(self, prefix: str = "") -> str:
        return quoted(prefix + self.name) + self.detail


class Folder:
    """`name` ends with its separator. The root's is empty."""

    def __init__(self, name: str = "", parent: Folder | None = None) -> None:
        self.name = name
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.detail = ""
        self.files: list[Entry] = []
        self.folders: dict[str, Folder] = {}
        self.shown = parent is None
        self.crowded = False

    def child(self, name: str) -> Folder:
        if name not in self.folders:
            self.folders[name] = Folder(name, self)
        return self.folders[name]

    def add(self, name: str, index: int, detail: str = "") -> Entry:
        self.files.append(Entry(self, name, index, detail))
        return self.files[-1]

    def ancestry(self) -> list[Folder]:
        """The folders from the root down to this one."""
        return [*self.parent.ancestry(), self] if self.parent else [self]

    def walk(self) -> list[Folder]:
        """This folder and all below it, shallowest first."""
        found = [self]
        for folder in found:
            found += folder.folders.values()
        return found

    def hidden(self) -> list[Entry]:
        """The files that are counted here: its own, and those of folders that have no row."""
        closed = [below for child in self.folders.values() if not child.shown for below in child.walk()]
        return [entry for folder in (self, *closed) for entry in folder.files if not entry.shown]


class Row:
    """A row of the outline. `parent` is the row of the folder around it, or -1."""

    def __init__(self, text: str, parent: int, named: list[Entry]) -> None:
        self.text = text
        self.parent = parent
        self.named = named
        self.hidden: list[Entry] = []


class Outline:
    def __init__(self, separator: str = "/") -> None:
        self.root = Folder()
        self.separator = separator
        self._by_path = {"": self.root}
        self._room = 0.0
        self._rate = 0.0

    def folder(self, path: str) -> Folder:
        """`path` is empty or ends with the separator."""
        if path not in self._by_path:
            folder = self.root
            for name in path[:-1].split(self.separator, _DEEPEST):
                folder = folder.child(name + self.separator)
            self._by_path[path] = folder
        return self._by_path[path]

    def add(self, path: str, index: int, detail: str = "") -> Entry:
        cut = path.rfind(self.separator, 0, -1) + 1
        return self.folder(path[:cut]).add(path[cut:], index, detail)

    def name_all(self, room: float) -> bool:
        """Show every file outside the crowds, if that takes at most `room` tokens."""
        folders = [self.root]
        for folder in folders:
            if not folder.crowded:
                folders += folder.folders.values()
        files = [e for folder in folders if not folder.crowded for e in folder.files if not e.crowded]
        sample = " ".join([entry.label() for entry in files[:: len(files) // 200 + 1]])
        self._rate = tokens.estimate(sample) / len(sample) if sample else 0.3
        counts = {entry.folder for folder in folders for entry in folder.files if entry.crowded}
        counts.update(folder for folder in folders if folder.crowded)
        if self._cost(files) + self._cost(folders) + 2 * len(folders) + _COUNT_TOKENS * len(counts) > room:
            return False
        items: list[Entry | Folder] = [*folders, *files]
        for item in items:
            item.shown = True
        return True

    def fill(self, room: float, wanted: Callable[[], Iterable[Entry]] = list) -> None:
        """Show what `room` tokens allow: the `wanted` files, and then whole folders from the top down."""
        complete = self.name_all(room)
        self._room = room / 2
        if not complete or any(not e.shown for folder in self.root.walk() for e in folder.files):
            for entry in wanted():
                self._show([*entry.folder.ancestry(), entry])
        if complete:
            return
        self._room += room / 2 - _COUNT_TOKENS
        level = [self.root]
        late: list[list[Entry] | list[Folder]] = []
        while level:
            groups: list[list[Entry] | list[Folder]] = [list(folder.folders.values()) for folder in level]
            named = [[entry for entry in folder.files if not entry.crowded] for folder in level]
            late += [group for group in groups + sorted(named, key=len) if not self._show(group, share=0.5)]
            below = [child for folder in level for child in folder.folders.values()]
            level = [child for child in below if child.shown and not child.crowded]
        for position, group in enumerate(late):
            floor = self._room - self._room / min(len(late) - position, 20)
            for at in range(len(group)):
                if self._room <= floor or not self._show(group[at : at + 1]):
                    break

    def _cost(self, items: Iterable[Entry | Folder]) -> float:
        return sum([len(item.name) + len(item.detail) + 1 for item in items]) * self._rate

    def _show(self, items: Iterable[Entry | Folder], share: float = 1) -> bool:
        """Show all of `items` if they take at most that share of the room left."""
        new = [item for item in items if not item.shown]
        cost = self._cost(new) + _COUNT_TOKENS * sum([isinstance(item, Folder) for item in new])
        if cost > self._room * share and len(new) > 1 or cost > self._room:
            return False
        self._room -= cost
        for item in new:
            item.shown = True
        return True

    def mark_generated(self) -> None:
        """Make a crowd of each generated folder, unless it is what the reader asked to see."""
        top = self.root
        while len(top.folders) == 1 and not top.files:
            (top,) = top.folders.values()
        for folder in top.walk()[1:]:
            if folder.name[:-1] in GENERATED_FOLDERS and not (folder.parent and folder.parent.crowded):
                inside = folder.walk()
                if sum([len(below.files) for below in inside]) > 40:
                    for below in inside:
                        below.crowded = True

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        self._write(self.root, "", -1, rows)
        return rows

    def _write(self, folder: Folder, indent: str, parent: int, rows: list[Row]) -> None:
        path, folder = _chain(folder)
        labels = [(entry.label(), entry) for entry in folder.files if entry.shown]
        children = []
        for child in folder.folders.values():
            below, end = _chain(child)
            if child.shown and len(end.files) == 1 and end.files[0].shown and not (end.folders or end.detail):
                labels.append((end.files[0].label(below), end.files[0]))
            elif child.shown:
                children.append(child)
        head = f"{indent}{quoted(path)}{folder.detail}:" if path else ""
        inner = indent + "  " * bool(path)
        hidden = folder.hidden()
        for number, (text, named) in enumerate(_wrapped(labels)):
            if number == 0 and head:
                rows.append(Row(f"{head} {text}".rstrip(), parent, named))
                parent = len(rows) - 1
            elif text or hidden:
                rows.append(Row(inner + text, parent, named))
        if hidden:
            rows[-1].hidden = hidden
        for child in children:
            self._write(child, inner, parent, rows)


def _chain(folder: Folder) -> tuple[str, Folder]:
    """Folders that hold nothing but the next one make one path."""
    path = folder.name
    while len(folder.folders) == 1 and not folder.files and not folder.detail:
        (child,) = folder.folders.values()
        if not child.shown:
            break
        path, folder = path + child.name, child
    return path, folder


def _wrapped(labels: list[tuple[str, Entry]]) -> Iterator[tuple[str, list[Entry]]]:
    """At least one row of labels, with its entries."""
    joint = ", " if any(entry.detail for _, entry in labels) else " "
    start = size = 0
    for end, (label, _) in enumerate(labels, 1):
        size += len(label)
        if size > _ROW_CHARS and end < len(labels):
            yield joint.join([text for text, _ in labels[start:end]]), [e for _, e in labels[start:end]]
            start, size = end, 0
    yield joint.join([text for text, _ in labels[start:]]), [entry for _, entry in labels[start:]]


def census(
    paths: list[str], details: list[str], total: Callable[[list[int]], str], budget: float
) -> list[Row]:
    """Every file with its detail if most of `budget` allows, and otherwise a `total` for each folder."""
    outline = Outline("\\" if "\\" in paths[0] and "/" not in paths[0] else "/")
    for index, path in enumerate(paths):
        outline.add(path, index, " " + details[index])
    if not outline.name_all(budget * 0.85 - 100):
        outline.mark_generated()
        outline.fill(budget * 0.35)
    rows = outline.rows()
    for row in rows:
        if row.hidden:
            count = total([entry.index for entry in row.hidden])
            row.text = f"{row.text}, and {count}" if row.named else f"{row.text} {count}"
    return rows
