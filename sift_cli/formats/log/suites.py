"""Passes that learn how a test runner lays out what didn't fail: its headings, details and outlines."""

from __future__ import annotations

from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.reading import CROWD, Learned, Reading

_LONGEST_ENDING = 100_000  # characters
_MANY_GREEN_SUITES = 10  # of fewer, the names are what a green run has to say


def announcements(log: Reading) -> Learned:
    """Lines that name a test whose result follows."""
    if layouts.WORKER_HINT not in log.all_words:
        return {}
    ended = set(layouts.WORKER_RESULT.findall(log.text))
    return {row: k.STARTED for row, body in enumerate(log.bodies) if body.strip() in ended}


def passed_suites(log: Reading) -> Learned:
    if log.frequent.isdisjoint(layouts.SUITE_HINTS):
        return {}
    rows = [row for row in log.rows_of(k.SUMMARY) if layouts.PASSED_SUITE.match(log.bodies[row])]
    least = CROWD if log.rows_of(k.TITLE) else _MANY_GREEN_SUITES
    return dict.fromkeys(rows[:-1], k.PASSED) if len(rows) >= least else {}


def headings_of_passes(log: Reading) -> Learned:
    kinds, bodies, found = log.kinds, log.bodies, {}
    if log.all_words.isdisjoint(layouts.PASS_HINTS):
        return {}
    for row in [row for row in log.rows_of(k.PASSED, k.ERROR) if row and kinds[row - 1] != k.PASSED]:
        if bodies[row].lstrip().startswith((*layouts.TICKS, layouts.CROSS)):
            while row and _heads_group(log, row - 1):
                row -= 1
                found[row] = k.STARTED
        elif kinds[row] == k.PASSED and layouts.DOCUMENTED_TEST.match(bodies[row - 1]):
            found[row - 1] = k.STARTED
    return found


def _heads_group(log: Reading, row: int) -> bool:
    """A group may be named "error handling", or for a function such as `createError(status)`."""
    is_name = log.kinds[row] in k.UNMARKED or (log.kinds[row] == k.ERROR and _is_name(log.bodies[row]))
    if is_name and log.indent(row + 1) == 1 and row and log.kinds[row - 1] == k.BLANK:
        return True  # PHPUnit's classes
    is_nested = log.indent(row) or log.bodies[row].startswith(layouts.GROUP_MARK)
    return bool(is_name and is_nested) and log.indent(row) == log.indent(row + 1) - layouts.GROUP_INDENT


def _is_name(body: str) -> bool:
    """A message starts with a capital or a mark, or has a colon after its source."""
    return body.lstrip()[0].islower() and ":" not in body


def around_passes(log: Reading) -> Learned:
    """The heading of a group in which all passed, and the details under a pass."""
    starts = [start for start in layouts.PASS_HEADINGS if start.split()[0] in log.frequent]
    if sum([log.text.count("\n" + start) for start in starts]) < CROWD:
        return {}
    kinds, bodies, found = log.kinds, log.bodies, {}
    heading, is_green = -1, False
    for row, kind in enumerate(kinds):
        if bodies[row].startswith(layouts.PASS_HEADINGS):
            if is_green and heading >= 0:
                found[heading] = k.STARTED
            heading, is_green = row if kind in (*k.UNMARKED, k.ERROR) else -1, False
        elif kind == k.PASSED:
            is_green = True
        elif is_green and bodies[row].lstrip().startswith(layouts.PASS_DETAILS):
            found[row] = k.STARTED
        elif kind not in (k.BLANK, k.SKIPPED, k.STARTED):
            heading, is_green = -1, False
    return found


def values_of_passes(log: Reading) -> Learned:
    """What is indented under an assertion that held."""
    found: Learned = {}
    bodies = log.bodies
    for row in log.rows_of(k.PASSED, k.PLAIN) if has_any(log.text, v.PLACED_PASSES) else ():
        is_bare = bodies[row] == layouts.BARE_PASSED  # with its place above it
        is_pass = log.kinds[row] == k.PASSED and not log.indent(row) and has_any(bodies[row], v.PLACED_PASSES)
        if is_pass or is_bare:
            below = takewhile(lambda at: _is_value(log, at), range(row + 1, len(bodies)))
            found.update(dict.fromkeys(below, k.STARTED) | {row: k.PASSED})
        if is_bare and row and log.kinds[row - 1] == k.FRAME:
            found[row - 1] = k.STARTED
    return found


def _is_value(log: Reading, row: int) -> bool:
    return (log.indent(row) > 0 and log.kinds[row] != k.BLANK) or log.bodies[row] == layouts.EXPANSION


def pending_tests(log: Reading) -> Learned:
    """RSpec numbers the tests that it skips as it does those that fail."""
    titles, bodies = log.rows_of(k.TITLE), log.bodies
    if not titles or layouts.PENDING not in log.text:
        return {}
    start = next((row for row, body in enumerate(bodies) if body.startswith(layouts.PENDING)), len(bodies))
    listed = takewhile(
        lambda row: log.indent(row) or log.kinds[row] == k.BLANK, range(start + 1, len(bodies))
    )
    found = {row: k.SKIPPED if log.kinds[row] == k.TITLE else k.STARTED for row in listed if bodies[row]}
    return found | {start: k.BOILERPLATE} if found else {}


def unmarked_passes(log: Reading) -> Learned:
    """RSpec's outline marks only what didn't pass. It is known by having as many leaves as examples."""
    result = layouts.EXAMPLES.search(log.text[-_LONGEST_ENDING:]) if "examples" in log.all_words else None
    if not result:
        return {}
    bodies = log.bodies
    end = next((row for row, body in enumerate(bodies) if body.startswith(layouts.AFTER_OUTLINE)), 0)
    heads = {row for row in range(end) if log.indent(row + 1) == log.indent(row) + layouts.GROUP_INDENT}
    leaves = [row for row in range(end) if log.indent(row) and row not in heads and log.kinds[row] != k.BLANK]
    if len(leaves) != int(result[1]):
        return {}
    passes = [row for row in leaves if not has_any(bodies[row], layouts.MARKS_IN_OUTLINE)]
    return dict.fromkeys(heads, k.STARTED) | dict.fromkeys(passes, k.PASSED)
