"""The plan for a table: its own lines, with true ranges for the rest and a summary of every column."""

from __future__ import annotations

from bisect import bisect_left
from copy import copy

from sift_cli.core import tokens
from sift_cli.core.code_pages import readable
from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import BODY, ENDING, NAME, SMALL_TOKENS, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.paths import suffix
from sift_cli.formats.shared.records.choose import WANTED, Reason
from sift_cli.formats.shared.records.matching import matches
from sift_cli.formats.shared.records.selection import COUNT_OF_MATCHES, Records, select
from sift_cli.formats.shared.records.summary import naming_column, plain, summary
from sift_cli.formats.shared.sparse import Place, Sparse, places
from sift_cli.formats.table.reading import Table
from sift_cli.formats.table.sections import first_shape, sections
from sift_cli.formats.table.shape import Shape, ends_lines_with_cr

_SHORT, _UNANSWERED = 1500, 2200  # tokens
_FEW_ROWS = 5
_MOST_STRAYS = 30
_LONGEST_ROW = 1000


def plan(source: Source, job: Job) -> list[Plan]:
    if job.lossless or job.whole or (job.is_small and job.tokens < job.budget):
        return [_whole(source)]
    has_line_numbers = not ends_lines_with_cr(source.lines)
    text = readable(source.text if has_line_numbers else source.text.replace("\r", "\n"))
    if text is source.text:
        return _plans(source, job)
    job = copy(job)
    job.tokens = tokens.rough(text)
    plans = _plans(Source.of(text, source.starts[0]), job)
    if all(view.line_for_line for view in plans):
        return [_whole(source)]
    return plans if has_line_numbers else [_counting_rows(plans, source)]


def _counting_rows(plans: list[Plan], source: Source) -> Plan:
    """Rows that end in a bare CR have no line numbers of their own, so gaps count them."""
    if len(plans) > 1:
        raise MalformedError("several tables on one line")
    [view] = plans
    starts, note = view.starts, view.describe
    view.describe = lambda start, end: note(start, end) or counted(starts[end] - starts[start], "row")
    view.source, view.free = source, True
    return view


def _plans(source: Source, job: Job) -> list[Plan]:
    ending = suffix(job.path or "")
    shape = first_shape(source.lines, ending) or first_shape(source.lines, ".csv")
    if shape is None:
        raise MalformedError("no table found")
    parts = list(sections(source, shape, ending))
    return [_plan(part, shape, job, len(part.text) / len(source.text), len(parts)) for part, shape in parts]


def _plan(source: Source, shape: Shape, job: Job, share: float, siblings: int) -> Plan:
    """One of `siblings` tables, which is that `share` of the input."""
    table = Table(source, shape)
    rows, size = table.rows, job.tokens * share
    if not rows or len(table.strays) > max(_MOST_STRAYS, len(rows) / 20):
        if siblings > 1 and size < SMALL_TOKENS:
            return _whole(source)
        raise MalformedError("the lines have no common shape")
    row_tokens = max(2, min(size / len(rows), _LONGEST_ROW / 3))
    room = min(job.budget, 1e9) * max(share, 1 / siblings)
    aim, matched = Aim(job), _matches(table, job)
    records = Records(rows, table.columns, row_tokens, table.text, table.columns_of)
    records.has_figures = shape.is_sure
    chosen, counts = select(records, aim, matched, room, plain)
    # Each row of a short table may be a finding, as after `group by`, or answer a query in other words.
    is_answered = aim.narrows and any(reason.score >= WANTED for reason in chosen.values())
    short = 0 if is_answered else _UNANSWERED if aim.narrows else _SHORT
    if size <= room and (len(chosen) == len(rows) or size <= short):
        return _whole(source)
    for others, why in ((table.strays, "unlike the other rows"), (table.totals, "a total")):
        for row in others[: _MOST_STRAYS // 2] + others[-_MOST_STRAYS // 2 :]:
            chosen.setdefault(row, Reason(WANTED, why))
    names = [] if (matched and aim.narrows) else _names(table, row_tokens, room)
    return _layout(source, table, chosen, names, counts, job)


def _whole(source: Source) -> Plan:
    view = Plan(source)
    view.units = [Unit((row,), BODY, "a small table", -row) for row in range(len(source.lines))[:5000]]
    view.units.append(Unit(range(len(source.lines)), BODY, "a small table", 1))
    return view


def _matches(table: Table, job: Job) -> dict[int, float]:
    if not job.query:
        return {}
    body = table.shape.body
    found = sorted(matches(table.lines[body:], job.query).items(), key=lambda entry: entry[1])
    matched = {table.owner(body + line): score for line, score in found}
    return _same_subject(table, matched) | matched if len(matched) <= _FEW_ROWS else matched


def _same_subject(table: Table, matched: dict[int, float]) -> dict[int, float]:
    """The short run of rows that start like a match: a country's other zones, which don't name it."""
    found: dict[int, float] = {}
    for row, score in matched.items():
        at = bisect_left(table.rows, row)
        near = table.rows[max(0, at - _FEW_ROWS) : at + _FEW_ROWS + 1]
        same = (
            [other for other in near if table.cells(other)[0] == table.cells(row)[0]] if row in near else []
        )
        found |= dict.fromkeys(same if len(same) <= _FEW_ROWS else (), score / 2)
    return found


def _names(table: Table, row_tokens: float, room: float) -> list[str]:
    column = naming_column(table.columns, row_tokens, room)
    if column is None:
        return []
    at = table.columns.index(column)
    return [table.cells(row)[at] for row in table.rows]


def _layout(
    source: Source, table: Table, chosen: dict[int, Reason], names: list[str], counts: list[str], job: Job
) -> Plan:
    lines, body = source.lines, table.shape.body
    layout = Sparse(source, job)

    def whole_record(line: int) -> list[Place]:
        row = table.owner(line)
        return places([*table.heading(row), *range(row, table.end(row))])

    def describe(start: int, end: int, _: bool) -> str:
        first, last = bisect_left(table.rows, start), bisect_left(table.rows, end)
        if names:
            return ", ".join(map(plain, names[first:last]))
        return "" if last - first in (0, end - start) else counted(last - first, "row")

    layout.want(places(range(body)), ENDING, "the header", 1)
    for row, reason in sorted(chosen.items()):
        layout.want(whole_record(row), reason.tier, reason.why, reason.score)
        if reason.score >= WANTED and len(lines[row]) > _LONGEST_ROW:  # unclipped, if the budget allows
            layout.want(places([row]), BODY, reason.why, reason.score, [(0, len(lines[row]))])
    for count in counts:
        layout.want([layout.heading(len(lines), count)], NAME, COUNT_OF_MATCHES.why, COUNT_OF_MATCHES.score)
    rows = counted(len(table.rows), "row") + (", without totals" if table.totals else "")
    if about := summary(table.columns if table.shape.is_sure else (), rows, plain, job.query):
        layout.want([layout.heading(len(lines), about)], NAME, "the summary", WANTED)
    view = layout.plan(whole_record, describe, lines.__getitem__)
    view.width = max(
        _LONGEST_ROW, min(4000, 2 * max(map(len, lines[: body + 1]))), *map(len, [about, *counts])
    )
    return view
