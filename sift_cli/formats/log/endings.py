"""Pick how a log ends: its last lines, and what its tools sum up."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, ENDING, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import runners
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import has_any, reports_failure
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.reading import CROWD, SERIES, Reading

_CLOSING_ROWS, _CLOSING_CHARS = 20, 2000
_RERUN, _FEW_RERUNS = "rspec ./", 10
_LARGEST, _NUMBER = 4, lazy(r"\d{1,9}")
_LAST_ROWS = 5  # an error that reaches into them ended the run


def ends_red(log: Reading, errors: list[Block]) -> bool:
    """Whether the run as a whole failed: by the results that its tools give, or else by its last lines."""
    written = [row for row in range(len(log.rows))[-200:] if log.kinds[row] not in (k.BLANK, k.BOILERPLATE)]
    results = [row for row in written[-60:] if runners.RESULT.match(log.bodies[row])]
    if any(reports_failure(log.bodies[row]) for row in results) or any(
        block.kind == k.TITLE for block in errors
    ):
        return True
    closing = log.bodies[written[-1]].lower() if written and log.kinds[written[-1]] != k.ERROR else ""
    if closing.rstrip(".! ").endswith(v.SUCCESSES) and v.NEGATIONS.isdisjoint(closing.split()):
        return False
    last = max([*results[-1:], *written[-_LAST_ROWS:][:1]], default=0)
    return bool(errors) and errors[-1].rows.stop > last


def excuse_logged_errors(log: Reading, blocks: list[Block]) -> None:
    """Where all tests pass, the errors that their code logs were most likely provoked."""
    results = log.rows_of(k.SUMMARY)
    if not results or results[-1] < blocks[-1].head or log.rows_of(k.TITLE) or not log.rows_of(k.PASSED):
        return
    if not any(reports_failure(log.bodies[row]) for row in results):
        for block in blocks:
            if block.kind == k.ERROR and not block.rows and v.TIME.search(log.rows[block.head][:80]):
                block.kind = k.TROUBLE


def pick_endings(picker: Picker) -> None:
    log = picker.log
    kinds = log.kinds
    for region in picker.features.regions:
        rows = [row for row in reversed(region[-400:]) if kinds[row] != k.BLANK]
        call = [row for row in rows[1:2] if kinds[row] == k.CALL]
        picker.add(call + rows[:1], ENDING, "the ending", 0, 600)
        telling = [row for row in rows if kinds[row] not in k.ROUTINE and kinds[row] != k.BOILERPLATE]
        picker.add(_closing_rows(picker, rows), ENDING, "the ending", -1, 600)
        picker.features.attract(telling[:80], 1.3, 14)
        if picker.in_ci:
            picker.features.attract(region[:12], 0.5, 6)
    _pick_unfinished(picker)
    _pick_ways_to_rerun(picker)
    last = [row for row in range(len(kinds))[-50:] if kinds[row] != k.BLANK][-1:]
    picker.add(last, ENDING, "the ending", -1, 160)


def _pick_unfinished(picker: Picker) -> None:
    """A run that was cut short has no other word of its failures, or of how far it got."""
    log = picker.log
    if not log.rows_of(k.TITLE):
        dots = [row for row in log.rows_of(k.PROGRESS) if _has_failed_dot(log.bodies[row])]
        picker.add(dots, BODY, "a failing test", -4)
        closing = range(len(log.rows))[-_CLOSING_ROWS:]
        marked = [row for row in closing if log.kinds[row] in (k.PASSED, k.STARTED, k.SUMMARY)]
        if marked and log.kinds[marked[-1]] != k.SUMMARY and not picker.in_ci:
            is_cut_short = any(runners.CRASHED.search(body) for body in log.bodies[marked[-1] + 1 :])
            picker.add(marked[-1:] if is_cut_short else (), BODY, "the last test", -4, 160)
    if v.NOT_REMADE in log.text[-_CLOSING_CHARS:]:
        unmade = [row for row in log.rows_of(k.BOILERPLATE) if v.NOT_REMADE in log.bodies[row]]
        picker.add(unmade[-1:], BODY, "what was not built", -4)


def _pick_ways_to_rerun(picker: Picker) -> None:
    """RSpec ends with a command for each failure. A long list only repeats the reports' titles."""
    log = picker.log
    if "rspec" in log.frequent:
        rows = [row for row, body in enumerate(log.bodies) if body.startswith(_RERUN)]
        picker.settled.update(rows)
        picker.add(rows if len(rows) <= _FEW_RERUNS else (), BODY, "a failing test", -4, 160)


def _closing_rows(picker: Picker, rows: list[int]) -> list[int]:
    """`rows` go back from the end. Clean-up may follow a verdict, and progress lines a build's last step."""
    kinds, crowd = picker.log.kinds, picker.log.crowd
    said = [row for row in rows[:_CLOSING_ROWS] if kinds[row] != k.BOILERPLATE]
    found = [row for row in said[:3] if kinds[row] not in k.ROUTINE and crowd[row] < CROWD]
    found = [
        row
        for row in found
        if row not in picker.noise or not (picker.log.indent(row) or kinds[row] == k.EXCERPT)
    ]
    if rows and kinds[rows[0]] == k.TROUBLE:
        found += rows[1:2]  # how far a stopped run got
    own = said[1:7] if picker.in_ci else rows[:6]  # a runner has the last word
    return found + [row for row in own if kinds[row] != k.PROGRESS][:1]


def pick_summaries(picker: Picker) -> bool:
    """Returns whether this is a run of routine work: one that a tool summed up, or little else."""
    log = picker.log
    rows = [row for row in log.rows_of(k.SUMMARY) if picker.in_focus[row]]
    seen: Counter[tuple[str, bool]] = Counter()
    minor = _minor_results(log, rows)
    for index, row in enumerate([row for row in reversed(rows) if row not in minor]):
        is_red = reports_failure(log.bodies[row])
        alike = seen[log.shapes[row], is_red]
        seen[log.shapes[row], is_red] += 1
        if index < 6 and (alike < 2 or not is_red or log.shape_counts[log.shapes[row]] < CROWD):
            picker.add_line(row, ENDING, "a summary", -2 - index, 1200)
        elif is_red and alike < 30:
            picker.add_line(row, BODY, "a summary", -alike)
        elif not alike:
            picker.add_line(row, EXTRA, "a summary", 0.7)
    for unit in [unit for unit in v.MEASUREMENTS if unit.strip() in log.all_words]:
        for row in [row for row, body in enumerate(log.bodies) if unit in body and picker.in_focus[row]]:
            picker.add((row,), BODY, "a measurement", -4)
    routine = sum(map(k.ROUTINE.__contains__, log.kinds))
    is_done = any(log.bodies[row].lstrip().startswith(v.CONCLUSIONS) for row in rows[-3:])
    is_done = is_done or bool(v.BUILT_IN.search(log.text[-80:]))
    return is_done or routine > (0 if rows else len(log.kinds) / 2)


def _minor_results(log: Reading, rows: list[int]) -> set[int]:
    """Of many like green results, all but the last and the largest. One may be the sum of the others."""
    counts: dict[str, dict[int, int]] = {}
    red = {row for row in rows if reports_failure(log.bodies[row])}
    for row in rows:
        if log.shape_counts[log.shapes[row]] > 2 and row not in red:
            number = _NUMBER.search(log.bodies[row])
            counts.setdefault(log.shapes[row], {})[row] = int(number[0]) if number else 0
    minor: set[int] = set()
    for alike in counts.values():
        ranked = sorted(filter(alike.__getitem__, alike), key=alike.__getitem__, reverse=True)
        has_total = not ranked or alike[ranked[0]] * 2 == sum(alike.values())
        most = 0 if red else 1 if has_total else _LARGEST
        minor |= alike.keys() - {max(alike), *ranked[:most]}
    return minor


def _has_failed_dot(body: str) -> bool:
    return has_any(body, v.FAILED_DOTS) and bool(v.TEST_DOTS.match(body))


def pick_how_far_it_got(picker: Picker, error: int) -> None:
    """The last line of a series that only counts, where the first error soon follows."""
    log = picker.log
    near = range(error - 1, max(0, error - _CLOSING_ROWS), -1) if not picker.in_ci else ()
    events = [row for row in near if log.kinds[row] == k.PLAIN and log.words_of(row) and not log.indent(row)]
    last = next((row for row in events if log.shape_counts[log.shapes[row]] >= SERIES), None)
    if last is not None and log.shapes[last] not in log.shapes[error:]:
        picker.add((last,), BODY, "the last step before an error", -4, 240)
