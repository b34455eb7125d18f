"""The content types. A new one is a module and a line here."""

from __future__ import annotations

from collections.abc import Iterable

from sift_cli.core.detect import Format, Formats
from sift_cli.core.earlier import Earlier
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source


def _skim(chunks: Iterable[bytes | str], job: Job, first_line: int) -> Source:
    from sift_cli.formats.skim import skim

    return skim(chunks, job, first_line)


def _changes(type: str, source: Source, earlier: Earlier, room: float) -> Plan | None:
    from sift_cli.formats.changes import plan

    return plan(type, source, earlier, room)


# The first format that recognises an input gets it.
FORMATS = Formats(
    [
        Format("notebook", "sift_cli.formats.notebook"),
        Format("json", "sift_cli.formats.json"),
        Format("html", "sift_cli.formats.html"),
        Format("xml", "sift_cli.formats.xml", limit=32 << 20),
        Format("mixed", "sift_cli.formats.mixed"),
        Format("diff", "sift_cli.formats.diff"),
        Format("log", "sift_cli.formats.log", limit=4 << 20),
        Format("search", "sift_cli.formats.search"),
        Format("listing", "sift_cli.formats.listing"),
        Format("code", "sift_cli.formats.code", unasked_limit=4 << 20),
        Format("config", "sift_cli.formats.config", unasked_limit=4 << 20),
        Format("table", "sift_cli.formats.table"),
        Format("text", "sift_cli.formats.text", limit=16 << 20, unasked_limit=4 << 20),
    ],
    default="log",
    compound="mixed",
    like_logs=("search", "table"),
    fallback=Format("lines", "sift_cli.formats.lines"),
    skim=_skim,
    changes=_changes,
)
