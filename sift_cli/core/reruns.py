"""A log beside an earlier run's: which failures and lines the reader has had already."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice

from sift_cli.core.earlier import Earlier, leave_out, listed, no_longer_appear
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, Failure, Plan, Unit
from sift_cli.core.volatile import steady

_LEAD_ROWS = 3  # before a new failure; they may say where it happened
_MOST_RESTORED, _RESTORED_ROWS = 3, 60
_SHORT_REPORT = 16  # rows
_MOST_OF_A_SHAPE = 3
_FEW_NEW_ROWS = 40  # so few that even routine ones are evidence
_MOST_COMPARED_ROWS = 30_000
_MOST_RERUNS = 3
_VOLATILE_BYTES = b"0123456789abcdef .,:=_-ms"
_NO_DIGITS = dict.fromkeys(b"0123456789")


class _Run:
    """The logs in one output. `steady` is shared by the runs that are compared, since most rows recur."""

    def __init__(self, plans: Sequence[Plan], steady: Callable[[str], str]) -> None:
        self.plans = [plan for plan in plans if plan.by_product]
        self.failures = [
            (plan, each, _report(plan, each, steady)) for plan in self.plans for each in plan.failures
        ]

    def unchanged_since(self, old: _Run) -> list[tuple[Plan, Failure]]:
        """Where a report has become more frequent, it is unknown which of them is the new one."""
        now, before = (Counter(report for _, _, report in run.failures) for run in (self, old))
        return [(plan, failure) for plan, failure, report in self.failures if now[report] <= before[report]]


def _report(plan: Plan, failure: Failure, steady: Callable[[str], str]) -> tuple[str, ...]:
    return steady(failure.name), *filter(None, [steady(plan.rows[row]) for row in failure.rows])


def since(plans: list[Plan], old_plans: list[Plan], earlier: Earlier, room: float, live: str) -> None:
    """Show what differs from the earlier run. Remarks get `room` characters; `live` went out before."""
    steadied = cache(steady)
    new, old = _Run(plans, steadied), _Run(old_plans, steadied)
    failed = earlier.failed if earlier.failed is not None else any(plan.failed for plan in old.plans)
    unchanged = new.unchanged_since(old)
    same = {id(failure) for _, failure in unchanged}
    printed = _Printed([row for plan in old_plans for row in plan.rows], steadied)
    for plan in new.plans:
        fresh = [failure for failure in plan.failures if id(failure) not in same]
        if not failed:
            fresh = [each for each in fresh if not all(plan.rows[row] in printed for row in each.rows)]
            _add_evidence(plan, printed)
        _leave_out_printed(plan, fresh, printed, failed)
    if failed and new.plans:
        names = {report[0] for _, _, report in new.failures}
        gone = [
            each.name for _, each, report in old.failures if report[0] not in names and each.name not in live
        ]
        if still := [failure.name for _, failure in unchanged]:
            plans[-1].remarks.append(
                f"[... {len(still)} unchanged since {earlier.name}: {listed(still, room / 2)}]"
            )
        plans[-1].remarks += no_longer_appear(gone, earlier, room / 2)


class _Printed:
    """The lines of an earlier run. Only those that could match are made steady, which is slow."""

    def __init__(self, rows: list[str], steady: Callable[[str], str]) -> None:
        self._exact = {row for row in rows if "\n" not in row}
        self._steady = steady
        self._by_outline: dict[bytes, list[str]] | None = None
        self._steadied: dict[bytes, set[str]] = {}

    def __contains__(self, row: str) -> bool:
        if row in self._exact or not row.strip():
            return True
        outline = _outline(row)
        if outline not in self._steadied:
            self._steadied[outline] = set(map(self._steady, self._alike(outline)))
        return bool(self._steadied[outline]) and self._steady(row) in self._steadied[outline]

    def has_the_like_of(self, row: str) -> bool:
        return bool(self._alike(_outline(row)))

    def _alike(self, outline: bytes) -> list[str]:
        if self._by_outline is None:
            self._by_outline = {}
            rows = list(self._exact)
            outlines = _outlines("\n".join(rows)).split(b"\n")
            for row, each in zip(rows, outlines, strict=True):
                self._by_outline.setdefault(_outline(row) if _may_be_temporary(row) else each, []).append(row)
        return self._by_outline.get(outline, [])


def _outline(row: str) -> bytes:
    """Cheap, and equal for nearly all rows that are equal once steady."""
    return _outlines(steady(row) if _may_be_temporary(row) else row)


def _outlines(text: str) -> bytes:
    return text.encode("ascii", "ignore").translate(None, _VOLATILE_BYTES)


def _may_be_temporary(row: str) -> bool:
    return "tmp" in row or "/T/" in row or "\\Temp\\" in row


def _leave_out_printed(plan: Plan, fresh: list[Failure], printed: _Printed, failed: bool) -> None:
    news = {row for failure in fresh for row in failure.rows}
    needed = news | {row - back for row in news if row - 1 not in news for back in range(_LEAD_ROWS + 1)}
    reports = {row for failure in plan.failures for row in failure.rows} - news
    wanted = {row for unit in plan.units for row in unit.rows}
    # A line that is new keeps the rows that its format shows with it.
    blocks = [unit.rows for unit in plan.units if 1 < len(unit.rows) <= _RESTORED_ROWS]
    needed.update(
        *[
            rows
            for rows in blocks
            if any(row not in reports and plan.rows[row] not in printed for row in rows)
        ]
    )
    known = {row for row in wanted - needed if plan.rows[row] in printed} | reports
    if failed and fresh:  # a heading may be that of a new failure
        known -= {row for unit in plan.units if unit.tier == NAME for row in unit.rows} - reports
    known.discard(max(wanted, default=0))

    def note(start: int, end: int) -> str | None:
        rows = range(start, end)
        if known.isdisjoint(rows) or not plan.holes.isdisjoint(rows) or len(rows) > _MOST_COMPARED_ROWS:
            return None
        new = list(
            islice(
                (row for row in rows if row not in reports and plan.rows[row] not in printed), _FEW_NEW_ROWS
            )
        )
        if len(new) == _FEW_NEW_ROWS or not all(row in plan.routine for row in new):
            return None
        return f"as before, and {len(new)} routine" if new else "as before"

    leave_out(plan, known, note, NAME)
    leave_out(plan, known & reports, note, ENDING)
    plan.units += [Unit((failure.head,), NAME, "a new failure", 1) for failure in fresh]
    # A short report comes whole, and so does one that the format folded as the repeat of an older one.
    whole = (
        [each for each in fresh if len(each.rows) <= _SHORT_REPORT] if len(fresh) <= _MOST_RESTORED else []
    )
    whole += [each for each in fresh if reports and len(wanted.intersection(each.rows)) < 3]
    plan.units += [Unit(each.rows[:_RESTORED_ROWS], BODY, "a new failure") for each in whole[:_MOST_RESTORED]]


def _add_evidence(plan: Plan, printed: _Printed) -> None:
    """After a green run, any line that it never printed may be the cause."""
    rows = [row for row in range(len(plan.rows))[-_MOST_COMPARED_ROWS:] if plan.rows[row] not in printed]
    shapes: Counter[str] = Counter()
    all_count = plan.failed and len(rows) <= _FEW_NEW_ROWS
    for row in rows:
        line = plan.rows[row]
        shape = line.translate(_NO_DIGITS)
        shapes[shape] += 1
        if all_count or (shapes[shape] <= _MOST_OF_A_SHAPE and row not in plan.routine):
            tier = BODY if all_count or (plan.failed and not printed.has_the_like_of(line)) else EXTRA
            plan.units.append(Unit((row,), tier, "the earlier run never printed it", -6))


def point_at(plan: Plan, texts: Sequence[Earlier], plans_of: Callable[[str], list[Plan]]) -> None:
    """Leave out the bodies of failures that the view of an earlier run in the same request shows."""
    steadied = cache(steady)
    new = _Run([plan], steadied)
    runs = [earlier for earlier in texts if earlier.original is not None][::-1]
    pointed: dict[int, Earlier] = {}
    wanted = {row for unit in plan.units if unit.tier < EXTRA for row in unit.rows}
    for earlier in [run for run in runs if any(each.name[:30] in run.text for each in plan.failures[:20])][
        :_MOST_RERUNS
    ]:
        shown = _Printed(earlier.text.split("\n"), steadied)
        there = [
            failure
            for failure in plan.failures
            if failure.head not in pointed
            and all(plan.rows[row] in shown for row in wanted.intersection(failure.rows))
        ]
        if there:
            same = {
                id(each) for _, each in new.unchanged_since(_Run(plans_of(earlier.original or ""), steadied))
            }
            pointed |= {row: earlier for failure in there if id(failure) in same for row in failure.rows}
    others = {row for failure in plan.failures if failure.head not in pointed for row in failure.rows}
    bodies = pointed.keys() - others - {failure.head for failure in plan.failures}

    def note(start: int, end: int) -> str | None:
        owners = {pointed.get(row) for row in range(start, end) if plan.rows[row].strip()}
        owner = owners.pop() if len(owners) == 1 else None
        return f"the same failure as in {owner.name}" if owner else None

    if bodies:
        edges = [row + after for row in bodies for after in (0, 1) if row - 1 + 2 * after not in pointed]
        leave_out(plan, bodies, note, BODY, edges)
        plan.points_at += dict.fromkeys(pointed.values())
