"""Read the changes to a lock file as packages and their versions."""

from __future__ import annotations

from collections import defaultdict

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
# They look like names, but belong to the package above them.
_FIELDS = frozenset(
    """dependencies devDependencies peerDependencies optionalDependencies peerDependenciesMeta requires
    engines funding bin source dist require require-dev autoload extra support suggest
    locked original inputs""".split()
)
_SOURCE = lazy(
    r"""(?<![\w+])([a-z][a-z+]{1,20}://|git@|github:|file:|link:)(?:[^\s"'/@]*@)?([\w.:-]*)([^\s"'#?,}]*)"""
)
# Nix, uv, Poetry, Pipenv and pub can name a source without an address.
_PLACE = lazy(
    r"""\s*(?:(?:source|resolution)(?: =|:) \{ ?)?"""
    r""""?(owner|repo|path|directory|editable|virtual|remote|url)"?(?::| =) "?([^\s",}]+)"""
)
# Addresses that nothing is installed from. Funding has a `url`, which elsewhere is followed by a file.
_ABOUT = lazy(
    r"""\s*(?:#|"?(?:homepage|funding|deprecated|description|issues|docs|notification-url)"?:"""
    r"""|"url": "(?![^"]*(?:\.git|\.zip|\.tgz|\.gz|\.whl|/zipball/\w+)"))"""
)
_CHECKSUM = lazy(r"""^\W*(?:resolution: \{)?(?:integrity|checksum|shasum|sha256)\b| h1:""")
_INSTALL_SCRIPT = lazy(r"""(?:hasInstallScript"|requiresBuild): true""")
_LONGEST_LINE = 500
_MOST_NAMED = 80
_PER_ROW = 8

Package = tuple[str, str]  # a name that lies above the hunk is empty


class Summary:
    """`rows` name the packages that changed. The other two hold what those rows don't tell.

    `unexplained` hunks change no version. `notable` lines bring a new source or an install script, or
    give a version another checksum, or are what the query asks of a package.
    """

    def __init__(self, lines: list[str], signs: str, file: File, query: Query) -> None:
        self.unexplained: list[Hunk] = []
        self.notable: list[int] = []
        sides = [(_Side(lines, signs, hunk, "-"), _Side(lines, signs, hunk, "+")) for hunk in file.hunks]
        self._named_at = {at: row for _, after in sides for at, row in after.named_at.items()}
        old: set[Package] = set()
        new: set[Package] = set()
        for hunk, (before, after) in zip(file.hunks, sides, strict=True):
            changes = before.packages ^ after.packages
            if not changes or any(not name for name, _ in changes):
                self.unexplained.append(hunk)
            old |= before.packages - after.packages
            new |= after.packages - before.packages
            self.notable += after.risky + (after.asked_about(lines, query) if query else [])
            self.notable += [at for key, at in after.checksums.items() if _differs(lines, at, before, key)]
        self.rows = self._sources(sides) + _rows(_versions(old - new, new - old), query)

    def context(self, at: int) -> list[int]:
        """A notable line, after the one that names its package."""
        return sorted({self._named_at.get(at, at), at})

    def _sources(self, sides: list[tuple[_Side, _Side]]) -> list[str]:
        """A source is new for a package that had another, or had none and is the first from there."""
        known = {source for before, _ in sides for _, _, source in before.sources}
        takers: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for before, after in sides:
            had: dict[str, list[str]] = defaultdict(list)
            for _, name, source in before.sources:
                had[name].append(source)
            for at, name, source in after.sources:
                if source not in (had.get(name) or known):
                    takers[source].append((at, name))
        rows = []
        for source, found in sorted(takers.items(), key=lambda entry: len(entry[1])):
            names = list(dict.fromkeys(name or "a package" for _, name in found))
            more = f" and {len(names) - _PER_ROW} more" if len(names) > _PER_ROW else ""
            rows.append(f"now from {source}: {', '.join(names[:_PER_ROW])}{more}")
            if len(found) < _PER_ROW:
                self.notable += [at for at, _ in found]
        return rows


class _Side:
    """What a hunk says before (`-`) or after (`+`) its change. `checksums` and `risky` are changed lines."""

    def __init__(self, lines: list[str], signs: str, hunk: Hunk, sign: str) -> None:
        self.packages: set[Package] = set()
        self.sources: list[tuple[int, str, str]] = []  # a line, its package, and where that comes from
        self.checksums: dict[tuple[Package, str], int] = {}
        self.risky: list[int] = []  # an install script, or a file that is named for another package
        self.named_at: dict[int, int] = {}  # for each line, the one with its package's name
        self._fields: list[tuple[int, str]] = []  # other changed lines, each with its package
        name = version = ""
        head = hunk.start
        for at in range(hunk.start + 1, hunk.end):
            if signs[at] not in (" ", sign):
                continue
            text = lines[at][1:_LONGEST_LINE]
            if match := _VERSION.match(text):
                name, version = "" if version else name, match[1]
                self.packages.add((name, version))
            elif match := _BOTH.match(text):
                name, version = filter(None, match.groups())
                self.packages.add((name, version))
                head = at
            elif (match := _NAME.match(text)) and match[match.lastindex or 0] not in _FIELDS:
                name, version, head = match[match.lastindex or 0], "", at
            self.named_at[at] = head
            if source := _source(text):
                self.sources.append((at, name, source))
            if signs[at] == sign and (checksum := _CHECKSUM.search(text)):
                self.checksums[(name, version), text[: checksum.end()]] = at
            elif signs[at] == sign and _is_risky(text, name):
                self.risky.append(at)
            elif signs[at] == sign and not match:
                self._fields.append((at, name))

    def asked_about(self, lines: list[str], query: Query) -> list[int]:
        """The changed fields that the query names, of the packages that it names or that the hunk doesn't."""
        asked = set(query.terms).issuperset
        fields = [at for at, name in self._fields if asked(terms(name))]
        return [at for at in fields if (key := terms(lines[at].partition(":")[0])) and asked(key)]


def _is_risky(text: str, name: str) -> bool:
    is_anothers = "resolved" in text and ".tgz" in text and f"/{name.rpartition('/')[2]}" not in text
    return is_anothers or bool(_INSTALL_SCRIPT.search(text))


def _source(text: str) -> str:
    """A registry's address, or a repository's, or a folder."""
    found = _SOURCE.search(text) if ":" in text and not _ABOUT.match(text) else None
    if not found:
        place = None if "://" in text else _PLACE.match(text)
        return f"{place[1]} {place[2]}" if place else ""
    scheme, host, path = found.groups("")
    if "git" in scheme or "git" in host:
        return scheme + host + "/".join(path.split("/")[:3])
    return scheme + host if host else scheme + path


def _differs(lines: list[str], at: int, before: _Side, key: tuple[Package, str]) -> bool:
    earlier = before.checksums.get(key)
    return (
        bool(key[0][1])
        and earlier is not None
        and lines[earlier][1:].rstrip(",") != lines[at][1:].rstrip(",")
    )


def _versions(old: set[Package], new: set[Package]) -> dict[str, tuple[list[str], list[str]]]:
    versions: dict[str, tuple[list[str], list[str]]] = {}
    for side, packages in enumerate((old, new)):
        for name, version in sorted(packages):
            if name:
                versions.setdefault(name, ([], []))[side].append(version)
    return versions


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
