"""What tests print while they run, and which of it comes from tests that pass."""

from __future__ import annotations

from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.reading import Learned, Reading
from sift_cli.formats.log.verdicts import is_verdict

_LONGEST_OUTPUT = 100  # rows


def owners(log: Reading) -> dict[int, str]:
    """The test that each row is the output of, where a runner tells."""
    found: dict[int, str] = {}
    owner = ""
    for row, body in enumerate(log.bodies) if layouts.OWNER_HINT in log.all_words else ():
        if match := body.lstrip().startswith(layouts.OWNER_STARTS) and layouts.OWNER.match(body):
            owner = match[1] or match[3]
        elif layouts.OWN_LOG.match(body):
            found[row] = owner
    return found


def own_logs_of_passes(log: Reading) -> Learned:
    """Go prints what a test logs like diagnostics, though the test passes."""
    output = owners(log)
    verdicts = layouts.OWNER.findall(log.text) if any(output.values()) else ()
    passed = {name for _, _, name in verdicts if name} - {
        name for _, word, name in verdicts if word == layouts.OWNER_FAILED
    }
    return {row: k.PLAIN for row, owner in output.items() if owner in passed and log.kinds[row] != k.BLANK}


def headed_checks(log: Reading) -> Learned:
    """Testify gives a bare place, and its message below that."""
    if layouts.CHECK_HINT not in log.all_words:
        return {}
    rows = [row for row, body in enumerate(log.bodies) if row and layouts.CHECK_TRACE in body[:40]]
    found: Learned = {}
    for row in rows:
        below = takewhile(lambda at: log.bodies[at].lstrip(" ").startswith("\t"), range(row, len(log.rows)))
        found |= dict.fromkeys(below, k.PLAIN) | {row - 1: k.ERROR}
    return found


def interrupted_passes(log: Reading) -> Learned:
    """What a test prints comes between its name and its verdict, which then has a line of its own."""
    found = {}
    for first, verdict in _interrupted(log):
        rows = range(first, verdict)
        if k.FRAME not in log.kinds[first:verdict]:  # or a thread has crashed
            found.update({row: k.PLAIN for row in rows if log.kinds[row] != k.BLANK})
        found[verdict] = k.PASSED
    return found


def _interrupted(log: Reading) -> list[tuple[int, int]]:
    if f"\n{layouts.BARE_PASS}\n" not in log.text or layouts.AFTER_TEST not in log.text:
        return []
    found, first = [], -1
    for row, body in enumerate(log.bodies):
        if body == layouts.BARE_PASS and first >= max(0, row - _LONGEST_OUTPUT) and _is_verdict(log, row):
            found.append((first, row))
            first = -1
        elif log.own_kinds[row] in (k.PASSED, k.SKIPPED, k.TITLE) or body in layouts.BARE_FAILURES:
            first = -1
        elif layouts.AFTER_TEST in body:
            first = -1 if body.endswith(layouts.BARE_FAILURES) else row
    return found


def _is_verdict(log: Reading, row: int) -> bool:
    """A test may print `ok` itself. After its verdict comes another test, or a blank line."""
    below = "".join(log.bodies[row + 1 : row + 2])
    return not below or layouts.AFTER_TEST in below or bool(layouts.DOCUMENTED_TEST.match(below))


def output_of_passes(log: Reading) -> set[int]:
    """Also any row after the start of some tests, if by the next start each of them has passed."""
    found = set(own_logs_of_passes(log)).union(*[range(*rows) for rows in _interrupted(log)])
    if not log.rows_of(k.STARTED):
        return found
    first = running = 0
    for row in log.rows_of(k.STARTED, k.PASSED, k.SKIPPED, k.TITLE, k.ERROR):
        kind = log.kinds[row]
        if kind == k.STARTED:
            if log.bodies[row].lstrip().startswith(layouts.TEST_STARTS):
                first = first if running else row
                running += 1
        elif kind in (k.PASSED, k.SKIPPED):
            if running == 1:
                found.update([at for at in range(first, row) if log.kinds[at] not in k.ROUTINE])
            running = max(0, running - 1)
        elif kind == k.TITLE or is_verdict(log, row):
            first, running = len(log.rows), max(0, running - 1)
    return found
