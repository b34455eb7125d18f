"""Passes that learn a line's kind from its neighbours. Each returns what it found, and changes nothing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate, chain, takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any, is_proposed, without_parameters
from sift_cli.formats.log.passing import headed_checks, interrupted_passes, own_logs_of_passes
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.routines import added_packages, committed_files, known_shapes, merged_files
from sift_cli.formats.log.verdicts import is_verdict, name_in
from sift_cli.formats.shared.error_words import ERROR_WORDS

Learned = dict[int, str]

_CHECKED = k.ACTIVITIES | {k.PASSED, k.REQUEST, k.REFRESH}
_FEWEST_STEPS, _FEWEST_COMPARED = 3, 12
_MANY_GREEN_SUITES = 10  # of fewer, the names are what a green run has to say
_SENTENCE = 3  # more words than this
_AROUND_WORDS = ('"', " (", " [", ") ", "] ", ": ", ", ", ". ", "; ", "! ")
_USUAL, _MOST_ODD = 0.01, 0.03  # shares of the lines of a kind
_UNMARKED = (k.PLAIN, k.TROUBLE)
_MOST_DETAILS, _LONGEST_ENDING = 8, 100_000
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


def _announcements(log: Reading) -> Learned:
    """Lines that name a test whose result follows."""
    if layouts.WORKER_HINT not in log.all_words:
        return {}
    ended = set(layouts.WORKER_RESULT.findall(log.text))
    return {row: k.STARTED for row, body in enumerate(log.bodies) if body.strip() in ended}


def _passed_suites(log: Reading) -> Learned:
    if log.frequent.isdisjoint(layouts.SUITE_HINTS):
        return {}
    rows = [row for row in log.rows_of(k.SUMMARY) if layouts.PASSED_SUITE.match(log.bodies[row])]
    least = CROWD if log.rows_of(k.TITLE) else _MANY_GREEN_SUITES
    return dict.fromkeys(rows[:-1], k.PASSED) if len(rows) >= least else {}


def _headings_of_passes(log: Reading) -> Learned:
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


def _around_passes(log: Reading) -> Learned:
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
            heading, is_green = row if kind in (*_UNMARKED, k.ERROR) else -1, False
        elif kind == k.PASSED:
            is_green = True
        elif is_green and bodies[row].lstrip().startswith(layouts.PASS_DETAILS):
            found[row] = k.STARTED
        elif kind not in (k.BLANK, k.SKIPPED, k.STARTED):
            heading, is_green = -1, False
    return found


def _values_of_passes(log: Reading) -> Learned:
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


def _pending_tests(log: Reading) -> Learned:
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


def _unmarked_passes(log: Reading) -> Learned:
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
                {at: k.WARNING for at in listed if log.kinds[at] in _UNMARKED and not log.indent(at)}
            )
    return found


def _heads_group(log: Reading, row: int) -> bool:
    """A group may be named "error handling", or for a function such as `createError(status)`."""
    is_name = log.kinds[row] in _UNMARKED or (log.kinds[row] == k.ERROR and _is_name(log.bodies[row]))
    if is_name and log.indent(row + 1) == 1 and row and log.kinds[row - 1] == k.BLANK:
        return True  # PHPUnit's classes
    is_nested = log.indent(row) or log.bodies[row].startswith(layouts.GROUP_MARK)
    return bool(is_name and is_nested) and log.indent(row) == log.indent(row + 1) - layouts.GROUP_INDENT


def _is_name(body: str) -> bool:
    """A message starts with a capital or a mark, or has a colon after its source."""
    return body.lstrip()[0].islower() and ":" not in body


def _odd_routine(log: Reading) -> Learned:
    """A line is noise only if all of it is, so one with more words of its own than the others isn't."""
    rows = log.rows_of(*_CHECKED)
    if min(map(log.crowd.__getitem__, rows), default=CROWD) >= CROWD:
        return {}
    kinds, own_kinds, templates = log.kinds, log.own_kinds, log.templates
    groups: dict[str, dict[int, list[int]]] = {kind: defaultdict(list) for kind in _CHECKED}
    for row in rows:
        if kinds[row] == own_kinds[row]:
            groups[kinds[row]][templates[row]].append(row)
    return {
        row: k.PLAIN
        for kind, each in groups.items()
        if each
        for row in _odd_rows(log, kind, [*each.values()])
    }


def _odd_rows(log: Reading, kind: str, groups: list[list[int]]) -> list[int]:
    """`groups` are the rows of each template."""
    total = sum(map(len, groups))
    if kind in k.ACTIVITIES and total < (CROWD if kind == k.STEP else _FEWEST_STEPS):
        return [row for rows in groups for row in rows]
    if total < _FEWEST_COMPARED or min(map(len, groups)) >= CROWD:
        return []
    if len(groups) * 3 > total and _are_sentences(log, groups):
        return []
    ranked = sorted(zip(_own_words(log, groups, total), groups, strict=True), reverse=True)
    beyond = accumulate([len(rows) for _, rows in ranked])
    usual = next(
        own for (own, _), count in zip(ranked, beyond, strict=True) if count > max(1, total * _MOST_ODD)
    )
    if usual > (1 if kind == k.PASSED else 2):
        return []  # they are sentences, and some are longer
    odd = {row for own, rows in ranked if own > usual and len(rows) < CROWD for row in rows}
    # Several passes in a row with words of their own are a suite that is named in sentences.
    return [row for row in odd if kind != k.PASSED or odd.isdisjoint((row - 1, row + 1))]


def _are_sentences(log: Reading, groups: list[list[int]]) -> bool:
    sample = [log.bodies[rows[0]].split() for rows in groups[:: len(groups) // 7 + 1]]
    return min([sum(map(str.isalpha, words)) for words in sample]) > _SENTENCE


def _own_words(log: Reading, groups: list[list[int]], total: int) -> list[int]:
    """How many words a line of each group has that few lines of any group have."""
    text = without_parameters("\n".join([log.bodies[rows[0]] + " " for rows in groups]))
    for mark in _AROUND_WORDS:
        text = text.replace(mark, " ")
    words = [list(filter(str.isalpha, line.split())) for line in text.split("\n")]
    uses = Counter(chain.from_iterable(words))
    for rows, each in zip(groups, words, strict=True):
        if len(rows) > 1:
            uses.update(dict.fromkeys(each, len(rows) - 1))
    least = max(CROWD, total * _USUAL)
    usual = {word for word, count in uses.items() if count >= least} & log.frequent
    return [len(each) - sum(map(usual.__contains__, each)) for each in words]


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
        elif kinds[above] in _UNMARKED and log.indent(row) >= log.indent(above):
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
    return [parent for parent in parents[:1] if log.kinds[parent] in (*_UNMARKED, k.WARNING)]


def _named_reports(log: Reading) -> Learned:
    """Whatever a runner's layout, a line that starts with the name of a test that failed is about it."""
    bodies = log.bodies
    verdicts = [row for row in log.rows_of(k.ERROR) if is_verdict(log, row)][:_MOST_NAMED]
    names = {name_in(bodies[row]): row for row in reversed(verdicts)}
    names = {name: row for name, row in names.items() if len(name) >= _SHORTEST_NAME}
    if not names:
        return {}
    starts, found = tuple(names), {}
    for row in log.rows_of(*_UNMARKED, k.ERROR, k.WARNING, k.SUMMARY):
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
    _announcements,
    _passed_suites,
    _headings_of_passes,
    _around_passes,
    _values_of_passes,
    _pending_tests,
    _unmarked_passes,
    _continued_commands,
    _odd_routine,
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
