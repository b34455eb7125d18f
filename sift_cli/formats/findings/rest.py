"""What is left of a log's plan when its findings have been taken out."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, PIN, Plan, Unit

_FEW_FILES = 2
_COUNT_IN_A_FILE = lazy(r"\b\d+ (?:warning|error)s? generated\.$|  \d+ (?:warning|error)s?$")
_COUNT_IN_A_CRATE = lazy(r"\) generated \d+ warning")


class Rest:
    """`grouped` are the findings' rows, and `heads` has one of them for each finding, in order."""

    def __init__(self, log: Plan, grouped: set[int], heads: list[int]) -> None:
        self._log = log
        self._grouped = grouped
        self._heads = heads
        between = [row for row in range(heads[0], heads[-1]) if row not in grouped]
        self._counts = {row for row in between if _COUNT_IN_A_FILE.search(log.rows[row][-60:])}

    def part(self, start: int, end: int) -> Plan:
        log, rows = self._log, range(start, end)
        plan = Plan.__new__(Plan)
        vars(plan).update(vars(log), failures=[], remarks=[], points_at=[], describe_briefly=None)
        plan.source = log.source.part(start, end)
        plan.rows, plan.starts = log.rows[start:end], plan.source.starts
        plan.moved = plan.holes = {row - start for row in self._grouped if row in rows}
        plan.routine = {row - start for row in rows if row in log.routine}
        plan.breaks = {row - start for row in rows if row in log.breaks}
        plan.lost_only_noise = log.lost_only_noise or not log.lossy
        plan.units = list(self._units(rows))
        plan.describe = lambda first, last: self._describe(start + first, start + last)
        return plan

    def _units(self, rows: range) -> Iterator[Unit]:
        for unit in self._log.units:
            own = [row for row in unit.rows if row in rows and row not in self._grouped]
            if own and not self._was_context(unit):
                spans = unit.spans if own[-1] == unit.rows[-1] else None
                yield Unit([row - rows.start for row in own], unit.tier, unit.why, unit.score, spans)

    def _was_context(self, unit: Unit) -> bool:
        """A line that was worth showing only beside findings that have now moved."""
        if not self._heads[0] < unit.rows[0] < self._heads[-1]:
            return False
        if len(unit.rows) == 1 and unit.rows[0] in self._counts:
            return unit.tier > PIN and len(self._counts) > _FEW_FILES
        if _COUNT_IN_A_CRATE.search(self._log.rows[unit.rows[-1]][:200]):
            return False
        return unit.tier > BODY or (unit.tier == BODY and all(row in self._log.routine for row in unit.rows))

    def _describe(self, start: int, end: int) -> str:
        count = bisect_left(self._heads, end) - bisect_left(self._heads, start)
        if not count:
            return self._log.describe(start, end)
        runs = groupby(range(start, end), self._grouped.__contains__)
        others = max([list(run) for is_grouped, run in runs if not is_grouped], key=len, default=[])
        note = self._log.describe(others[0], others[-1] + 1) if others else ""
        rest = f"at least {note}" if note[:1].isdigit() else "other lines"
        return f"{count} of the findings above, {rest}"
