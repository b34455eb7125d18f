"""Correct the kinds that a line's neighbours give away."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.reading import Reading

_UNIFORM = 20  # look-alikes


def use_neighbours(log: Reading) -> None:
    _mark_memory_maps(log)
    _mark_starts(log)
    _mark_odd_activities(log)
    _mark_diagnostics(log)
    _mark_mild_places(log)


def leads_in(log: Reading, row: int) -> bool:
    return log.kinds[row] == k.LEAD_IN or log.bodies[row].startswith("                 from ")


def _mark_memory_maps(log: Reading) -> None:
    """The address sanitizer's, with its legend."""
    kinds, bodies = log.kinds, log.bodies
    for row in log.rows_of(k.BOILERPLATE):
        if bodies[row].startswith("Shadow byte"):
            for below in takewhile(
                lambda at: bodies[at].startswith(("  ", "=>")), range(row + 1, len(kinds))
            ):
                kinds[below] = k.BOILERPLATE


def _mark_starts(log: Reading) -> None:
    """Lines that only announce a test or a group of them, where the result follows."""
    kinds, bodies = log.kinds, log.bodies
    if "[gw" in log.text:
        ended = set(v.WORKER_RESULT.findall(log.text))
        for row in [row for row, body in enumerate(bodies) if body.strip() in ended]:
            kinds[row] = k.STARTED
    if not any(map(log.text.__contains__, (*v.TICKS, " ... ok"))):
        return
    for row in [row for row in log.rows_of(k.PASSED) if row and kinds[row - 1] != k.PASSED]:
        if bodies[row].lstrip().startswith(v.TICKS):
            while (
                row
                and kinds[row - 1] in (k.PLAIN, k.TROUBLE)
                and 0 < log.indent(row - 1) == log.indent(row) - 2
            ):
                row -= 1
                kinds[row] = k.STARTED
        elif v.DOCUMENTED_TEST.match(bodies[row - 1]):
            kinds[row - 1] = k.STARTED


def _mark_odd_activities(log: Reading) -> None:
    """Where a verb's lines nearly all look alike, one that goes on in other words isn't routine."""
    kinds, crowd = log.kinds, log.crowd
    odd = [row for row, size in enumerate(crowd) if size <= 2 and kinds[row] in k.ACTIVITIES]
    if not odd:
        return
    counts = Counter(kinds)
    alike = Counter([kind for kind, size in zip(kinds, crowd, strict=True) if size >= _UNIFORM])
    for row in odd:
        own = [word for word in log.words[log.shapes[row]] if word not in log.frequent]
        is_uniform = alike[kinds[row]] >= counts[kinds[row]] * 0.9
        if is_uniform and sum([word.isalpha() and word.islower() for word in own]) >= 2:
            kinds[row] = k.PLAIN


def _mark_diagnostics(log: Reading) -> None:
    """What stands above a note or a frame."""
    kinds, bodies = log.kinds, log.bodies
    for row in log.rows_of(k.NOTE, k.FRAME):
        above = row - 1
        while kinds[row] == k.NOTE and above >= 0 and leads_in(log, above):
            kinds[above] = k.NOTE
            above -= 1
        if above < 0 or kinds[above] in (k.BLANK, k.FRAME, k.COMMAND):
            continue
        if ".go:" in bodies[row] and (bodies[above].endswith(")") or bodies[above].startswith("created by ")):
            kinds[above] = k.CALL
        elif kinds[above] in (k.PLAIN, k.TROUBLE) and log.indent(row) >= log.indent(above):
            # Whatever stands above a trace, or an arrow to a source line, is a diagnostic.
            text = bodies[row].lstrip()
            if text.startswith(("--> ", "at ", "#0 ")) and not _is_console_output(log, above):
                kinds[above] = k.ERROR
            elif text.startswith(("Location: ", "File: ")):
                # So is the heading of a list of details that gives a place.
                parents = (
                    at for at in range(above, max(-1, row - 8), -1) if log.indent(at) < log.indent(row)
                )
                parent = next(parents, row)
                kinds[parent] = k.ERROR if kinds[parent] in (k.PLAIN, k.TROUBLE, k.WARNING) else kinds[parent]


def _mark_mild_places(log: Reading) -> None:
    kinds, bodies = log.kinds, log.bodies
    for row in log.rows_of(k.ERROR):
        # After a warning, a place with no severity of its own only explains it.
        is_mild = log.alarms.isdisjoint(log.words[log.shapes[row]]) and " E" not in bodies[row]
        if row and is_mild and kinds[row - 1] in (k.WARNING, k.NOTE) and v.LOCATION.match(bodies[row - 1]):
            kinds[row] = k.NOTE
    for row in reversed(log.rows_of(k.ERROR)):
        # Go prints a test's own log like diagnostics, whether or not it passes.
        if (
            row + 1 < len(kinds)
            and kinds[row + 1] in (k.PASSED, k.SKIPPED, k.PROGRESS)
            and "_test.go:" in bodies[row]
        ):
            kinds[row] = k.PROGRESS


def _is_console_output(log: Reading, row: int) -> bool:
    return row > 0 and log.bodies[row - 1].lstrip().startswith("console.")
