"""The plan for a table: its own lines, with true ranges for the rest and a summary of every column."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from itertools import accumulate

from sift_cli.core import pins
from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import BODY, ENDING, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.records.choose import PINNED, WANTED, Reason, choose, matches
from sift_cli.formats.records.summary import counted, naming_column, summary
from sift_cli.formats.table.reading import Records
from sift_cli.formats.table.shape import find_shape

_MOST_STRAYS = 30
_LONGEST_ROW = 1000
_SHORT_GAP = 3


def plan(source: Source, job: Job) -> Plan:
    lines = source.lines
    shape = find_shape(lines, os.path.splitext(job.path or "")[1].lower()) or find_shape(lines, ".csv")
    if shape is None:
        raise MalformedError("no table found")
    if job.lossless or job.tokens < min(1000, job.budget):
        return _whole(source)
    records = Records(lines, shape)
    rows = records.rows
    if not rows or len(records.strays) > len(rows) / 2:
        raise MalformedError("the lines have no common shape")
    row_tokens = max(2, min(job.tokens / len(rows), _LONGEST_ROW / 3))
    matched = _matches(records, job)
    chosen = choose(rows, records.columns, job.query, matched, row_tokens, min(job.budget, 1e9))
    if len(chosen) == len(rows) and job.tokens <= job.budget:
        return _whole(source)
    for row in records.strays[: _MOST_STRAYS // 2] + records.strays[-_MOST_STRAYS // 2 :]:
        chosen.setdefault(row, Reason(WANTED, "unlike the other rows"))
    for row in _pinned(records, source, job):
        chosen[row] = PINNED
    return _layout(source, records, chosen, [] if matched else _names(records, row_tokens), job)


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


def _pinned(records: Records, source: Source, job: Job) -> set[int]:
    found = pins.find(source.text, job.keep)
    offsets = list(accumulate([len(line) + 1 for line in source.lines])) if found else []
    return {
        _owner(records, line)
        for start, end, _ in found
        for line in range(bisect_right(offsets, start), bisect_left(offsets, max(end, start + 1)) + 1)
        if line < len(source.lines)
    }


def _names(records: Records, row_tokens: float) -> list[str]:
    column = naming_column(records.columns, row_tokens)
    if column is None:
        return []
    at = records.columns.index(column)
    return ["".join(records.cells(row)[at : at + 1]) for row in records.rows]


def _show(text: str) -> str:
    return text if text.isprintable() and "; " not in text and ", " not in text else repr(text)


def _layout(source: Source, records: Records, chosen: dict[int, Reason], names: list[str], job: Job) -> Plan:
    """One row for each line that may be shown, and one hole for each run of the others."""
    lines, body = source.lines, records.shape.body
    rows: list[str] = []
    firsts: list[int] = []
    holes = set()
    units = []

    def add(start: int, end: int) -> range:
        rows.extend(lines[start:end])
        firsts.extend(range(start, end))
        return range(len(rows) - (end - start), len(rows))

    units.append(Unit(add(0, body), ENDING, "the header", 1))
    at = body
    for row in [*sorted(chosen), len(lines)]:
        if row - at > _SHORT_GAP:
            holes.add(len(rows))
            rows.append("")
            firsts.append(at)
        elif row > at:
            add(at, row)  # the core shows these if that is cheaper than their marker
        if row in chosen:
            reason, at = chosen[row], max(at, records.end(row))
            shown = add(max(row, body), records.end(row))
            units.append(Unit(shown, reason.tier, reason.why, reason.score))
            if reason.score >= WANTED:
                units += _unclipped(rows, shown, reason)
    if about := summary(records.columns, len(records.rows), _show, job.query):
        units.append(Unit((len(rows),), ENDING, "the summary"))
        rows.append(about)
        firsts.append(len(lines))
    firsts.append(len(lines))

    def describe(start: int, end: int) -> str:
        first, last = (bisect_left(records.rows, firsts[row]) for row in (start, end))
        if names:
            return ", ".join([_show(name) for name in names[first:last]])
        return "" if last - first == firsts[end] - firsts[start] else counted(last - first, "row")

    view = Plan(source, rows, [source.starts[line] for line in firsts])
    view.units, view.holes, view.describe = units, holes, describe
    view.extracted = True  # every pinned line is among the rows
    view.width = max(_LONGEST_ROW, min(4000, 2 * max(map(len, lines[: body + 1]))), len(about))
    return view


def _unclipped(rows: list[str], shown: range, reason: Reason) -> list[Unit]:
    """A wanted row that is too long to show by default is shown whole, if the budget allows."""
    return [
        Unit((row,), BODY, reason.why, reason.score, [(0, len(rows[row]))])
        for row in shown
        if len(rows[row]) > _LONGEST_ROW
    ]
