"""Files as an indented outline of their folders. What doesn't fit is counted by folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from sift_cli.core import tokens
from sift_cli.formats.shared.paths import GENERATED_FOLDERS

_ROW_CHARS = 300
_DEEPEST = 100
# What it costs to say how many files a closed folder has, and how many more an open one has.
_CLOSED_TOKENS = 10
_REST_TOKENS = 28
_SMALLEST_GENERATED = 20
_MOST_GENERATED_FOLDERS = 20


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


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
    """`name` ends with its separator. The root's is empty. A folder is `open` if anything in it is shown."""

    def __init__(self, name: str = "", parent: Folder | None = None) -> None:
        self.name = name
        self.folder = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.detail = ""
        self.files: list[Entry] = []
        self.folders: dict[str, Folder] = {}
        self.shown = self.open = parent is None
        self.crowded = False  # closed even when there is room

    def child(self, name: str) -> Folder:
        if name not in self.folders:
            self.folders[name] = Folder(name, self)
        return self.folders[name]

    def add(self, name: str, index: int, detail: str = "") -> Entry:
        self.files.append(Entry(self, name, index, detail))
        return self.files[-1]

    def ancestry(self) -> list[Folder]:
        """The folders from the root down to this one."""
        return [*self.folder.ancestry(), self] if self.folder else [self]

    def walk(self) -> list[Folder]:
        """This folder and all below it, shallowest first."""
        found = [self]
        for folder in found:
            found += folder.folders.values()
        return found

    def all_files(self) -> list[Entry]:
        return [entry for folder in self.walk() for entry in folder.files]

    def chain(self) -> list[Folder]:
        """This folder, and those below it for as long as each holds nothing but the next."""
        found = [self]
        while len(found[-1].folders) == 1 and not (found[-1].files or found[-1].detail):
            found += found[-1].folders.values()
        return found


Item = Entry | Folder
# A name in a row, and the files that it stands for.
Label = tuple[str, list[Entry]]
Total = Callable[[list[Entry]], str]  # says what a closed folder holds


class Row:
    """A row of the outline. `parent` is the row of the folder around it, or -1.

    `files` are those that the row names or counts. A folder's `last` row also has the `rest` of them.
    """

    def __init__(self, text: str, parent: int, files: list[Entry]) -> None:
        self.text = text
        self.parent = parent
        self.files = files
        self.last = False
        self.rest: list[Entry] = []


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

    def mark_generated(self) -> None:
        """Make a crowd of each generated folder, unless such folders are all that the reader asked to see."""
        own = self.root.chain()[-1:]
        generated: list[Folder] = []
        for parent in own:
            for folder in parent.folders.values():
                (generated if folder.name[:-1] in GENERATED_FOLDERS else own).append(folder)
        for folder in generated if any(parent.files for parent in own) else ():
            if len(folder.all_files()) > _SMALLEST_GENERATED:
                # The first level of a build's output is few names, and says what was built.
                few = len(folder.folders) + len(folder.files) <= _MOST_GENERATED_FOLDERS
                for crowd in folder.folders.values() if few and folder.name[0] != "." else [folder]:
                    crowd.crowded = True

    def name_all(self, room: float) -> bool:
        """Show every file outside the crowds, if that takes at most `room` tokens."""
        folders = [self.root]
        for folder in folders:
            if not folder.crowded:
                folders += folder.folders.values()
        files = [e for folder in folders if not folder.crowded for e in folder.files if not e.crowded]
        sample = " ".join([entry.label() for entry in files[:: len(files) // 200 + 1]])
        self._rate = tokens.estimate(sample) / len(sample) if sample else 0.3
        with_rest = {entry.folder for folder in folders for entry in folder.files if entry.crowded}
        with_rest.update([folder.folder for folder in folders if folder.crowded and folder.folder])
        items: list[Item] = [*folders, *files]
        self._room = room - self._names_cost(items) - 2 * len(folders) - _REST_TOKENS * len(with_rest)
        if self._room < 0:
            self._room = room - _REST_TOKENS
            return False
        for item in items:
            item.shown = True
            if item.folder:
                item.folder.open = True
        return True

    def show_wanted(self, entries: Sequence[Entry], room: float) -> None:
        """After `name_all`, spend up to `room` tokens on these files, and on the folders around them."""
        spare = self._room - room
        self._room = room
        for entry in entries:
            self._show([*entry.folder.ancestry(), entry])
        self._room += spare

    def fill(self, room: float) -> None:
        """After `name_all` failed: show whole levels of folders from the top down, and then single names."""
        self._room = min(self._room, room)
        self._show(self.root.chain())
        level = self.root.chain()[-1:]
        late: list[Sequence[Item]] = []
        while level:
            groups: list[Sequence[Item]] = [list(folder.folders.values()) for folder in level]
            groups += [[entry for entry in folder.files if not entry.crowded] for folder in level]
            groups.sort(
                key=lambda group: -len(group) if group and isinstance(group[0], Folder) else len(group)
            )
            late += [group for group in groups if not self._show(group, share=0.7)]
            below = [child for folder in level for child in folder.folders.values()]
            level = [child.chain()[-1] for child in below if child.shown and not child.crowded]
        for position, group in enumerate(late):
            floor = self._room - self._room / min(len(late) - position, 4)
            for item in sorted(
                group, key=lambda item: -len(item.all_files()) if isinstance(item, Folder) else 0
            ):
                if self._room <= floor or not self._show([item]):
                    break

    def show_crowds(self, share: float) -> None:
        """Last of all, spend that share of the room left on the files in crowds."""
        self._room *= share
        for folder in self.root.walk():
            for entry in folder.files if folder.open else ():
                if not self._show([entry]):
                    return

    def _names_cost(self, items: Sequence[Item]) -> float:
        return sum([len(item.name) + len(item.detail) + 1 for item in items]) * self._rate

    def _show(self, items: Sequence[Item], share: float = 1) -> bool:
        """Show all of `items` if they take at most that share of the room left."""
        ends = [item.chain() if isinstance(item, Folder) else [item] for item in items if not item.shown]
        new: list[Item] = list({item: None for end in ends for item in end})
        opened = {item.folder for item in new if item.folder and not item.folder.open}
        counts = sum([len(folder.files) + len(folder.folders) > 1 for folder in opened]) * _REST_TOKENS
        closed = sum([isinstance(item, Folder) and item not in opened for item in new]) * _CLOSED_TOKENS
        cost = self._names_cost(new) + counts + closed
        if new and cost > self._room * share:
            return False
        self._room -= cost
        for item in new:
            item.shown = True
        for folder in opened:
            folder.open = True
        return True

    def rows(self, total: Total) -> list[Row]:
        rows: list[Row] = []
        _write(self.root, "", -1, rows, total)
        return rows


def _joined(folder: Folder) -> tuple[str, Folder]:
    chain = [link for link in folder.chain() if link.shown]
    return "".join([link.name for link in chain]), chain[-1]


def _labels(folder: Folder, total: Total) -> tuple[list[Label], list[Entry], list[Folder]]:
    """What a folder's row names, the files that it hides, and the folders that need rows of their own."""
    labels = [(entry.label(), [entry]) for entry in folder.files if entry.shown]
    rest = [entry for entry in folder.files if not entry.shown]
    children = []
    for child in folder.folders.values():
        if not child.shown:
            rest += child.all_files()
            continue
        below, end = _joined(child)
        if not end.open:
            files = end.all_files()
            labels.append((quoted(below) + end.detail + (f" ({total(files)})" if files else ""), files))
        elif len(end.files) == 1 and not (end.folders or end.detail):
            labels.append((end.files[0].label(below), end.files))
        else:
            children.append(child)
    return labels, rest, children


def _write(top: Folder, indent: str, parent: int, rows: list[Row], total: Total) -> None:
    path, folder = _joined(top)
    labels, rest, children = _labels(folder, total)
    inner = indent + "  " if path else indent
    for number, (text, files) in enumerate(_wrapped(labels)):
        if number == 0 and path:
            rows.append(Row(f"{indent}{quoted(path)}{folder.detail}: {text}".rstrip(), parent, files))
            parent = len(rows) - 1
        elif text or rest:
            rows.append(Row(inner + text, parent, files))
    if path or labels or rest:
        rows[-1].last, rows[-1].rest = True, rest
    for child in children:
        _write(child, inner, parent, rows, total)


def _wrapped(labels: list[Label]) -> Iterator[Label]:
    """The labels joined into at least one row."""
    joint = ", " if any(entry.detail for _, files in labels for entry in files[:1]) else " "
    start = size = 0
    for end in range(1, max(1, len(labels)) + 1):
        size += len(labels[end - 1][0]) if labels else 0
        if size > _ROW_CHARS or end >= len(labels):
            row = labels[start:end]
            yield joint.join([text for text, _ in row]), [entry for _, files in row for entry in files]
            start, size = end, 0


def census(
    paths: list[str], details: list[str], total: Callable[[list[int]], str], budget: float
) -> list[Row]:
    """Every file with its detail if most of `budget` allows, and otherwise a `total` for each folder."""
    outline = Outline("\\" if "\\" in paths[0] and "/" not in paths[0] else "/")
    for index, path in enumerate(paths):
        outline.add(path, index, " " + details[index])
    if not outline.name_all(budget * 0.85 - 100):
        outline.mark_generated()
        outline.fill(budget * 0.4)

    def total_of(entries: list[Entry]) -> str:
        return total([entry.index for entry in entries])

    rows = outline.rows(total_of)
    for row in rows:
        if row.rest:
            row.text = f"{row.text}{', and ' if row.files else ' ' if row.text else ''}{total_of(row.rest)}"
    return rows
