"""The plan for a table: its own lines, with true ranges for the rest and a summary of every column."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right

from sift_cli.core.errors import MalformedError
from sift_cli.core.pipeline import SMALL_TOKENS
from sift_cli.core.plan import BODY, ENDING, NAME, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import WANTED, Reason, choose
from sift_cli.formats.shared.records.matching import matches
from sift_cli.formats.shared.records.summary import naming_column, summary
from sift_cli.formats.shared.sparse import Place, Sparse, places
from sift_cli.formats.table.reading import Records
from sift_cli.formats.table.shape import ends_lines_with_cr, find_shape

_MOST_STRAYS = 30
_LONGEST_ROW = 1000


def plan(source: Source, job: Job) -> Plan:
    if not ends_lines_with_cr(source.lines):
        return _plan(source, job)
    # The rows have no line numbers of their own, so gaps count them.
    view = _plan(Source.of(source.text.replace("\r", "\n")), job)
    if view.line_for_line:
        return _whole(source)
    starts, note = view.starts, view.describe
    view.describe = lambda start, end: note(start, end) or counted(starts[end] - starts[start], "row")
    view.source, view.free = source, True
    return view


def _plan(source: Source, job: Job) -> Plan:
    lines = source.lines
    shape = find_shape(lines, os.path.splitext(job.path or "")[1].lower()) or find_shape(lines, ".csv")
    if shape is None:
        raise MalformedError("no table found")
    if job.lossless or job.tokens < min(SMALL_TOKENS, job.budget):
        return _whole(source)
    records = Records(lines, shape)
    rows = records.rows
    if not rows or len(records.strays) > max(_MOST_STRAYS, len(rows) / 20):
        raise MalformedError("the lines have no common shape")
    row_tokens = max(2, min(job.tokens / len(rows), _LONGEST_ROW / 3))
    matched = _matches(records, job)
    chosen = choose(rows, records.columns, job.query, matched, row_tokens, min(job.budget, 1e9))
    if len(chosen) == len(rows) and job.tokens <= job.budget:
        return _whole(source)
    for row in records.strays[: _MOST_STRAYS // 2] + records.strays[-_MOST_STRAYS // 2 :]:
        chosen.setdefault(row, Reason(WANTED, "unlike the other rows"))
    return _layout(source, records, chosen, [] if matched else _names(records, row_tokens, job.budget), job)


def _whole(source: Source) -> Plan:
    view = Plan(source)
    view.units = [Unit((row,), BODY, "a small table", -row) for row in range(len(source.lines))[:5000]]
    view.units.append(Unit(range(len(source.lines)), BODY, "a small table", 1))
    return view


def _owner(records: Records, line: int) -> int:
    """The record that holds a line, or else that line."""
    row = records.rows[bisect_right(records.rows, line) - 1]
    return row if row <= line < records.end(row) else line


def _matches(records: Records, job: Job) -> dict[int, float]:
    if not job.query:
        return {}
    body = records.shape.body
    found = sorted(matches(records.lines[body:], job.query).items(), key=lambda entry: entry[1])
    return {_owner(records, body + line): score for line, score in found}


def _names(records: Records, row_tokens: float, room: float) -> list[str]:
    column = naming_column(records.columns, row_tokens, room)
    if column is None:
        return []
    at = records.columns.index(column)
    return ["".join(records.cells(row)[at : at + 1]) for row in records.rows]


def _show(text: str) -> str:
    return text if text.isprintable() and "; " not in text and ", " not in text else repr(text)


def _layout(source: Source, records: Records, chosen: dict[int, Reason], names: list[str], job: Job) -> Plan:
    lines, body = source.lines, records.shape.body
    layout = Sparse(source, job)

    def whole_record(line: int) -> list[Place]:
        row = _owner(records, line)
        return places(range(row, records.end(row)))

    def describe(start: int, end: int, _: bool) -> str:
        first, last = bisect_left(records.rows, start), bisect_left(records.rows, end)
        if names:
            return ", ".join(map(_show, names[first:last]))
        return "" if last - first in (0, end - start) else counted(last - first, "row")

    layout.want(places(range(body)), ENDING, "the header", 1)
    for row, reason in sorted(chosen.items()):
        layout.want(whole_record(row), reason.tier, reason.why, reason.score)
        if reason.score >= WANTED and len(lines[row]) > _LONGEST_ROW:  # unclipped, if the budget allows
            layout.want(places([row]), BODY, reason.why, reason.score, [(0, len(lines[row]))])
    if about := summary(records.columns, len(records.rows), _show, job.query):
        layout.want([layout.heading(len(lines), about)], NAME, "the summary", WANTED)
    view = layout.plan(whole_record, describe, lines.__getitem__)
    view.width = max(_LONGEST_ROW, min(4000, 2 * max(map(len, lines[: body + 1]))), len(about))
    return view
