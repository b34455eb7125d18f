"""The rows that say what a row is about: those that it is indented under, its section and its record."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cache, cached_property
from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.reading import CROWD, Reading

_MOST_PARENTS = 4
_MOST_ITEMS, _LONGEST_ITEM = 8, 60
_SECTION_REACH, _FILE_REACH = 2000, 200  # in rows
_FEWEST_RECORDS = 3
_SECTION_STARTS = (*layouts.SECTIONS, *layouts.LIKELY_SECTIONS, *layouts.SECTION_ENDS)
_NO_HEADINGS = frozenset(
    {k.PASSED, k.SKIPPED, k.REQUEST, k.PROGRESS, k.SUMMARY, k.BOILERPLATE, k.COMMAND, k.FRAME, k.EXCERPT}
    | {k.ERROR, k.TITLE, k.WARNING, k.NOTE, k.CALL}
)


def _names_a_file(body: str) -> bool:
    return any(layouts.FILE_NAME.search(word) for word in body[:300].split() if "." in word)


class Headings:
    def __init__(self, log: Reading) -> None:
        self._log = log
        self._parents: dict[int, int] = {}
        self._names_a_file = cache(_names_a_file)  # the errors in a flood look at the same rows

    def parents(self, row: int) -> list[int]:
        found: list[int] = []
        while self._log.indent(row) and len(found) < _MOST_PARENTS and (row := self.parent(row)) >= 0:
            is_place = self._log.kinds[row] == k.FRAME and self._log.bodies[row].endswith(":")
            if self._log.kinds[row] in _NO_HEADINGS and not is_place:
                break
            found.insert(0, row)
        return found

    def list_under(self, row: int) -> list[int]:
        """The rows that are indented under this one, if they are few and short."""
        log = self._log
        below = [
            at for at in range(row + 1, min(len(log.rows), row + _MOST_ITEMS + 4)) if log.kinds[at] != k.BLANK
        ]
        items = list(
            takewhile(lambda at: log.kinds[at] == k.PLAIN and log.indent(at) > log.indent(row), below)
        )
        is_short = len(items) < min(len(below), _MOST_ITEMS + 1)
        return items if is_short and all(len(log.bodies[at]) <= _LONGEST_ITEM for at in items) else []

    def of_error(self, row: int, has_place: bool) -> list[int]:
        """The section that was open, and for an error that names no file, the file."""
        found = self.parents(row)
        at = bisect_left(self._sections, row)
        section = self._sections[at - 1] if at else -1
        is_open = section >= 0 and _opens_section(self._log.bodies[section])
        if is_open and row - section <= _SECTION_REACH:
            found.append(section)
        if not has_place:
            found += self._opener(row, max(section, row - _FILE_REACH))
        return sorted(set(found))

    def _opener(self, row: int, limit: int) -> list[int]:
        """The last line that names a file, or that recurs between runs of commoner lines."""
        log = self._log
        commonest = 0
        for above in range(row - 1, limit, -1):
            kind, crowd = log.kinds[above], log.crowd[above]
            if kind in (k.COMMAND, k.SUMMARY):
                break
            if kind in _NO_HEADINGS or kind == k.BLANK:
                continue
            if _FEWEST_RECORDS <= crowd <= commonest / 3 or self._names_a_file(log.bodies[above]):
                return [above]
            commonest = max(commonest, crowd if crowd >= CROWD else 0)
        return []

    def record_of(self, row: int) -> range:
        """Empty if the row stands before the first record, or there are none."""
        at = bisect_left(self.records, row + 1)
        end = self.records[at] if at < len(self.records) else len(self._log.rows)
        return range(self.records[at - 1], end) if at else range(0)

    @cached_property
    def records(self) -> list[int]:
        """The first row of each record. They open alike, after a blank line or as the input does."""
        log = self._log
        opening_of = {
            shape: (len(shape) - len(shape.lstrip()), *words[:1]) for shape, words in log.words.items()
        }
        openings = list(map(opening_of.__getitem__, log.shapes))
        for row in log.rows_of(*k.ROUTINE):
            openings[row] = (0,)
        uses = Counter(openings)
        firsts = Counter([openings[row + 1] for row in log.rows_of(k.BLANK) if row + 1 < len(openings)])
        firsts[openings[0]] = uses[openings[0]] if uses[openings[0]] * 3 < len(openings) else 0
        fit = [
            opening
            for opening, count in firsts.items()
            if opening[1:] and count >= max(_FEWEST_RECORDS, uses[opening] * 0.9)
        ]
        best = min(fit, key=lambda opening: (opening[0], -uses[opening]), default=None)
        return [row for row, opening in enumerate(openings) if opening == best]

    def parent(self, row: int) -> int:
        """-1 if there is none. Each row is passed only once for each depth."""
        log, known = self._log, self._parents
        indent = log.indent(row)
        siblings = []
        while row >= 0:
            depth = log.indent(row) if log.kinds[row] != k.BLANK else indent + 1
            if depth < indent:
                break
            if depth == indent:
                siblings.append(row)
            row = known.get(row, row - 1)
        known.update(dict.fromkeys(siblings, row))
        return row

    @cached_property
    def _sections(self) -> list[int]:
        bodies, kinds = self._log.bodies, self._log.kinds
        likely = [row for row, body in enumerate(bodies) if body.startswith(_SECTION_STARTS)]
        return [
            row
            for row in likely
            if kinds[row] != k.SUMMARY and (_opens_section(bodies[row]) or _closes_section(bodies[row]))
        ]


def _opens_section(body: str) -> bool:
    if body.startswith(layouts.NO_SECTIONS):
        return False
    pairs = layouts.LIKELY_SECTIONS.items()
    return body.startswith(layouts.SECTIONS) or any(
        body.startswith(start) and rest in body for start, rest in pairs
    )


def _closes_section(body: str) -> bool:
    return body.startswith(layouts.SECTION_ENDS) or layouts.LEAVING in body
