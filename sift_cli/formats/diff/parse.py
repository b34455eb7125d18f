"""Read a unified diff into files and hunks. Lines that belong to neither survive as `others`."""

from __future__ import annotations

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.formats.diff.headers import GIT_HEADERS, preamble, starts_file

_HUNK = lazy(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@|(@@@+) -")
_BODY = lazy(r"[ +\-\\]*")
_FACTS = (
    "old mode", "new mode", "deleted file mode", "new file mode", "rename from", "rename to", "copy from",
    "copy to", "similarity index", "dissimilarity index", "index", "mode", "Binary files",
)  # fmt: skip
_FACT_STARTS = tuple(fact + " " for fact in _FACTS)
_NOWHERE = "/dev/null"


class Hunk:
    """Lines `start` up to `end`, the first of them the `@@` line. `intact` if that line's counts hold."""

    __slots__ = ("end", "intact", "start")

    def __init__(self, start: int, end: int, intact: bool) -> None:
        self.start = start
        self.end = end
        self.intact = intact


class File:
    """The header is lines `start` up to `body`, and the changes go on up to `end`."""

    def __init__(self, start: int) -> None:
        self.start = self.body = self.end = start
        self.path = self.old_path = ""
        self.notes: list[str] = []
        self.hunks: list[Hunk] = []
        self.added = self.removed = 0
        self.binary = False


class Diff:
    """`signs` has a character for each line: `+`, `-`, space or `\\` in a hunk, and `.` elsewhere."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.files: list[File] = []
        self.others: list[int] = []
        self._firsts = "".join([line[:1] or " " for line in lines])
        self._signs: list[str] = []
        at = 0
        while at < len(lines):
            if self._firsts[at] in "d-I" and starts_file(lines, at):
                at = self._file(at)
            else:
                self.others.append(at)
                self._signs.append(".")
                at += 1
        self.signs = "".join(self._signs)
        if not self.files:
            raise MalformedError("not a unified diff")

    def _file(self, start: int) -> int:
        file = File(start)
        at = file.body = self._header(file)
        if self.lines[at : at + 1] == ["GIT binary patch"]:
            file.binary = True
            at = self._binary_end(at + 1)
        self._signs.append("." * (at - start))
        while self._firsts[at : at + 1] == "@" and (header := _HUNK.match(self.lines[at])):
            if header[3]:
                signs, intact = self._merge_hunk(at + 1, len(header[3]) - 1), True
            else:
                signs, intact = self._hunk(at + 1, int(header[1] or 1), int(header[2] or 1))
            added, removed = signs.count("+"), signs.count("-")
            end = at + 1 + len(signs)
            if not (added or removed or header[3] or end == len(self.lines)):
                raise MalformedError("a word diff, or a hunk without changes")
            file.hunks.append(Hunk(at, end, intact))
            file.added += added
            file.removed += removed
            self._signs += [".", signs]
            at = end
        if file.hunks and not file.hunks[-1].intact and at == len(self.lines):
            file.notes.append("last hunk incomplete")
        file.end = at
        self.files.append(file)
        return at

    def _binary_end(self, at: int) -> int:
        lines = self.lines
        while at < len(lines) and lines[at].startswith(("literal ", "delta ")):
            while at < len(lines) and lines[at]:
                at += 1
            at += 1
        return min(at, len(lines))

    def _hunk(self, start: int, old: int, new: int) -> tuple[str, bool]:
        """The signs of a hunk's lines. Its counts decide, since a removed `-- x` looks like a header."""
        run = _BODY.match(self._firsts, start, start + old + new + 3)
        signs = run[0] if run else ""
        context = signs.count(" ")
        if (context + signs.count("-"), context + signs.count("+")) == (old, new):
            return signs, True
        for size, sign in enumerate(signs):
            if old == new == 0 and sign != "\\":
                if self._ends_hunk(start + size):
                    return signs[:size], True
                break
            old -= sign in " -"
            new -= sign in " +"
        # The counts are wrong, as in a patch that was edited or cut.
        end = start
        while self._firsts[end : end + 1] in tuple(" +-\\") and not starts_file(self.lines, end):
            end += 1
        return self._firsts[start:end], False

    def _ends_hunk(self, at: int) -> bool:
        line = self.lines[at]
        return line[:1] not in ("+", "-") or line in ("-- ", "--", "---") or starts_file(self.lines, at)

    def _merge_hunk(self, start: int, parents: int) -> str:
        signs = []
        for at in range(start, len(self.lines)):
            columns = self.lines[at][:parents]
            if not columns or columns.strip(" +-"):
                break
            signs.append("+" if "+" in columns else "-" if "-" in columns else " ")
        return "".join(signs)

    def _header(self, file: File) -> int:
        lines, at = self.lines, file.start
        first = lines[at]
        from_git = first.startswith(GIT_HEADERS)
        if from_git and self._firsts.startswith("i-+@", at + 1) and (path := _git_path(first)):
            file.path = path  # the usual header, which says nothing more
            return at + 4
        at += preamble(first)
        facts, at = _facts(lines, at) if from_git else ({}, at)
        old = new = ""
        if [line[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]:
            old, new = (line[4:].partition("\t")[0] for line in lines[at : at + 2])
            at += 2
        if from_git and old.startswith("a/") and new.startswith("b/"):
            old, new = old[2:], new[2:]
        file.binary = "Binary files" in facts
        file.notes = _notes(facts, old, new)
        file.path = facts.get("rename to") or facts.get("copy to") or (_git_path(first) if from_git else "")
        if not file.path:
            file.path = (old if new == _NOWHERE else new) or first.split(" ", 2)[-1]
            file.old_path = "" if old in (_NOWHERE, file.path) else old
        return at


def _facts(lines: list[str], at: int) -> tuple[dict[str, str], int]:
    """What git's header says from this line on, and where that ends."""
    facts = {}
    while at < len(lines) and lines[at].startswith(_FACT_STARTS):
        fact = next(fact for fact in _FACTS if lines[at].startswith(fact))
        facts[fact] = lines[at][len(fact) + 1 :]
        at += 1
    return facts, at


def _git_path(line: str) -> str:
    """The path that a `diff --git` line gives twice, without its `a/`. Empty if the two differ."""
    _, kind, both = line.split(" ", 2)
    old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    if kind != "--git":
        return both
    if old == new:
        return new
    quote = '"' if new.startswith('"') else ""
    prefix = len(quote) + 2
    same = old[prefix - 1 :] == new[prefix - 1 :] and new[prefix - 1 : prefix] == "/"
    return quote + new[prefix:] if same else ""


def _notes(facts: dict[str, str], old: str, new: str) -> list[str]:
    notes = []
    if "new file mode" in facts or old == _NOWHERE:
        notes.append("new")
    if "deleted file mode" in facts or new == _NOWHERE:
        notes.append("deleted")
    for fact, words in (("rename from", "renamed from"), ("copy from", "copied from")):
        if fact in facts:
            notes.append(f"{words} {facts[fact]}")
    mode = facts.get("new file mode") or facts.get("deleted file mode") or facts.get("mode")
    if "old mode" in facts:
        mode = f"{facts['old mode']} → {facts.get('new mode', '')}"
    if mode and mode != "100644":
        notes.append(f"mode {mode}")
    return notes
