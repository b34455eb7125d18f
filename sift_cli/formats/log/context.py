"""Passes that learn a line's kind from its neighbours. Each returns what it found, and changes nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.reading import Reading

Learned = dict[int, str]

_UNIFORM, _NEARLY_ALL = 20, 0.9  # look-alikes, and their share of a kind
_UNMARKED = (k.PLAIN, k.TROUBLE)
_MOST_DETAILS = 8


def leads_in(log: Reading, row: int) -> bool:
    return log.kinds[row] == k.LEAD_IN or log.bodies[row].startswith(layouts.INCLUDED_FROM)


def redraws(log: Reading, rows: Iterable[int]) -> Learned:
    return {row: k.PROGRESS for row in rows if log.kinds[row] not in (k.ERROR, k.TITLE, k.BLANK)}


def _appendices(log: Reading) -> Learned:
    bodies, found = log.bodies, {}
    for row in log.rows_of(k.BOILERPLATE) if layouts.APPENDIX in log.text else ():
        if bodies[row].startswith(layouts.APPENDIX):
            below = range(row + 1, len(bodies))
            rows = takewhile(lambda at: bodies[at].startswith(layouts.APPENDIX_LINES), below)
            found.update(dict.fromkeys(rows, k.BOILERPLATE))
    return found


def _announcements(log: Reading) -> Learned:
    """Lines that name a test whose result follows."""
    if layouts.WORKER_HINT not in log.text:
        return {}
    ended = set(layouts.WORKER_RESULT.findall(log.text))
    return {row: k.STARTED for row, body in enumerate(log.bodies) if body.strip() in ended}


def _headings_of_passes(log: Reading) -> Learned:
    kinds, bodies, found = log.kinds, log.bodies, {}
    if not has_any(log.text, (*layouts.TICKS, layouts.DOCUMENTED_HINT)):
        return {}
    for row in [row for row in log.rows_of(k.PASSED) if row and kinds[row - 1] != k.PASSED]:
        if bodies[row].lstrip().startswith(layouts.TICKS):
            while row and kinds[row - 1] in _UNMARKED and _heads_group(log, row - 1):
                row -= 1
                found[row] = k.STARTED
        elif layouts.DOCUMENTED_TEST.match(bodies[row - 1]):
            found[row - 1] = k.STARTED
    return found


def _heads_group(log: Reading, row: int) -> bool:
    return 0 < log.indent(row) == log.indent(row + 1) - layouts.GROUP_INDENT


def _odd_activities(log: Reading) -> Learned:
    """Where a verb's lines nearly all look alike, one that goes on in other words isn't routine."""
    kinds, crowd = log.kinds, log.crowd
    odd = [row for row, size in enumerate(crowd) if size <= 2 and kinds[row] in k.ACTIVITIES]
    if not odd:
        return {}
    counts = Counter(kinds)
    alike = Counter([kind for kind, size in zip(kinds, crowd, strict=True) if size >= _UNIFORM])
    found = {}
    for row in odd:
        own = [word for word in log.words_of(row) if word not in log.frequent and word.isalpha()]
        if alike[kinds[row]] >= counts[kinds[row]] * _NEARLY_ALL and sum(map(str.islower, own)) >= 2:
            found[row] = k.PLAIN
    return found


def _diagnostics(log: Reading) -> Learned:
    """What stands above a note or a frame."""
    kinds, bodies, pair = log.kinds, log.bodies, layouts.CALL_ABOVE_FRAME
    found: Learned = {}
    for row in log.rows_of(*pair.below):
        above = row - 1
        while kinds[row] == k.NOTE and above >= 0 and leads_in(log, above):
            found[above] = k.NOTE
            above -= 1
        if above < 0 or kinds[above] in (k.BLANK, k.FRAME, k.COMMAND):
            continue
        if pair.lower.match(bodies[row]) and pair.upper.match(bodies[above]):
            found[above] = pair.kind
        elif kinds[above] in _UNMARKED and log.indent(row) >= log.indent(above):
            found.update(dict.fromkeys(_diagnostic_above(log, above, row), k.ERROR))
    return found


def _diagnostic_above(log: Reading, above: int, row: int) -> list[int]:
    """Whatever stands above a trace or an arrow to a source line, or heads details that give a place."""
    text = log.bodies[row].lstrip()
    if text.startswith(layouts.BELOW_DIAGNOSTIC):
        return [] if above and log.bodies[above - 1].lstrip().startswith(layouts.PRINTED) else [above]
    if not text.startswith(layouts.PLACE_DETAILS):
        return []
    parents = [
        at for at in range(above, max(-1, row - _MOST_DETAILS), -1) if log.indent(at) < log.indent(row)
    ]
    return [parent for parent in parents[:1] if log.kinds[parent] in (*_UNMARKED, k.WARNING)]


def _explanations(log: Reading) -> Learned:
    """After a warning, a place with no severity of its own only explains it."""
    kinds, bodies, found = log.kinds, log.bodies, {}
    for row in log.rows_of(k.ERROR):
        if row and (row - 1 in found or kinds[row - 1] in (k.WARNING, k.NOTE)):
            is_mild = log.alarms.isdisjoint(log.words_of(row)) and layouts.ERROR_CODE not in bodies[row]
            if is_mild and v.LOCATION.match(bodies[row - 1]):
                found[row] = k.NOTE
    return found


def _logs_of_passes(log: Reading) -> Learned:
    kinds, found = log.kinds, {}
    for row in reversed(log.rows_of(k.ERROR)) if layouts.TEST_LOG in log.text else ():
        passed = row + 1 in found or kinds[row + 1 : row + 2] in ([k.PASSED], [k.SKIPPED], [k.PROGRESS])
        if passed and layouts.TEST_LOG in log.bodies[row]:
            found[row] = k.PROGRESS
    return found


PASSES = (
    _appendices,
    _announcements,
    _headings_of_passes,
    _odd_activities,
    _diagnostics,
    _explanations,
    _logs_of_passes,
)
