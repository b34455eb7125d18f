"""Passes that learn a line's kind from its neighbours. Each returns what it found, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, suites
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import is_proposed
from sift_cli.formats.log.odd_words import odd_routine
from sift_cli.formats.log.passing import headed_checks, interrupted_passes, own_logs_of_passes
from sift_cli.formats.log.reading import Learned, Reading
from sift_cli.formats.log.routines import added_packages, committed_files, known_shapes, merged_files
from sift_cli.formats.log.verdicts import is_verdict, name_in
from sift_cli.formats.shared.error_words import ERROR_WORDS

_MOST_DETAILS = 8
_MOST_NAMED, _SHORTEST_NAME = 200, 8


def leads_in(log: Reading, row: int) -> bool:
    return log.kinds[row] == k.LEAD_IN or log.bodies[row].startswith(layouts.INCLUDED_FROM)


def redraws(log: Reading, rows: Iterable[int]) -> Learned:
    return {row: k.PROGRESS for row in rows if log.kinds[row] not in (k.ERROR, k.TITLE, k.BLANK)}


def _appendices(log: Reading) -> Learned:
    bodies, found = log.bodies, {}
    for row in log.rows_of(k.BOILERPLATE):
        if bodies[row].startswith(layouts.APPENDICES):
            below = range(row + 1, len(bodies))
            rows = takewhile(lambda at: bodies[at].startswith(layouts.APPENDIX_LINES), below)
            found.update(dict.fromkeys(rows, k.BOILERPLATE))
    return found


def _continued_commands(log: Reading) -> Learned:
    """A build step's command line may go on after a backslash."""
    bodies = log.bodies
    starts = [row for row in log.rows_of(k.BUILD_STEP) if bodies[row].endswith("\\")]
    found: Learned = {}
    for start in starts:
        rest = takewhile(lambda row: bodies[row - 1].endswith("\\"), range(start + 1, len(bodies)))
        found.update({row: k.BOILERPLATE for row in rest if log.kinds[row] == k.PLAIN})
    return found


def _commands_of_failed_targets(log: Reading) -> Learned:
    """Ninja prints each one's command line. The first shows how they go."""
    bodies = log.bodies
    below = [row + 1 for row in log.rows_of(k.ERROR) if bodies[row].startswith(layouts.FAILED_OUTPUT)]
    commands = [row for row in below if v.COMPILER_OUTPUT in "".join(bodies[row : row + 1])]
    return dict.fromkeys(commands[1:], k.BOILERPLATE)


def _listed_warnings(log: Reading) -> Learned:
    """Under a heading such as `WARNINGS:`, each line is one, whatever its words."""
    found: Learned = {}
    for row in log.rows_of(k.WARNING):
        if log.bodies[row].lower() == layouts.LIST_OF_WARNINGS:
            listed = takewhile(lambda at: log.kinds[at] != k.BLANK, range(row + 1, len(log.rows)))
            found.update(
                {at: k.WARNING for at in listed if log.kinds[at] in k.UNMARKED and not log.indent(at)}
            )
    return found


def _diagnostics(log: Reading) -> Learned:
    """What stands above a note or a frame."""
    kinds, bodies = log.kinds, log.bodies
    found: Learned = {}
    for row in log.rows_of(k.FRAME, k.NOTE):
        above = row - 1
        while kinds[row] == k.NOTE and above >= 0 and leads_in(log, above):
            found[above] = k.NOTE
            above -= 1
        if above < 0 or kinds[above] in (k.BLANK, k.FRAME, k.COMMAND, k.TITLE):
            continue
        is_call = bodies[above].endswith(layouts.CALL_END) or bodies[above].startswith(layouts.CALL_START)
        if is_call and layouts.FRAME_BELOW_CALL in bodies[row]:
            found[above] = k.CALL
        elif kinds[above] in k.UNMARKED and log.indent(row) >= log.indent(above):
            found.update(dict.fromkeys(_diagnostic_above(log, above, row), k.ERROR))
    return found


def _diagnostic_above(log: Reading, above: int, row: int) -> list[int]:
    """Whatever stands above a trace or an arrow to a source line, or heads details that give a place."""
    text = log.bodies[row].lstrip()
    if layouts.INNERMOST_FIRST in log.bodies[above]:
        return [above]
    if text.startswith(layouts.BELOW_DIAGNOSTIC):
        return [] if above and log.bodies[above - 1].lstrip().startswith(layouts.PRINTED) else [above]
    if not text.startswith(layouts.PLACE_DETAILS):
        return []
    parents = [
        at for at in range(above, max(-1, row - _MOST_DETAILS), -1) if log.indent(at) < log.indent(row)
    ]
    return [parent for parent in parents[:1] if log.kinds[parent] in (*k.UNMARKED, k.WARNING)]


def _named_reports(log: Reading) -> Learned:
    """Whatever a runner's layout, a line that starts with the name of a test that failed is about it."""
    bodies = log.bodies
    verdicts = [row for row in log.rows_of(k.ERROR) if is_verdict(log, row)][:_MOST_NAMED]
    names = {name_in(bodies[row]): row for row in reversed(verdicts)}
    names = {name: row for name, row in names.items() if len(name) >= _SHORTEST_NAME}
    if not names:
        return {}
    starts, found = tuple(names), {}
    for row in log.rows_of(*k.UNMARKED, k.ERROR, k.WARNING, k.SUMMARY):
        if (text := bodies[row].strip()).startswith(starts) and (row - 1 in found or _is_break(log, row - 1)):
            name = max(filter(text.startswith, starts), key=len)
            if names[name] < row and not is_verdict(log, row) and _ends_name(text[len(name) :]):
                found[row] = k.TITLE
    return found


def _is_break(log: Reading, row: int) -> bool:
    """A blank line, or a heading such as `failures:`."""
    return log.kinds[row] == k.BLANK or ERROR_WORDS.issuperset(log.words_of(row))


def _ends_name(rest: str) -> bool:
    return not rest or (rest[0] == " " and not rest[1].isalnum())


def _underlined_source(log: Reading) -> Learned:
    """Some compilers quote a line with no number or bar, between the message and a mark under it."""
    kinds, bodies = log.kinds, log.bodies
    marks = [row for row in log.rows_of(k.EXCERPT) if row > 1 and not bodies[row].strip(layouts.UNDERLINE)]
    is_quoted = (k.WARNING, k.NOTE).__contains__
    return {row - 1: k.EXCERPT for row in marks if is_quoted(kinds[row - 2]) and kinds[row - 1] != k.BLANK}


def _proposed_source(log: Reading) -> Learned:
    """Within an excerpt, a compiler may skip lines, or sign those that it would change."""
    kinds, bodies, found = log.kinds, log.bodies, {}
    for start in log.rows_of(k.EXCERPT):
        row = start + 1
        while row < len(kinds) and kinds[row] != k.EXCERPT and _may_be_proposed(bodies[row]):
            found[row] = k.EXCERPT
            row += 1
    return found


def _may_be_proposed(body: str) -> bool:
    return is_proposed(body) or body.split(None, 2) == layouts.SKIPPED_SOURCE


def _explanations(log: Reading) -> Learned:
    """After a warning, a place with no severity of its own only explains it."""
    kinds, bodies, found = log.kinds, log.bodies, {}
    for row in log.rows_of(k.ERROR):
        if row and (row - 1 in found or kinds[row - 1] in (k.WARNING, k.NOTE)):
            is_mild = log.alarms.isdisjoint(log.words_of(row)) and layouts.ERROR_CODE not in bodies[row]
            if is_mild and v.LOCATION.match(bodies[row - 1]):
                found[row] = k.NOTE
    return found


PASSES = (
    _appendices,
    suites.announcements,
    suites.passed_suites,
    suites.headings_of_passes,
    suites.around_passes,
    suites.values_of_passes,
    suites.pending_tests,
    suites.unmarked_passes,
    _continued_commands,
    odd_routine,
    known_shapes,
    added_packages,
    merged_files,
    committed_files,
    _commands_of_failed_targets,
    _listed_warnings,
    _diagnostics,
    _named_reports,
    _underlined_source,
    _proposed_source,
    _explanations,
    headed_checks,
    own_logs_of_passes,
    interrupted_passes,
)
