"""Read the changes to a lock file as packages and their versions."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.diff.parse import File, Hunk

# Go, Bundler and CocoaPods, pnpm, Gradle, pip and Mix give both on one line.
_BOTH = lazy(
    r"([\w.~/-]+) (v\d[^\s/]*)(?:/go\.mod)? h1:"
    r"|(?:    |  - )([\w./+-]+) \((\d[^\s)]*)\):?$"
    r"|  '?/?(@?[\w./-]+)[@/](\d+\.\d[\w.+-]*)(?:\(.*\))?'?:(?: \{\})?$"
    r"|([\w.-]+:[\w.-]+):(\d[^=\s]*)="
    r"|([\w.-]+)==(\d\S*)"
    r'|  "(\w+)": \{:hex, :\w+, "([^"]+)"'
)
# npm, Cargo and its kin, Composer, Yarn and pub give the name above the version.
_NAME = lazy(
    r'\s*"(?:node_modules/)?([^"]*)": \{$'
    r'|(?:name = |\s*"name": )"([^"]+)",?$'
    r'|"?(@?[\w./-]+)@.*:$'
    r"|  ([a-z_0-9]+):$"
)
_VERSION = lazy(r'\s*"?version"?(?::| =|) "?=*(v?\d[^"\s,]*)"?,?$')
_LONGEST_LINE = 500
_MOST_NAMED = 80
_PER_ROW = 8

Packages = set[tuple[str, str]]


def summary(lines: list[str], signs: str, file: File, query: Query) -> tuple[list[str], list[Hunk]]:
    """Rows that name the packages that changed, and the hunks that those rows don't explain."""
    versions: dict[str, tuple[list[str], list[str]]] = {}
    old: Packages = set()
    new: Packages = set()
    unexplained = []
    for hunk in file.hunks:
        before, after = _packages(lines, signs, hunk, "+"), _packages(lines, signs, hunk, "-")
        if before == after or any(not name for name, _ in before ^ after):
            unexplained.append(hunk)
        old |= before - after
        new |= after - before
    for side, packages in enumerate((old - new, new - old)):
        for name, version in sorted(packages):
            if name:
                versions.setdefault(name, ([], []))[side].append(version)
    return _rows(versions, query), unexplained


def _packages(lines: list[str], signs: str, hunk: Hunk, other_side: str) -> Packages:
    """Names and versions on one side of a hunk. A name that lies above the hunk is empty."""
    found = set()
    name = ""
    for at in range(hunk.start + 1, hunk.end):
        if signs[at] == other_side:
            continue
        text = lines[at][1:_LONGEST_LINE]
        if match := _VERSION.match(text):
            found.add((name, match[1]))
            name = ""
        elif match := _BOTH.match(text):
            package, version = filter(None, match.groups())
            found.add((package, version))
        elif match := _NAME.match(text):
            name = match[match.lastindex or 0]
    return found


def _rows(versions: dict[str, tuple[list[str], list[str]]], query: Query) -> list[str]:
    def rank(name: str) -> tuple[bool, bool]:
        asked = bool(query) and not set(query.terms).isdisjoint(terms(name))
        return not asked, not all(versions[name])

    named = set(sorted(versions, key=rank)[:_MOST_NAMED])
    groups: dict[str, list[str]] = {"changed": [], "added": [], "removed": []}
    unnamed = dict.fromkeys(groups, 0)
    for name, (old, new) in versions.items():
        group = "changed" if old and new else "added" if new else "removed"
        if name in named:
            groups[group].append(f"{name} " + " → ".join([" & ".join(side) for side in (old, new) if side]))
        else:
            unnamed[group] += 1
    rows = []
    for group, items in groups.items():
        if unnamed[group]:
            items.append(f"{unnamed[group]} not named here")
        rows += [f"{group}: " + ", ".join(items[at : at + _PER_ROW]) for at in range(0, len(items), _PER_ROW)]
    return rows
