"""Find the findings among a log's rows. Their place is beside the message, above it or below it."""

from __future__ import annotations

from collections.abc import Collection

from sift_cli.core.patterns import lazy
from sift_cli.core.source import indent
from sift_cli.formats.findings import places
from sift_cli.formats.findings.extent import Extent
from sift_cli.formats.findings.finding import UNRATED, Finding, is_empty, is_rated
from sift_cli.formats.findings.tables import Tables
from sift_cli.formats.findings.tap import failure_at

_POINTED_AT = lazy(r"\s*\^(?:-*\^|-+) (\S.*)")
_NAMED_RULE = lazy(r"[a-z][\w-]+(?:\[[\w-]+\])?: [A-Z]")
_PLACE_AND_MORE = lazy(rf"({places.PATH})(:\d+(?::\d+)?)(?: (.+))?$")
_LEVEL_IN_PLACE = lazy(  # webpack, and its loaders after their name
    r"(?:\[\w+\] )?(ERROR|WARNING)(?:\[\w+\])? in (\.?/[^\s(]+)( \d+:[\d:-]+|\(\d+,\d+\))$"
)
# What BuildKit, Turborepo, pnpm and Compose put before each line of a tool.
_PREFIX = lazy(r"#\d+ \d+\.\d+ ?|([@\w/.-]+(?::| )[a-z][a-z:-]*: |[A-Za-z][\w.-]* +\| )")
_TAG = lazy(r"^\[(?i:error|warn|warning)\] ")
_DOTS = ".FEsx"
_AFTER_DOTS = lazy(rf"(?!\.{{1,3}}/)(?=[FEsx]*\.)[{_DOTS}]{{3,}}/")
_TAGGED = range(1, 4)  # rows below a finding
_DISTINCT = 0.8
_FARTHEST_MESSAGE = 6  # rows above its place
_LONGEST = 2000


def findings_in(rows: list[str], likely: Collection[int]) -> list[Finding]:
    """`likely` are the rows that have a place or a failed test, in order."""
    if sum([bool(_PREFIX.match(rows[row])) for row in likely]) * 2 > len(likely):
        found = _behind_prefixes(rows, likely)
    else:
        found = _Reader(rows, likely).read()
    if any(_AFTER_DOTS.match(finding.path) for finding in found):
        # Where a runner's dots run into a warning, nothing tells where its path starts.
        found = [finding for finding in found if finding.path.partition("/")[0].strip(_DOTS)]
    # A program's own log lines start with a place too, but with the same few again and again.
    unsure = [finding for finding in found if not finding.is_sure]
    visits = sum([not at or _place(each) != _place(unsure[at - 1]) for at, each in enumerate(unsure)])
    distinct = len(set(map(_place, unsure)))
    if distinct < visits * _DISTINCT or distinct * 4 < len(unsure) or len(unsure) * 2 < len(found):
        return [finding for finding in found if finding.is_sure]
    return found


def _place(finding: Finding) -> tuple[str, str]:
    return finding.path, finding.position


def _is_a_note(finding: Finding) -> bool:
    """A compiler's note on the finding before it. With a rule's name, it is a finding of its own."""
    headline = finding.message[0]
    has_column = finding.position.count(":") > 1
    return has_column and headline.startswith("note: ") and not places.RULE_AT_END.search(headline)


def _behind_prefixes(rows: list[str], likely: Collection[int]) -> list[Finding]:
    """A task runner's prefix tells whose file it is, and so becomes part of the path."""
    prefixes = list(map(_PREFIX.match, rows))
    tasks = [prefix[1] or "" if prefix else "" for prefix in prefixes]
    bodies = [row[prefix.end() :] if prefix else row for row, prefix in zip(rows, prefixes, strict=True)]
    found = [
        finding
        for finding in _Reader(bodies, likely).read()
        if len({tasks[row] for row in range(finding.start, finding.end) if bodies[row].strip()}) == 1
    ]
    for finding in found:
        finding.path = tasks[finding.head] + finding.path if finding.path else ""
        finding.line = tasks[finding.head] + finding.line
    return found


class _Reader:
    """Each shape's method gives the findings whose place is in a row, or none."""

    def __init__(self, rows: list[str], likely: Collection[int]) -> None:
        self._rows = [row if len(row) <= _LONGEST else "…" for row in rows] + [""] * 3
        self._likely = likely
        # Maven and sbt put a finding's level before each row of its excerpt too.
        tagged = {row + below for row in likely if rows[row][:1] == "[" for below in _TAGGED}
        for row in tagged.difference(likely):
            self._rows[row] = _TAG.sub("", self._rows[row])
        self._count = len(rows)
        self._free = 0  # the first row that no finding has
        self._file = ""  # that heads a list
        self._extent = Extent(self._rows, self._count, set(likely))
        self._tables = Tables(self._rows)

    def read(self) -> list[Finding]:
        found: list[Finding] = []
        rows = self._rows
        for row in self._likely:
            if row < self._free:
                continue
            if not (here := self._at(row)):
                continue
            self._extent.take_above(here[0], self._free)
            last = here[-1]
            while last.end < self._count and is_empty(rows[last.end]):
                last.end += 1
            self._free = last.end = min(last.end, self._count)
            if found and found[-1].end == last.start and _is_a_note(last):
                found[-1].message += [last.line, *last.message[1:]]
                found[-1].end = last.end
            else:
                found += here
        self._extent.fill_paragraphs(found)
        return found

    def _at(self, row: int) -> list[Finding]:
        line = self._rows[row]
        if "not ok " in line and (test := failure_at(self._rows, row, self._count)):
            return [test]
        if finding := self._under_a_rule(row) or self._over_a_paragraph(row):
            return [finding]
        if finding := self._in_one_row(row):
            self._extent.take_below(finding)
            return [finding]
        finding = self._alone(row) or self._in_a_table(row)
        return [finding] if finding else self._in_words(row)

    def _in_one_row(self, row: int) -> Finding | None:
        line = self._rows[row]
        if line.lstrip()[:1].isdigit() and (finding := self._under_a_file(row)):
            return finding
        finding = places.leading(line, row, 0 < self._free == row)
        return finding or self._under_a_file(row) or places.bulleted(line, row)

    def _alone(self, row: int) -> Finding | None:
        """A place that has its row to itself, like ` --> src/a.rs:12:5`."""
        if not (place := places.bare(self._rows[row])):
            return None
        path, position, is_pointed_at = place
        if is_pointed_at or self._extent.excerpt_at(row + 1):
            return self._with_message_above(path, position, row)
        return self._with_message_below(Finding(path, position, "", row))

    def _with_message_above(self, path: str, position: str, row: int) -> Finding | None:
        rows = self._rows
        above = range(row - 1, max(self._free, row - _FARTHEST_MESSAGE) - 1, -1)
        depth = max(2, indent(rows[row]))
        head = next((at for at in above if rows[at].strip() and indent(rows[at]) < depth), None)
        if head is None or not is_rated(headline := rows[head].strip()):
            return None
        finding = Finding(path, position, headline, head)
        finding.message += filter(None, map(str.strip, rows[head + 1 : row]))
        finding.end = row + 1
        self._extent.take_below(finding, is_spaced="" in rows[head:row])
        return finding

    def _with_message_below(self, finding: Finding) -> Finding | None:
        self._extent.take_below(finding)
        return finding if finding.has_excerpt and finding.message[0] else None

    def _under_a_rule(self, row: int) -> Finding | None:
        """Two rows to themselves: `rule: Message`, and then the place."""
        rows = self._rows
        if row <= self._free or rows[row + 1] or not _NAMED_RULE.match(rows[row - 1]):
            return None
        if is_rated(rows[row - 1]) or not (match := _PLACE_AND_MORE.match(rows[row])):
            return None
        finding = Finding(match[1], match[2], rows[row - 1], row - 1)
        finding.message += filter(None, [match[3]])
        finding.end = row + 1
        return finding

    def _over_a_paragraph(self, row: int) -> Finding | None:
        """A level and a place, and then the message. The imports that led there count as its excerpt."""
        rows = self._rows
        if not (match := _LEVEL_IN_PLACE.match(rows[row])) or not (message := rows[row + 1].strip()):
            return None
        finding = Finding(match[2], match[3], f"{match[1]} {message}", row, f"{rows[row]} {message}")
        if row - 2 >= self._free and rows[row - 2] == f"{match[1]} in {match[2]}":
            finding.start = row - 2  # the bundler's own heading, and the place again
        finding.end = rows.index("", row)
        rest = rows[row + 2 : finding.end]
        finding.message += [line for line in rest if not line.startswith(" @ ")]
        finding.has_excerpt = len(finding.message) <= len(rest)
        is_whole = finding.has_excerpt or rows[finding.end + 1].startswith(("ERROR", "WARNING"))
        return finding if is_whole else None

    def _under_a_file(self, row: int) -> Finding | None:
        if row != self._free:
            above = self._rows[row - 2 if is_empty(self._rows[row - 1]) and row > 1 else row - 1]
            self._file = places.file_named(above)
        return places.numbered(self._rows[row], row, self._file) if self._file else None

    def _in_a_table(self, row: int) -> Finding | None:
        if not (found := self._tables.finding_at(row)):
            return None
        path, position, message, end = found
        finding = Finding(path, position, message, row, f"{path}{position} {message}")
        finding.end, finding.is_under_a_file = end, True
        if self._free and self._tables.only_frame(range(self._free, row)):
            finding.start = self._free
        return finding

    def _in_words(self, row: int) -> list[Finding]:
        rows = self._rows
        if not (finding := places.in_words(rows[row], row, rows[row - 1] if row > self._free else "")):
            return []
        if not finding.message[0]:
            return self._pointed_at(finding) or self._in_words_alone(finding)
        if finding.level == UNRATED and finding.position.count(":") < 2:
            return []
        self._extent.take_below(finding)
        return [finding]

    def _in_words_alone(self, place: Finding) -> list[Finding]:
        finding = self._with_message_below(place)
        if place.has_excerpt and not finding:
            finding = self._with_message_above(place.path, place.position, place.head)
        return [finding] if finding else []

    def _pointed_at(self, place: Finding) -> list[Finding]:
        """After the place come the line of source, and a message at each of its underlined parts."""
        rows, row = self._rows, place.head
        found: list[Finding] = []
        end = row + 2
        while pointer := _POINTED_AT.match(rows[end]):
            found.append(Finding(place.path, place.position, pointer[1], end, f"{place.line} {pointer[1]}"))
            found[-1].shown_from, found[-1].has_excerpt = row, True
            end += 1
        if found:
            found[0].start = row
            if not rows[end] and rows[end + 1].startswith("Did you mean"):
                found[-1].end = end + 3
        return found
