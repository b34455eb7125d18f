"""A log beside an earlier run's: which failures and lines the reader has had already."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, filterfalse, islice

from sift_cli.core.earlier import Earlier, leave_out, listed, no_longer_appear
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, Failure, Plan, Unit
from sift_cli.core.reports import Report, unchanged_among
from sift_cli.core.volatile import Printed, has_own_time, outline, steady

_LEAD_ROWS = 3  # before a new failure; they may say where it happened
_MOST_RESTORED, _RESTORED_ROWS = 3, 60
_SHORT_REPORT = 16  # rows
_MANY_FINDINGS = 20
_MOST_OF_A_SHAPE = 3
_FEW_NEW_ROWS = 40  # so few that even routine ones are evidence
_MOST_COMPARED_ROWS = 30_000
_MOST_RERUNS = 8  # that are looked at; the newer ones may hold only pointers themselves
_NAME_CHARS, _MOST_PROBES = 30, 20  # of the names by which an earlier run is looked for
_LONGEST_NAMES = 700  # characters
_LEAST_BODY_CHARS = 160  # fewer cost less than the pointer
_FOLDED_ROWS = 3  # with fewer shown, a report was folded
_NEVER_PRINTED = "the earlier run never printed it"
_GROUP = lazy(r"[^\[]{1,300}(?=::| [>›] )")  # of a test's name


# All that a comparison needs of a run: whether it failed, its failures, and its rows.
Summary = tuple[bool, list[Report], list[str]]


def summary(plans: Sequence[Plan]) -> Summary:
    logs = [plan for plan in plans if plan.by_product]
    rows = list(chain.from_iterable([plan.rows for plan in plans]))
    return any(plan.failed for plan in logs), list(_reports(logs).values()), rows


def _reports(logs: Sequence[Plan]) -> dict[Failure, Report]:
    return {
        failure: (failure.name, list(map(plan.rows.__getitem__, failure.rows)))
        for plan in logs
        for failure in plan.failures
    }


def since(
    plans: list[Plan],
    grouped: Callable[[], list[Plan]],
    before: Callable[[], Summary],
    earlier: Earlier,
    room: float,
    live: str,
) -> list[Plan]:
    """Show what differs from the earlier run. Remarks get `room` characters; `live` went out before.

    `plans` have a row for each finding, and `grouped` gives the ordinary ones, for when most are new.
    """
    steadied = cache(steady)  # most rows recur
    new = _reports(_logs(plans))
    names = {steadied(failure.name) for failure in new}
    failed, old, rows = before()
    failed = failed or earlier.failed
    printed = Printed(rows, steadied)
    unchanged = _unchanged(_logs(plans), old, printed, steadied)
    could_group = any(plan.could_group for plan in plans)
    ordinary = grouped() if could_group and _are_mostly_new_findings(new, unchanged) else []
    if any(plan.extracted for plan in ordinary):
        plans, unchanged = ordinary, _unchanged(_logs(ordinary), old, printed, steadied)
    for plan in _logs(plans):
        _Rerun(plan, set(unchanged), printed, failed).narrow()
    if unchanged and failed:
        same = listed(_briefly([failure.name for failure in unchanged]), room / 2)
        plans[-1].remarks.append(f"[... {len(unchanged)} unchanged since {earlier.name}: {same}]")
    if failed or not any(plan.failed for plan in plans):
        gone = [name for name, _ in old if steadied(name) not in names and name not in live]
        plans[-1].remarks += no_longer_appear(_briefly(gone), earlier, room / 2)
    return plans


def _are_mostly_new_findings(failures: Iterable[Failure], unchanged: list[Failure]) -> bool:
    findings = {failure for failure in failures if ": " in failure.name}
    return len(findings.difference(unchanged)) > max(_MANY_FINDINGS, len(findings) // 2)


def _logs(plans: Sequence[Plan]) -> list[Plan]:
    return [plan for plan in plans if plan.by_product and not plan.extracted]


def _unchanged(
    logs: list[Plan], old: list[Report], printed: Printed, steady: Callable[[str], str]
) -> list[Failure]:
    new = _reports(logs)
    doubtful = {failure for plan in logs for failure in _with_new_rows_after(plan, printed)}
    unchanged = list(filterfalse(doubtful.__contains__, unchanged_among(new, old, steady)))
    has_new_reports = any(len(failure.rows) > 1 for failure in new.keys() - unchanged)
    return _without_bare(unchanged, logs) if has_new_reports else unchanged


def _with_new_rows_after(plan: Plan, printed: Printed) -> Iterator[Failure]:
    """What lies between two reports may be the rest of the first, which its format didn't recognise."""
    reported = _rows_of(plan.failures)
    for failure in plan.failures:
        start = max(failure.rows) + 1
        end = next(filter(reported.__contains__, range(start, start + _RESTORED_ROWS)), start)
        between = [plan.rows[row] for row in range(start, end) if row not in plan.routine]
        if len(failure.rows) > 1 and not all(map(printed.__contains__, between)):
            yield failure


def _without_bare(unchanged: list[Failure], logs: list[Plan]) -> list[Failure]:
    """Beside new reports, a bare verdict may be that of their file or group. It stays, as a heading."""
    bare = {each for each in unchanged if len(each.rows) == 1 and ": " not in each.name}
    for plan in logs:
        plan.failures = list(filterfalse(bare.__contains__, plan.failures))
    return list(filterfalse(bare.__contains__, unchanged))


def _briefly(names: list[str]) -> list[str]:
    """Of many, findings (`FILE: MESSAGE`) go by their files, and a test without what its neighbour said."""
    if sum(map(len, names)) <= _LONGEST_NAMES:
        return names
    brief: dict[str, str] = {}
    taken, last_group = set(), ""
    for name in dict.fromkeys(names):
        place = name.partition(": ")[0]
        group = found[0] if (found := _GROUP.match(name)) else ""
        own = name[len(group) :].lstrip() if group == last_group else name
        is_finding = "." in place and " " not in place and place != name
        brief[name] = f"in {place}" if is_finding else name if own in taken else own
        taken.add(own)
        last_group = group
    return list(map(brief.__getitem__, names))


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
        self._reports = (_rows_of(plan.failures) | _openings(plan, unchanged)) - self._news  # the unchanged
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
        # A short log is one unit, which is no block.
        longest = min(_RESTORED_ROWS, len(self._plan.rows) // 2)
        blocks = [
            unit
            for unit in units
            if unit.rows
            and 0 < unit.rows[-1] - unit.rows[0] < longest
            and self._has_news([row for row in unit.rows if row not in self._reports])
        ]
        headings = [unit for unit in units if unit.tier == NAME] if self._after_failure and news else []
        return news | leads | _rows_of(headings + blocks)

    def _note(self, start: int, end: int) -> str | None:
        plan, rows = self._plan, range(start, end)
        if self._known.isdisjoint(rows) or not plan.holes.isdisjoint(rows) or len(rows) > _MOST_COMPARED_ROWS:
            return None
        new = list(islice(filter(self._is_new, rows), _FEW_NEW_ROWS))
        if len(new) == _FEW_NEW_ROWS or not all(row in plan.routine for row in new):
            return None
        return f"as before, and {len(new)} routine" if new else "as before"

    def _add_fresh(self, wanted: set[int]) -> None:
        """In the room of old reports, a few short new ones come whole, as does the repeat of an old one."""
        fresh, why = self._fresh, "a new failure"
        named = _rows_of([unit for unit in self._plan.units if unit.tier <= NAME])
        self._plan.units += [
            Unit((each.head,), NAME, why, 1) for each in fresh if named.isdisjoint(each.rows)
        ]
        shown, gone = self._texts(wanted & self._news), self._texts(wanted & self._reports)
        whole = []
        for each in fresh if gone else ():
            if len(wanted.intersection(each.rows)) >= _FOLDED_ROWS:
                whole += [each] if len(each.rows) <= _SHORT_REPORT and len(fresh) <= _MOST_RESTORED else []
            elif (own := self._texts(each.rows)) & (gone - shown):
                whole.append(each)
                shown |= own
        self._plan.units += [Unit(each.rows[:_RESTORED_ROWS], BODY, why) for each in whole[:_MOST_RESTORED]]

    def _texts(self, rows: Iterable[int]) -> set[str]:
        return {text for row in rows if (text := self._plan.rows[row].strip())}

    def _add_evidence(self) -> None:
        """After a green run, any line that it never printed may be the cause of a failure."""
        plan = self._plan
        reported = self._news  # the format knows what matters in a report
        rows = list(filterfalse(reported.__contains__, range(len(plan.rows))[-_MOST_COMPARED_ROWS:]))
        new = list(islice(filterfalse(self._was_printed, rows), _FEW_NEW_ROWS + 1)) if plan.failed else []
        if plan.failed and len(new) <= _FEW_NEW_ROWS:
            plan.units += [Unit((row,), BODY, _NEVER_PRINTED, -6) for row in new]
            return
        shapes: Counter[bytes] = Counter()
        new = []
        for row in filterfalse(plan.routine.__contains__, rows):
            shape = outline(plan.rows[row])
            if shapes[shape] < _MOST_OF_A_SHAPE and not self._was_printed(row):
                shapes[shape] += 1
                new.append(row)
        telling = {row for row in new if plan.failed and not self._printed.has_the_like_of(plan.rows[row])}
        if self._fresh and len(telling) > _FEW_NEW_ROWS:
            telling.clear()  # runners print a failing suite's chatter, and hide a passing one's
        plan.units += [Unit((row,), BODY if row in telling else EXTRA, _NEVER_PRINTED, -6) for row in new]


def _openings(plan: Plan, failures: set[Failure]) -> set[int]:
    """Rows such as `=== RUN NAME`, right before a report."""
    starts = [(min(each.rows) - 1, each.name) for each in plan.failures if each in failures]
    return {row for row, name in starts if row >= 0 and plan.rows[row].endswith(f" {name}")}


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
            holders |= dict.fromkeys(filter(there.__contains__, unchanged_among(new, old, steadied)), earlier)
    return holders
