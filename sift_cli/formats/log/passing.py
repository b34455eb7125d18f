"""What tests print while they run, and which of it comes from tests that pass."""

from __future__ import annotations

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.log.verdicts import is_verdict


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


def own_logs_of_passes(log: Reading) -> dict[int, str]:
    """Go prints what a test logs like diagnostics, though the test passes."""
    output = owners(log)
    verdicts = layouts.OWNER.findall(log.text) if output else ()
    passed = {name for _, _, name in verdicts if name} - {
        name for _, word, name in verdicts if word == layouts.OWNER_FAILED
    }
    return {row: k.PLAIN for row, owner in output.items() if owner in passed and log.kinds[row] != k.BLANK}


def output_of_passes(log: Reading) -> set[int]:
    """Also any row after the start of some tests, if by the next start each of them has passed."""
    found = set(own_logs_of_passes(log))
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
