"""The hunks that a query is about. Only a name narrows a diff: words alone never do."""

from __future__ import annotations

from heapq import nlargest

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query
from sift_cli.formats.code.words import words_in
from sift_cli.formats.diff.parse import Diff, File, Hunk

_RELEASE = lazy(r"\d\.\d|^v?\d")  # it names the whole diff, and not the file that states it
_WORD = lazy(r"[A-Za-z_$][\w$]{3,80}+")
_DOT_FILE = lazy(r"(?<!\S)\.[a-z]{3,40}\b")
_DEFINED = lazy(
    r"\b(?:def|class|func(?: \([^)]{0,80}\))?|function|fn|fun|struct|enum|type|interface|define) (\w{4,80}+)"
    r"|^[-+]\s*(?:[\w<>\[\]]+ ){0,4}(?:self\.|this\.)?(\w{4,80}+)(?::[^=\n]{1,80})? :?= "
    r"|^[-+]\s*(?:[\w<>\[\]*]+ ){0,5}(\w{4,80}+)\(.{0,200}\{$"
)
_DEFINERS = ("def", "class", "func", "function", "fn", "fun")
_RELATED = 0.2  # of the best match
_LEAST_COVERAGE = 0.6
_LEADING = 0.6
_MOST_LEADERS = 8
_FEW_HUNKS = 3
_LONGEST_LINE = 300


def hunks_asked_about(lines: list[str], diff: Diff, sources: list[File], query: Query) -> set[Hunk]:
    """Those that match, and those tied to the best by a name. None unless the source has a queried name."""
    asked = _holders(lines, diff.signs, query)
    if not any(file.start <= at < file.end for at in asked[:200] for file in sources):
        return set()
    chosen, leaders = _matching(
        lines, [hunk for file in diff.files for hunk in file.hunks], query, set(asked)
    )
    files = [file for file in sources if not chosen.isdisjoint(file.hunks)]
    # A file's only hunks may be the other half of the same change.
    chosen.update([hunk for file in files if len(file.hunks) <= _FEW_HUNKS for hunk in file.hunks])
    return chosen | _tied(lines, diff.signs, leaders, [hunk for file in sources for hunk in file.hunks])


def _matching(
    lines: list[str], hunks: list[Hunk], query: Query, asked: set[int]
) -> tuple[set[Hunk], list[Hunk]]:
    """The hunks that hold a line of `asked` or match the query's words, and the best of those."""
    words = words_in(lines, query)
    scores = {hunk: sum([word.score(range(hunk.start, hunk.end)) for word in words]) for hunk in hunks}
    best = max(scores.values(), default=0)
    named = {hunk for hunk in hunks if not asked.isdisjoint(range(hunk.start, hunk.end))}
    leaders = nlargest(_MOST_LEADERS, hunks, key=scores.__getitem__)
    leaders = [hunk for hunk in leaders if hunk in named or scores[hunk] >= best * _LEADING]
    return named.union([hunk for hunk in hunks if scores[hunk] >= best * _RELATED]), leaders


def _holders(lines: list[str], signs: str, query: Query) -> list[int]:
    """The changed lines with an id or phrase of the query, and the lines that define one of its words."""
    # Code seldom spells out `Status.NOT_FOUND`, and a file's name with a dot before it is a name too.
    parts = [part for word in query.text.split() if "." in word for part in _WORD.findall(word)]
    names = Query(" ".join([query.text, *parts, *(f'"{name}"' for name in _DOT_FILE.findall(query.text))]))
    found = {
        at
        for needle, holders in zip(names.exact, names.exact_holders(lines), strict=True)
        if not _RELEASE.search(needle)
        for at in holders
        if signs[at] in "+-"
    }
    text = "\n".join(lines)
    # A plain word may be some function's name by chance, so the query's other words must be here too.
    plain = [word for word in _WORD.findall(query.text) if Query(word) and word in text]
    for word in plain if plain and query.coverage(text) >= _LEAST_COVERAGE else ():
        for start in [f"{definer} {word}(" for definer in _DEFINERS]:
            found.update([at for at, line in enumerate(lines) if start in line] if start in text else ())
    return sorted(found)


def _tied(lines: list[str], signs: str, leaders: list[Hunk], others: list[Hunk]) -> set[Hunk]:
    """The hunks that define a name which the leaders' changes use, or use one which they define."""

    def changes(hunk: Hunk) -> list[str]:
        return [lines[at][:_LONGEST_LINE] for at in range(hunk.start + 1, hunk.end) if signs[at] != " "]

    leading = [line for hunk in leaders for line in changes(hunk)]
    used, defined = set(_WORD.findall("\n".join(leading))), _definitions(leading)
    tied = set()
    for hunk in others:
        own = changes(hunk)
        shared = used.intersection(_WORD.findall("\n".join(own)))
        if shared and not shared.isdisjoint(defined | _definitions(own)):
            tied.add(hunk)
    return tied


def _definitions(lines: list[str]) -> set[str]:
    """A short plain variable, such as `path`, is another one in each function."""
    found = [(match.lastindex, match[match.lastindex or 0]) for match in map(_DEFINED.search, lines) if match]
    return {
        name
        for kind, name in found
        if not name.startswith("__") and (kind != 2 or "_" in name or not name.islower())
    }
