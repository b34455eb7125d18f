"""A log beside an earlier run's: which failures and lines the reader has had already."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, filterfalse, islice, starmap

from sift_cli.core.earlier import Earlier, leave_out, listed, no_longer_appear
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, Failure, Plan, Unit
from sift_cli.core.volatile import Printed, has_own_time, steady

_LEAD_ROWS = 3  # before a new failure; they may say where it happened
_MOST_RESTORED, _RESTORED_ROWS = 3, 60
_SHORT_REPORT = 16  # rows
_MOST_OF_A_SHAPE = 3
_FEW_NEW_ROWS = 40  # so few that even routine ones are evidence
_MOST_COMPARED_ROWS = 30_000
_MOST_RERUNS = 8  # that are looked at; the newer ones may hold only pointers themselves
_NAME_CHARS, _MOST_PROBES = 30, 20  # of the names by which an earlier run is looked for
_LONGEST_NAMES = 700  # characters
_LEAST_BODY_CHARS = 160  # fewer cost less than the pointer
_FOLDED_ROWS = 3  # with fewer shown, a report was folded
_NEVER_PRINTED = "the earlier run never printed it"
_NO_DIGITS = dict.fromkeys(b"0123456789")


# A failure's name and rows.
_Report = tuple[str, list[str]]
# All that a comparison needs of a run: whether it failed, its failures, and its rows.
Summary = tuple[bool, list[_Report], list[str]]


def summary(plans: Sequence[Plan]) -> Summary:
    logs = [plan for plan in plans if plan.by_product]
    rows = list(chain.from_iterable([plan.rows for plan in plans]))
    return any(plan.failed for plan in logs), list(_reports(logs).values()), rows


def _reports(logs: Sequence[Plan]) -> dict[Failure, _Report]:
    return {
        failure: (failure.name, list(map(plan.rows.__getitem__, failure.rows)))
        for plan in logs
        for failure in plan.failures
    }


def _unchanged(
    new: dict[Failure, _Report], old: list[_Report], steady: Callable[[str], str]
) -> list[Failure]:
    """Where a report has become more frequent, it is unknown which of them is the new one."""
    names = {steady(name) for name, _ in old} & {steady(failure.name) for failure in new}

    def steadied(name: str, rows: list[str]) -> tuple[str, ...]:
        return (steady(name), *filter(None, map(steady, rows))) if steady(name) in names else ()

    reports = {failure: steadied(*report) for failure, report in new.items()}
    now, before = Counter(reports.values()), Counter(starmap(steadied, old))
    return [failure for failure, report in reports.items() if report and now[report] <= before[report]]


def since(plans: list[Plan], before: Callable[[], Summary], earlier: Earlier, room: float, live: str) -> None:
    """Show what differs from the earlier run. Remarks get `room` characters; `live` went out before."""
    steadied = cache(steady)  # most rows recur
    logs = [plan for plan in plans if plan.by_product]
    new = _reports(logs)
    names = {steadied(failure.name) for failure in new}
    failed, old, rows = before()
    failed = failed or earlier.failed
    unchanged = _unchanged(new, old, steadied)
    printed = Printed(rows, steadied)
    for plan in logs:
        _Rerun(plan, set(unchanged), printed, failed).narrow()
    if not failed:
        return
    if unchanged:
        same = listed(_briefly([failure.name for failure in unchanged]), room / 2)
        plans[-1].remarks.append(f"[... {len(unchanged)} unchanged since {earlier.name}: {same}]")
    gone = [name for name, _ in old if steadied(name) not in names and name not in live]
    plans[-1].remarks += no_longer_appear(_briefly(gone), earlier, room / 2)


def _briefly(names: list[str]) -> list[str]:
    """Many findings, each named `FILE: MESSAGE`, are named by their files."""
    if sum(map(len, names)) <= _LONGEST_NAMES:
        return names
    places = [name.partition(": ")[0] for name in names]
    return [
        f"in {place}" if "." in place and " " not in place and place != name else name
        for place, name in zip(places, names, strict=True)
    ]


class _Rerun:
    """One log, and what the run before it printed."""

    def __init__(self, plan: Plan, unchanged: set[Failure], printed: Printed, after_failure: bool) -> None:
        self._plan = plan
        self._printed = printed
        self._was_printed = cache(lambda row: plan.rows[row] in printed)
        self._after_failure = after_failure
        self._fresh = [failure for failure in plan.failures if failure not in unchanged]
        if not after_failure:
            self._fresh = [each for each in self._fresh if self._has_news(each.rows, each.head)]
        self._news = _rows_of(self._fresh)
        self._reports = _rows_of(plan.failures) - self._news  # of the unchanged failures
        if not after_failure:
            self._reports = set(filter(self._was_printed, self._reports))
        self._known: set[int] = set()

    def narrow(self) -> None:
        plan = self._plan
        if not self._after_failure:
            self._add_evidence()
        wanted = _rows_of(plan.units)
        self._known = set(filter(self._was_printed, wanted - self._needed())) | self._reports
        self._known.discard(max(wanted, default=0))
        leave_out(plan, self._known, self._note, NAME)
        leave_out(plan, self._known & self._reports, self._note, ENDING)
        beside = {row + step for row in self._reports for step in range(-_LEAD_ROWS, _LEAD_ROWS + 1)}
        plan.units = [  # the context of an old failure goes with it
            unit for unit in plan.units if unit.tier < EXTRA or not beside.issuperset(unit.rows)
        ]
        self._add_fresh(wanted)

    def _has_news(self, rows: Sequence[int], head: int = -1) -> bool:
        """Routine lines differ from run to run, and so do the records that a server logs beside an error."""
        plan = self._plan
        own = [
            row for row in rows if row == head or not (row in plan.routine or has_own_time(plan.rows[row]))
        ]
        return not all(map(self._was_printed, own))

    def _is_new(self, row: int) -> bool:
        return row not in self._reports and not self._was_printed(row)

    def _needed(self) -> set[int]:
        """New failures and lines, with what leads to them and what their format shows with them."""
        news, units = self._news, self._plan.units
        leads = {row - back for row in news if row - 1 not in news for back in range(1, _LEAD_ROWS + 1)}
        blocks = [unit for unit in units if 1 < len(unit.rows) <= _RESTORED_ROWS]
        headings = [unit for unit in units if unit.tier == NAME] if self._after_failure and news else []
        return (
            news
            | leads
            | _rows_of(
                [
                    *headings,
                    *(
                        each
                        for each in blocks
                        if self._has_news([row for row in each.rows if row not in self._reports])
                    ),
                ]
            )
        )

    def _note(self, start: int, end: int) -> str | None:
        plan, rows = self._plan, range(start, end)
        if self._known.isdisjoint(rows) or not plan.holes.isdisjoint(rows) or len(rows) > _MOST_COMPARED_ROWS:
            return None
        new = list(islice(filter(self._is_new, rows), _FEW_NEW_ROWS))
        if len(new) == _FEW_NEW_ROWS or not all(row in plan.routine for row in new):
            return None
        return f"as before, and {len(new)} routine" if new else "as before"

    def _add_fresh(self, wanted: set[int]) -> None:
        """A few short reports come whole, and so does one that was folded as the repeat of an older one."""
        fresh, why = self._fresh, "a new failure"
        short = [each for each in fresh if len(each.rows) <= _SHORT_REPORT and len(fresh) <= _MOST_RESTORED]
        folded = [
            each for each in fresh if self._reports and len(wanted.intersection(each.rows)) < _FOLDED_ROWS
        ]
        self._plan.units += [Unit((each.head,), NAME, why, 1) for each in fresh]
        self._plan.units += [
            Unit(each.rows[:_RESTORED_ROWS], BODY, why) for each in (folded + short)[:_MOST_RESTORED]
        ]

    def _add_evidence(self) -> None:
        """After a green run, any line that it never printed may be the cause of a failure."""
        plan = self._plan
        rows = range(len(plan.rows))[-_MOST_COMPARED_ROWS:]
        new = list(islice(filterfalse(self._was_printed, rows), _FEW_NEW_ROWS + 1)) if plan.failed else []
        if plan.failed and len(new) <= _FEW_NEW_ROWS:
            plan.units += [Unit((row,), BODY, _NEVER_PRINTED, -6) for row in new]
            return
        shapes: Counter[str] = Counter()
        for row in filterfalse(plan.routine.__contains__, rows):
            shape = plan.rows[row].translate(_NO_DIGITS)
            if shapes[shape] < _MOST_OF_A_SHAPE and not self._was_printed(row):
                shapes[shape] += 1
                is_telling = plan.failed and not self._printed.has_the_like_of(plan.rows[row])
                plan.units.append(Unit((row,), BODY if is_telling else EXTRA, _NEVER_PRINTED, -6))


def _rows_of(parts: Sequence[Failure | Unit]) -> set[int]:
    return {row for part in parts for row in part.rows}


def point_at(plan: Plan, texts: Sequence[Earlier], summary_of: Callable[[Earlier], Summary]) -> None:
    """Leave out the bodies of failures that the view of an earlier run in the same request shows."""
    holders = _holders(plan, texts, summary_of)
    pointed = {row: earlier for failure, earlier in holders.items() for row in failure.rows}
    others = _rows_of([failure for failure in plan.failures if failure not in holders])
    bodies = pointed.keys() - others - {failure.head for failure in holders}

    def note(start: int, end: int) -> str | None:
        owners = {pointed.get(row) for row in range(start, end) if plan.rows[row].strip()}
        owner = owners.pop() if len(owners) == 1 else None
        return f"the same failure as in {owner.name}" if owner else None

    if bodies:
        starts = [row for row in bodies if row - 1 not in pointed]
        leave_out(plan, bodies, note, BODY, starts + [row + 1 for row in bodies if row + 1 not in pointed])
        plan.points_at += dict.fromkeys(holders.values())


def _holders(
    plan: Plan, texts: Sequence[Earlier], summary_of: Callable[[Earlier], Summary]
) -> dict[Failure, Earlier]:
    """For each unchanged failure, the newest view that shows all that this one would show of it."""
    wanted = _rows_of([unit for unit in plan.units if unit.tier < EXTRA])
    bodies = (wanted & _rows_of(plan.failures)) - {failure.head for failure in plan.failures}
    if sum(map(len, map(plan.rows.__getitem__, bodies))) < _LEAST_BODY_CHARS:
        return {}
    steadied = cache(steady)
    new = _reports([plan] if plan.by_product else [])
    names = [failure.name[:_NAME_CHARS] for failure in plan.failures[:_MOST_PROBES]]
    runs = (each for each in reversed(texts) if each.original and any(map(each.text.__contains__, names)))
    holders: dict[Failure, Earlier] = {}
    for earlier in islice(runs, _MOST_RERUNS):
        shown = Printed(earlier.text.split("\n"), steadied)
        there = {
            failure
            for failure in plan.failures
            if failure not in holders
            and all(plan.rows[row] in shown for row in wanted.intersection(failure.rows))
        }
        if there:
            _, old, _ = summary_of(Earlier("", earlier.original or ""))
            holders |= dict.fromkeys(filter(there.__contains__, _unchanged(new, old, steadied)), earlier)
    return holders
