"""Read a listing into an outline of folders. Lines that name no file survive as `others`."""

from __future__ import annotations

from sift_cli.core.patterns import ANSI, lazy
from sift_cli.formats.shared.folders import Entry, Folder, Outline
from sift_cli.formats.shared.paths import looks_like_path

# Each locale has its own dates: `Mar  4`, `4. Mär`, `3月  4`, `Thg 3  4`, ` 3  4`, `4.3.`, `03-04`.
_MONTH = r"(?:[^\s\d]{2,10}(?: \d\d?(?= +\d\d? ))?|\d\d?[^\s\d]{0,2})"
_DAY = r"\d\d?[.日일]?"
_TIME = (
    rf"(?:{_MONTH} +{_DAY}|{_DAY} +{_MONTH}|\d\d?[.-] ?\d\d?\.?) +(?:\d\d?[:.]\d\d(?::\d\d \d{{4}})?|\d{{4}})"
    r"|\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::[\d.]+(?: [-+]\d{4})?)?)?"
)
# `tar -tv` writes `owner/group`, and no count of links.
_LONG = lazy(
    r"([-dlbcpsh][-rwxsStT]{9}[.+@]?) +(\d+ +|(?=\S+/))((?:\S+ +){0,3}?)((?:\d+, +)?\d[\d.,]*[A-Za-z]{0,2}) +"
    rf"({_TIME}) +(.+)"
)
_TOTAL = lazy(r"[^\s\d]{2,12} \d[\d.,]*[A-Za-z]?$")
_BRANCH = lazy(r"((?:[│| \xa0][ \xa0]{3})*)(?:[├└]──|[|`]--)[ \xa0](?:(\[[^\]]*\])  )?(.+)")
_COMPLAINTS = ("find: ", "ls: ", "tree: ", "fd: ", "[fd error]")
_DEEPEST = 100

# Mode, links, owner and group, size, and time.
Attributes = tuple[str, ...]


class Listing:
    """`in_order` unless the lines leave a folder and come back to it, as when they are sorted by time."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        sample = [line for line in lines[:300] if line]
        windows = sum(["\\" in line and "/" not in line for line in sample]) * 2 > len(sample)
        self.outline = Outline("\\" if windows else "/")
        self.others: list[int] = []
        self.attributes: dict[Entry, Attributes] = {}
        self.in_order = True
        self._current = self.outline.root
        self._left: set[Folder] = set()
        self.is_tree = sum([bool(_BRANCH.match(line)) for line in sample]) * 2 > len(sample)
        self.is_long = sum([bool(_LONG.match(line)) for line in sample]) * 4 > len(sample)
        self.has_headings = any(self._is_heading(at) for at in range(min(len(lines), 300)))
        if self.is_tree:
            self._read_tree()
        elif self.is_long or self.has_headings:
            self._read_ls()
        else:
            self._read_paths()

    def _is_heading(self, at: int) -> bool:
        line = self.lines[at]
        return (
            line.endswith(":")
            and len(line) > 1
            and (at == 0 or not self.lines[at - 1] or _is_markup(self.lines[at - 1]))
        )

    def _read_tree(self) -> None:
        # Each level's last entry becomes a folder if something is drawn below it.
        stack: list[Entry] = []
        for at, line in enumerate(self.lines):
            branch = _BRANCH.match(line)
            depth = len(branch[1]) // 4 + 1 if branch else 0
            if branch and depth <= min(len(stack), _DEEPEST):
                del stack[depth:]
                detail = " [" + " ".join(branch[2][1:].split()) if branch[2] else ""
                stack.append(self._as_folder(stack[-1]).add(branch[3], at, detail))
            elif not branch and line and at + 1 < len(self.lines) and _BRANCH.match(self.lines[at + 1]):
                stack = [self.outline.root.add(line, at)]
            elif line:
                self.others.append(at)

    def _as_folder(self, entry: Entry) -> Folder:
        siblings = entry.folder.files
        folder = entry.folder.child(entry.name.removesuffix("/") + "/")
        if siblings and siblings[-1] is entry:
            siblings.pop()
            folder.detail = entry.detail
        return folder

    def _read_ls(self) -> None:
        folder = self.outline.root
        for at, line in enumerate(self.lines):
            long = _LONG.match(line) if self.is_long else None
            if long:
                name, arrow, target = long[6].partition(" -> ")
                entry = folder.add(name, at) if folder.folder or "'" in name else self._add_path(name, at)
                entry.name += arrow + target
                self.attributes[entry] = tuple(
                    [" ".join(f.split()).replace(", ", ",") for f in long.groups()[:5]]
                )
            elif self._is_heading(at):
                folder = self.outline.folder(line[:-1].removesuffix("/") + "/")
            elif self.is_long and _TOTAL.match(line) and folder.folder and not folder.detail:
                folder.detail = f" ({line})"
            elif line and (self.is_long or line.startswith(_COMPLAINTS) or self._is_about_names(at)):
                self.others.append(at)
            elif line:
                folder.add(line, at)
        if not self.is_long:
            self._merge_folder_entries()

    def _is_about_names(self, at: int) -> bool:
        """Markup, what it encloses on one line, or a sentence."""
        line, around = self.lines[at], self.lines[max(0, at - 1) : at + 2 : 2]
        is_sentence = line.endswith(".") and line.count(" ") > 3
        return _is_markup(line) or is_sentence or (" " in line and all(map(_is_markup, around)))

    def _read_paths(self) -> None:
        for at, line in enumerate(self.lines):
            if line.startswith(_COMPLAINTS) or (" " in line and self._is_remark(line)) or _is_markup(line):
                self.others.append(at)
            elif line:
                self._add_path(line, at)
        self._merge_folder_entries()

    def _add_path(self, path: str, at: int) -> Entry:
        entry = self.outline.add(path, at)
        if entry.folder is not self._current and self.in_order:
            around = entry.folder.ancestry()
            self.in_order = self._left.isdisjoint(around)
            self._left.update(set(self._current.ancestry()).difference(around))
            self._current = entry.folder
        return entry

    def headings(self) -> list[int]:
        """Lines between the names that start another listing, such as a second `total`."""
        others = set(self.others)
        named = [at for at, line in enumerate(self.lines) if line and at not in others] if others else []
        between = [at for at in self.others if named and named[0] < at < named[-1] and at - 1 not in others]
        return [at for at in between if not self.lines[at].startswith(_COMPLAINTS)]

    def _is_remark(self, line: str) -> bool:
        start, separator, _ = line.replace(self.outline.separator, "/").partition("/")
        if ": " in line:  # what went wrong with a file
            return True
        # A tool's figures may end in a rate, such as `bytes/sec`.
        return "  " in start.strip() if separator else not looks_like_path(line.rpartition(" ")[2])

    def _merge_folder_entries(self) -> None:
        """A folder that has its own row needn't be named twice, if every folder was listed like that."""
        separator = self.outline.separator
        folders = self.outline.root.walk()
        doubles = {
            entry for folder in folders if folder.folders for entry in folder.files
            if entry.name.removesuffix(separator) + separator in folder.folders
        }  # fmt: skip
        top = min([entry.folder.depth for entry in doubles], default=0)
        if len(doubles) == sum([folder.depth > top for folder in folders]):
            for folder in {entry.folder for entry in doubles}:
                folder.files = [entry for entry in folder.files if entry not in doubles]


def is_listing(lines: list[str]) -> bool:
    lines = [ANSI.sub("", line[:1000]) if "\x1b" in line else line[:1000] for line in lines]
    listing = Listing(lines)
    files = listing.outline.root.all_files()
    strays = sum([not lines[at].startswith((*_COMPLAINTS, "<")) for at in listing.others])
    if len(files) < 3 or strays > 2 + len(files) // 10:
        return False
    if listing.is_long:
        return True
    names = [entry.name for entry in files]
    if listing.is_tree:
        # Package managers draw their dependencies in the same way.
        return sum([_is_package(name) for name in names]) * 2 < len(names)
    if listing.has_headings:
        return sum([" " not in name and name[-1] not in ":,;" for name in names]) > len(names) * 0.8 and (
            lines[0].startswith((".", "/")) or sum(map(looks_like_path, names)) * 2 > len(names)
        )
    return _are_paths([lines[entry.index] for entry in files])


def _are_paths(named: list[str]) -> bool:
    if sum(["," in line for line in named]) * 2 > len(named):
        return False  # a table
    if sum([len(line) in (64, 76) and "." not in line for line in named]) * 2 > len(named):
        return False  # Base64
    paths = sum(map(looks_like_path, named))
    if paths > len(named) * 0.9:
        return True
    # Bare names, as `ls` prints them, are single words in order.
    words = sum(
        [looks_like_path(line) or (" " not in line and looks_like_path(line + ".x")) for line in named]
    )
    if words < len(named) * 0.97 or sum([line.lower() != line.upper() for line in named]) < len(named) * 0.8:
        return False
    keys = ["".join(filter(str.isalnum, line)).lower() for line in named]
    return paths * 2 > len(named) or sum(map(str.__le__, keys, keys[1:])) > len(keys) * 0.85


def _is_markup(line: str) -> bool:
    return line.startswith(("<", "---", "==="))


def _is_package(name: str) -> bool:
    return name.rpartition("@")[2][:1].isdigit() and "@" in name or (" " in name and " -> " not in name)
