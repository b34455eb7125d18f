"""Views for `--since` of output that is no log: what changed, and a count of the rest."""

from __future__ import annotations

from functools import partial

from sift_cli.core.earlier import Earlier
from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import Plan
from sift_cli.core.source import Source
from sift_cli.core.volatile import ageless, timeless
from sift_cli.formats.changes import lines

_RECORD_A_LINE = ("search", "listing")


def plan(type: str, source: Source, earlier: Earlier, room: float) -> Plan | None:
    """None where so much has changed that the ordinary view serves better. Remarks get `room` characters."""
    if type == "json":
        from sift_cli.formats.changes import values

        try:
            return values.plan(source, earlier, room)
        except MalformedError:
            pass  # its lines can still be compared
    if type == "table":
        return lines.plan(source, earlier, room, partial(ageless, has_ages=" AGE" in source.lines[0]), True)
    return lines.plan(source, earlier, room, timeless if type == "log" else None, type in _RECORD_A_LINE)
