"""Which lines of the source that a failure quotes a reader needs."""

from __future__ import annotations

from itertools import pairwise, takewhile

from sift_cli.core.source import indent
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.blocks import BRIEF, Block
from sift_cli.formats.log.classify import is_proposed
from sift_cli.formats.log.messages import MESSAGE_ROWS
from sift_cli.formats.log.reading import Reading

_BRIDGE, _GUARD_REACH, _LONGEST_STATEMENT = 4, 16, 7  # rows
_SHORT_FIX = 6  # rows
_OPENINGS = ("(", "[", "{", ",")


def needed(log: Reading, block: Block, excerpt: list[int], detail: int, has_place: bool) -> list[int]:
    """The lines that are pointed at, and what is said about them."""
    bodies, rows, is_test = log.bodies, excerpt[:80], block.kind == k.TITLE
    quoted = [row for row in rows if bodies[row].lstrip(" " + layouts.POINTERS)[:1].isdigit()]
    marks = [row for row in rows if row not in quoted and bodies[row].strip(" |│_")]
    pointed = [
        row
        for row in quoted
        if bodies[row].lstrip()[0] in layouts.POINTERS
        or row + 1 in marks
        or bodies[row].partition("| ")[2].startswith(layouts.SPAN_START)
    ]
    labels = [row for row in marks if any(map(str.isalpha, bodies[row]))]
    if detail == BRIEF and not labels and has_place and not is_test:
        return []
    if is_test and detail != BRIEF:
        pointed += _setters(log, pointed, quoted)
    proposed = [row for row in quoted if is_proposed(bodies[row])]
    if block.kind == k.ERROR and len(proposed) <= _SHORT_FIX:
        labels += proposed
    unpointed = quoted[: MESSAGE_ROWS if is_test else 4]  # a test's numbered diff
    return _bridged(sorted((pointed[:6] or unpointed) + labels[:8]), rows)


def guard_of(log: Reading, block: Block, marked: int) -> list[int]:
    """A `raise` says little without its condition, and that without the line which sets what it tests."""
    bodies = log.bodies
    if not bodies[marked][1:].lstrip().startswith("raise "):
        return []
    above = range(marked - 1, max(block.head, marked - _GUARD_REACH), -1)
    source = list(takewhile(lambda row: not bodies[row][:1].strip(), above))
    depth = indent(" " + bodies[marked][1:])
    guard = next((row for row in source if bodies[row].strip() and log.indent(row) < depth), 0)
    if not bodies[guard].lstrip().startswith(layouts.CONDITIONS):
        return []
    setters = [row for row in source if row < guard and _sets_what_is_used(bodies[row], bodies[guard])]
    return [guard, *setters[:1]]


def rest_of_statement(log: Reading, marked: int) -> list[int]:
    """Only the first line of `assert check(` is marked. A long one's values are in the message."""
    bodies = log.bodies
    if not (bodies[marked].startswith(layouts.MARKED_SOURCE) and bodies[marked].endswith(_OPENINGS)):
        return []
    below = range(marked + 1, min(len(bodies), marked + _LONGEST_STATEMENT + 2))
    rows = list(takewhile(lambda row: bodies[row].startswith(" "), below))
    return rows if len(rows) <= _LONGEST_STATEMENT else []


def _setters(log: Reading, pointed: list[int], quoted: list[int]) -> list[int]:
    """A test's `expect(valid)` says little without the line above, which sets `valid`."""
    above = [row - 1 for row in pointed if row - 1 in quoted and row - 1 not in pointed]
    return [row for row in above if _sets_what_is_used(log.bodies[row], log.bodies[row + 1])]


def _bridged(needed: list[int], rows: list[int]) -> list[int]:
    """A few of `rows` between two that stay read better than a gap."""
    between = [range(above + 1, below) for above, below in pairwise(needed) if below - above <= _BRIDGE]
    return needed + [row for gap in between for row in gap if row in rows]


def _sets_what_is_used(line: str, check: str) -> bool:
    name = line.partition(" = ")[0].rpartition(" ")[2]
    return " = " in line and any(f"{start}{name}{end}" in check for start in "( " for end in ").,[ :")
