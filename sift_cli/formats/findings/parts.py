"""Decide whether grouping pays, and put the layout between the parts of the log that stay as they are."""

from __future__ import annotations

from itertools import groupby

from sift_cli.core import pins, tokens
from sift_cli.core.patterns import with_line_numbers
from sift_cli.core.plan import BODY, Failure, Job, Plan
from sift_cli.core.select import GAP_TOKENS
from sift_cli.formats.findings.layout import Layout, Style
from sift_cli.formats.findings.reading import UNRATED, Finding
from sift_cli.formats.findings.rest import Rest

_STYLES = [Style(8, 10, 40), Style(4, 5, 12), Style(0, 3, 3)]
_FEWER_EXCERPTS = Style(4, 5, 2)
_TERSE = Style(0, 1, 1)
_GOAL, _AT_MOST, _WORTH_IT = 0.35, 0.4, 0.65  # of the findings' own tokens
_CHEAPER = 0.75  # than the lines that the log would show of them
_SHORTEST_GAP = 100  # characters
_WORTH_A_STEP = 0.95
_OF_THE_BUDGET = 0.85
_TOKENS_FOR_A_PLACE = 4
_MANY, _FEW, _FEW_ERRORS = 30, 40, 8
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


def regrouped(plan: Plan, findings: list[Finding], job: Job) -> list[Plan]:
    findings = _of_one_kind(findings)
    _mark_wanted(plan.rows, findings, job)
    grouped = {row for finding in findings for row in range(finding.start, finding.end)}
    layout = _best_layout(plan, findings, grouped, job)
    if not layout:
        return [plan]
    start = end = findings[0].start
    while end in grouped:
        end += 1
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


def _of_one_kind(findings: list[Finding]) -> list[Finding]:
    tests = [finding for finding in findings if finding.title is not None]
    return tests if len(tests) * 2 > len(findings) else [each for each in findings if each.title is None]


def _best_layout(plan: Plan, findings: list[Finding], grouped: set[int], job: Job) -> Layout | None:
    own = "\n".join([plan.rows[row] for row in sorted(grouped)])
    size = tokens.rough(own)
    chosen = {row for unit in plan.units if unit.tier <= BODY for row in unit.rows} & grouped
    most = _tokens_in_place(plan.rows, sorted(grouped), chosen) * _CHEAPER
    # A log's own notes name a few places. Many that are what the log is about are worth a longer view.
    if len(findings) >= _MANY and len(own) * 2 > sum(map(len, plan.rows)):
        most = max(most, size * _WORTH_IT)
    if most < len(findings):
        return None
    # Names and values move out of their sentences only to reach the goal, and in small rules only to fit.
    goal = min(most, size * _GOAL) if len(findings) >= _FEW else most
    best = None
    for for_errors, for_others in _styles(findings, job):
        if for_errors.is_terse and best and best.tokens <= min(job.budget * _OF_THE_BUDGET, size * _AT_MOST):
            break
        layout = Layout(plan, findings, for_errors, for_others)
        if not best or layout.tokens < best.tokens * _WORTH_A_STEP:
            best = layout
        if best.tokens <= min(goal, job.budget * _OF_THE_BUDGET):
            break
    return best if best and (best.tokens <= most or size > job.budget < most) else None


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


def _styles(findings: list[Finding], job: Job) -> list[tuple[Style, Style]]:
    """For errors and for the others, from the most literal, which is easiest to read, to the shortest."""
    if len(findings) * _TOKENS_FOR_A_PLACE > job.budget:
        return [(_TERSE, _TERSE)] if findings[0].title is None else [(_STYLES[-1], _TERSE), (_TERSE, _TERSE)]
    errors = sum([finding.level <= UNRATED for finding in findings])
    styles = _STYLES if len(findings) >= _FEW else _STYLES[:2]
    if len(findings) < _FEW and not job.whole:
        styles = [*styles, _FEWER_EXCERPTS]
    pairs = [(styles[0], style) for style in (styles if errors < len(findings) else styles[:1])]
    if errors >= _FEW_ERRORS:
        pairs += [(style, styles[-1]) for style in styles[1:]]
        pairs += [(_TERSE, _TERSE)] if len(findings) >= _FEW else []
    return pairs


def _plan_of(layout: Layout, log: Plan, start: int, end: int) -> Plan:
    def describe(first: int, last: int) -> str:
        count = sum(layout.counts[first:last])
        return f"{count} more finding{'s' if count > 1 else ''} omitted" if count else ""

    plan = Plan(log.source.part(start, end), layout.rows, free=True)
    plan.units, plan.describe, plan.width = layout.units, describe, log.width
    plan.lossy = plan.extracted = plan.by_product = True
    return plan
