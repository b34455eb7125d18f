"""Decide whether grouping pays, and put the layout between the parts of the log that stay as they are."""

from __future__ import annotations

from itertools import groupby

from sift_cli.core import pins, tokens
from sift_cli.core.patterns import with_line_numbers
from sift_cli.core.plan import BODY, Failure, Job, Plan
from sift_cli.core.select import GAP_TOKENS
from sift_cli.formats.findings.finding import UNRATED, Finding
from sift_cli.formats.findings.layout import Layout
from sift_cli.formats.findings.rest import Rest

_WORTH_IT, _FOR_WARNINGS = 0.8, 0.45  # of the findings' own tokens
_NEARLY_ALL = 0.85  # of the log
_WORTH_A_CHANGE = 0.1  # of the budget
_NOT_LONGER = 1.1  # than the lines that the log would show of them
_AFFORDABLE = 0.05  # of one command's output, to name every finding
_SHORTEST_GAP = 100  # characters
_MANY = 30
_MOST_ASKED_FOR = 20


def list_as_failures(plan: Plan, findings: list[Finding]) -> None:
    """For `--since`, each finding is a failure of its own, whose name doesn't change when it moves."""
    findings = [finding for finding in findings if finding.title is None]
    rows = {row for finding in findings for row in range(finding.start, finding.end)}
    plan.failures = [failure for failure in plan.failures if failure.head not in rows]
    for finding in findings:
        name = f"{finding.path}: {' '.join(finding.message[0].split())}"
        start = finding.shown_from if finding.is_under_a_file else finding.start
        plan.failures.append(Failure(name, finding.head, range(start, finding.end)))
    plan.failures.sort(key=lambda failure: failure.head)


def regrouped(plan: Plan, findings: list[Finding], job: Job, in_ci: bool) -> list[Plan]:
    findings = _of_one_kind(findings)
    _mark_wanted(plan.rows, findings, job)
    _keep_a_doubtful_ending(findings)
    grouped = {row for finding in findings for row in range(finding.start, finding.end)}
    layout = _layout_that_pays(plan, findings, grouped, job, in_ci)
    if not layout:
        return [plan]
    start = end = findings[0].start
    while end in grouped:
        end += 1
    start = start if any(map(str.strip, plan.rows[:start])) else 0
    rest = Rest(plan, grouped, [finding.head for finding in findings])
    parts = [rest.part(0, start), _plan_of(layout, plan, start, end), rest.part(end, len(plan.rows))]
    parts = [part for part in parts if part.rows]
    parts[-1].remarks = plan.remarks
    return parts


def _mark_wanted(rows: list[str], findings: list[Finding], job: Job) -> None:
    first = min(findings[0].start, findings[0].shown_from)
    text = "\n".join(rows[first : findings[-1].end])
    offsets = [pin[0] for pin in pins.find(text, job.keep)]
    wanted = {first + row for row, _ in with_line_numbers(text, offsets)}
    if not job.guessed:
        wanted.update(*[holders[:_MOST_ASKED_FOR] for holders in job.query.exact_holders(rows)])
    for finding in findings if wanted else ():
        finding.is_wanted = not wanted.isdisjoint(range(min(finding.start, finding.shown_from), finding.end))


def _keep_a_doubtful_ending(findings: list[Finding]) -> None:
    """An indented row after the last finding may be another tool's last word, and not a note."""
    *others, last = findings
    if last.title is None and len(last.message) > 1 and not last.has_excerpt:
        start = last.message[-1].split()[:1]
        last.is_wanted |= not any(note.split()[:1] == start for each in others for note in each.message[1:])


def _of_one_kind(findings: list[Finding]) -> list[Finding]:
    tests = [finding for finding in findings if finding.title is not None]
    return tests if len(tests) * 2 > len(findings) else [each for each in findings if each.title is None]


def _layout_that_pays(
    plan: Plan, findings: list[Finding], grouped: set[int], job: Job, in_ci: bool
) -> Layout | None:
    own = "\n".join([plan.rows[row] for row in sorted(grouped)])
    size = tokens.rough(own)
    chosen = {row for unit in plan.units if unit.tier <= BODY for row in unit.rows} & grouped
    is_protected = not plan.by_product and job.whole
    in_place = size if is_protected else _tokens_in_place(plan.rows, sorted(grouped), chosen)
    # A log's own notes name a few places. Many that are what the log is about are worth a longer view.
    if len(own) * 2 > (chars := sum(map(len, plan.rows))):
        is_all = len(own) > chars * _NEARLY_ALL
        are_many = len(findings) >= _MANY and (findings[0].title is None or in_place > job.budget / 2)
        are_mild = is_all and all(finding.level > UNRATED for finding in findings)
        # In a short log, gaps with their notes seldom pay, so it would stay whole.
        share = _WORTH_IT if are_many or (is_all and job.is_small) else _FOR_WARNINGS if are_mild else 0
        most = max(in_place * _NOT_LONGER, size * share)
    else:
        # Of a job's many lines, a few findings are best left as they were printed.
        margin = job.tokens * _AFFORDABLE
        most = in_place - min(margin, job.budget * _WORTH_A_CHANGE) if in_ci else in_place + margin
    if most < len(findings):
        return None
    layout = Layout(plan, findings, size, job)
    return layout if layout.tokens <= most or size > job.budget < most else None


def _tokens_in_place(rows: list[str], grouped: list[int], chosen: set[int]) -> float:
    """What the log's own view spends on these rows. A gap costs a marker, and a short one is left open."""
    shown, gaps = [], 0
    for is_chosen, run in groupby(grouped, chosen.__contains__):
        text = "\n".join([rows[row] for row in run])
        if is_chosen or len(text) < _SHORTEST_GAP:
            shown.append(text)
        else:
            gaps += 1
    return tokens.rough("\n".join(shown)) + gaps * GAP_TOKENS


def _plan_of(layout: Layout, log: Plan, start: int, end: int) -> Plan:
    def describe(first: int, last: int) -> str:
        count = sum(layout.counts[first:last])
        return f"{count} more finding{'s' if count > 1 else ''} omitted" if count else ""

    plan = Plan(log.source.part(start, end), layout.rows, free=True)
    plan.units, plan.describe, plan.width = layout.units, describe, log.width
    plan.lossy = plan.extracted = plan.by_product = True
    return plan
