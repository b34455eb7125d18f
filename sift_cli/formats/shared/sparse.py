"""Build the plan of a format whose input is many lines under headings: diffs, hits, tables and XML.

The format speaks of input lines. Only the lines that it wants become rows, so the cost of choosing
depends on the budget and not on the input.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate

from sift_cli.core import pins
from sift_cli.core.exposure import Unseen
from sift_cli.core.patterns import ANSI
from sift_cli.core.plan import NAME, PIN, Job, Plan, Span, Unit
from sift_cli.core.source import Source
from sift_cli.formats.shared.folders import Row

# Where a row goes: before or at an input line, and its place among the rows there.
Place = tuple[int, int]
_OWN = 1 << 30
_SHORT_RUN = 4


def uncoloured(source: Source) -> Source:
    return Source(ANSI.sub("", source.text).split("\n")[: len(source.lines)], source.starts)


def pins_to_show(source: Source, job: Job) -> list[pins.Pin]:
    """Past the budget, a credential or a tag in the middle is no reason to show its record."""
    found = sorted(pins.of(source) + pins.kept(source.text, job.keep))
    if not found or job.tokens <= job.budget:
        return found
    at_an_edge = Unseen(source, job).is_at_an_edge
    return [pin for pin in found if pin[2] not in pins.EXPOSING or at_an_edge(source.text[pin[0] : pin[1]])]


def pinned_lines(source: Source, job: Job) -> set[int]:
    found = pins_to_show(source, job)
    ends = list(accumulate([len(line) + 1 for line in source.lines])) if found else []
    lines: set[int] = set()
    for start, end, _ in found:
        lines.update(range(bisect_right(ends, start), bisect_right(ends, max(start, end - 1)) + 1))
    return lines - {len(source.lines)}


def places(lines: Iterable[int]) -> list[Place]:
    return [(line, _OWN) for line in lines]


class Sparse:
    def __init__(self, source: Source, job: Job) -> None:
        self.source = source
        self.pinned = pinned_lines(source, job)
        self._added: dict[Place, tuple[str, int]] = {}
        self._census: set[Place] = set()
        self._rewrites: set[Place] = set()
        self._row_of: dict[Place, int] = {}
        self._wanted: list[tuple[list[Place], Unit]] = []

    def heading(self, line: int, text: str, covers: int = 0) -> Place:
        """A new row before `line`. The last one there may stand for the next `covers` lines."""
        place = line, len(self._added)
        self._added[place] = text, covers
        return place

    def rewrite(self, line: int, text: str, covers: int) -> Place:
        """A row in place of `covers` lines, of which the view still says everything."""
        place = self.heading(line, text, covers)
        self._rewrites.add(place)
        return place

    def want(
        self, rows: list[Place], tier: int, why: str, score: float = 0, spans: list[Span] | None = None
    ) -> None:
        self._wanted.append((rows, Unit((), tier, why, score, spans)))

    def census(self, title: str, rows: list[Row]) -> None:
        """Put an outline of the files above everything else."""
        chains = {-1: [self.heading(0, title)]}
        self.want(chains[-1], NAME, "the totals", 2)
        for index, row in enumerate(rows):
            chains[index] = [*chains[row.parent], self.heading(0, row.text)]
            self.want(chains[index], NAME, "files by folder", 1)
        self._census = {chain[-1] for chain in chains.values()}

    def plan(
        self,
        anchors: Callable[[int], list[Place]],
        describe: Callable[[int, int, bool], str],
        text_of: Callable[[int], str],
    ) -> Plan:
        """`anchors` gives the rows that say where a line belongs.

        `describe` takes a gap's lines, and whether the heading of its first line is shown above it.
        """
        for line in sorted(self.pinned):
            self.want(anchors(line), PIN, "heads a pin")
        wanted = {place for rows, _ in self._wanted for place in rows}.union(places(self.pinned))
        rows: list[str] = []
        firsts: list[int] = []
        holes: set[int] = set()
        row_of = self._row_of
        at = 0
        end = len(self.source.lines)
        for place in [*sorted(wanted), (end, _OWN)]:
            line = place[0]
            if line - at > _SHORT_RUN:
                holes.add(len(rows))
                rows.append("")
                firsts.append(at)
            else:  # these may be cheaper than a gap, and stand without a heading
                rows += self.source.lines[at:line]
                firsts += range(at, line)
            if place == (end, _OWN):
                break
            text, covers = self._added.get(place) or (self._own(line, text_of), 1)
            row_of[place] = len(rows)
            rows.append(text)
            firsts.append(line)
            at = line + covers
        firsts.append(end)
        plan = Plan(self.source, rows, [self.source.starts[line] for line in firsts])
        plan.holes = holes
        replacing = {place for place, (_, covers) in self._added.items() if covers}
        plan.lossy = bool(holes or replacing - self._rewrites)
        plan.extracted = True  # every pinned line is a row
        below_headings = {
            row_of[place] + 1
            for place, (_, covers) in self._added.items()
            if not covers and place in row_of and place not in self._census
        }
        plan.describe = lambda first, last: describe(firsts[first], firsts[last], first in below_headings)
        for unit_rows, unit in self._wanted:
            unit.rows = [row_of[place] for place in unit_rows]
            plan.units.append(unit)
        return plan

    def rows_of(self, lines: Iterable[int]) -> list[int]:
        """After `plan`, the rows that these lines became."""
        return [self._row_of[place] for place in places(lines) if place in self._row_of]

    def _own(self, line: int, text_of: Callable[[int], str]) -> str:
        return self.source.lines[line] if line in self.pinned else text_of(line)
