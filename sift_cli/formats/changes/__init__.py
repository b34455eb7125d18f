"""Views for `--since` of output that is no log: what changed, and a count of the rest."""

from __future__ import annotations

from functools import partial

from sift_cli.core.earlier import Earlier
from sift_cli.core.errors import MalformedError
from sift_cli.core.gutters import without_number
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Plan
from sift_cli.core.source import Source
from sift_cli.core.volatile import ageless, timeless
from sift_cli.formats.changes import lines

_HIT_NUMBER = lazy(r"^([^\s:]+:)?\d+:")
_LAST_AGE = lazy(r"  (?:\d+[ydhms]){1,2}$")
_SAMPLE_ROWS = 20


def plan(type: str, source: Source, earlier: Earlier, room: float) -> Plan | None:
    """None where so much has changed that the ordinary view serves better. Remarks get `room` characters."""
    if type == "json":
        from sift_cli.formats.changes import values

        try:
            return values.plan(source, earlier, room)
        except MalformedError:
            pass  # its lines can still be compared
    if type == "table" or (type == "log" and _ends_in_ages(source.lines)):
        has_ages = type == "log" or " AGE" in source.lines[0]
        return lines.plan(source, earlier, room, partial(ageless, has_ages=has_ages), "times", records=True)
    if type == "listing":
        return lines.plan(source, earlier, room, lambda line: " ".join(line.split()), records=True)
    if type == "search":
        return lines.plan(source, earlier, room, partial(_HIT_NUMBER.sub, r"\1"), lines.NUMBERS, records=True)
    if _is_numbered(source.lines):
        return lines.plan(source, earlier, room, lambda line: without_number(line)[1], lines.NUMBERS)
    return lines.plan(source, earlier, room, timeless if type == "log" else None, "times")


def _ends_in_ages(rows: list[str]) -> bool:
    """As a cluster's table does that has lost its header to `grep`."""
    return all(map(_LAST_AGE.search, [row[-20:] for row in rows[:_SAMPLE_ROWS]]))


def _is_numbered(rows: list[str]) -> bool:
    numbers = [without_number(row)[0] for row in rows[:_SAMPLE_ROWS]]
    return numbers[0] is not None and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
