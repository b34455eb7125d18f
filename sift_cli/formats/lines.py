"""The cautious view of text that no format could read: it is cut only past the budget."""

from __future__ import annotations

from sift_cli.core.plan import BODY, ENDING, NAME, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.log import evidence

_MOST_UNITS = 20_000


def plan(source: Source, job: Job) -> list[Plan]:
    view = Plan(source)
    count = len(source.lines)
    if job.tokens <= job.budget:
        view.units = [Unit(range(count), BODY, "fits the budget")]
        return [view]
    view.width = 2000
    view.units = [Unit((row,), ENDING, "the ending", row) for row in range(max(0, count - 3), count)]
    view.units.append(Unit((0,), ENDING, "the first line"))
    for unit in evidence.query_units(source.lines, job.query):
        view.units.append(Unit(unit.rows, NAME, unit.why, unit.tier == NAME, unit.spans))
    view.units += [
        Unit((row,), NAME, "an error", -1, evidence.focus(source.lines[row]))
        for row in evidence.error_rows(source.lines)[:_MOST_UNITS]
    ]
    # The start gets twice the room of the end.
    head = range(min(count, _MOST_UNITS))
    tail = range(max(len(head), count - _MOST_UNITS), count)
    view.units += [Unit((row,), BODY, "near an end", -min(row, 2 * (count - row))) for row in [*head, *tail]]
    return [view]
