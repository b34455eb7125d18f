"""Pick how a log ends: its last lines, and what its tools sum up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from sift_cli.core.origin import Step
from sift_cli.core.patterns import lazy, with_line_numbers
from sift_cli.core.plan import BODY, ENDING, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import runners
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import has_any, reports_failure
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.reading import CROWD, Reading

_OPENING_ROWS, _CLOSING_ROWS = 6, 20
_OPENING_CHARS, _CLOSING_CHARS = 100_000, 2000
_NEW_PACKAGES, _FEW_ROWS_OF_NAMES = "The following NEW packages", 4
_APT_LIST = lazy(r"The following (additional|NEW) packages will be installed:((?:\n  .*)+)")
_DIRECT, _BRANCHES = "info Direct dependencies", ("├─ ", "└─ ")  # Yarn
_RERUN, _FEW_RERUNS = "rspec ./", 10
_FEW_PASSES = 3
_SERIES, _FEW_SERIES = 20, 2
_FEW_NAMED, _VERSIONED = 20, lazy(r"[\[=<>@]")
_SHORT_LIST, _SHORT_LIST_ALONE = 40, 64  # with no command, any package may be the one that was asked for
_MADE_REACH, _FEW_MADE, _FEW_ASSETS = 400, 3, 6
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
    last = next((row for row in events if log.shape_counts[log.shapes[row]] >= _SERIES), None)
    if last is not None and log.shapes[last] not in log.shapes[error:]:
        picker.add((last,), BODY, "the last step before an error", -4, 240)


def pick_last_steps(picker: Picker) -> None:
    """In a green run, the last download, build step and install say what was made, and the start of what."""
    log = picker.log
    last = dict(zip(log.kinds, range(len(log.kinds)), strict=True))
    for kind in sorted(last.keys() & k.ACTIVITIES):
        picker.add((last[kind],), EXTRA, "the last of its kind", 0.5, 160)
    _pick_what_was_made(picker)
    if len(progress := log.rows_of(k.PROGRESS)) == 1:  # so it is a result
        picker.add(progress, EXTRA, "the last of its kind", 1.5, 160)
    series = {log.shapes[row]: row for row in log.rows_of(k.PLAIN) if log.crowd[row] >= _SERIES}
    for shape in sorted(series, key=log.shape_counts.__getitem__, reverse=True)[:_FEW_SERIES]:
        if log.shape_counts[shape] >= _SERIES:  # its numbers are where the work got to
            picker.add((series[shape],), EXTRA, "the last of its kind", 1.5, 160)
    if len(passes := log.rows_of(k.PASSED)) <= _FEW_PASSES:
        picker.add(passes, BODY, "one of few tests", -4, 160)
    elif len(passes) < _SHORT_LIST and all(v.MIGRATES.intersection(log.words_of(row)) for row in passes):
        picker.add(passes, BODY, "a change", -4, 160)
    skips = [row for row in log.rows_of(k.SKIPPED) if not has_any(log.bodies[row], v.PLANNED_SKIPS)]
    picker.add(skips if len(skips) <= _FEW_PASSES else (), BODY, "one of few skipped tests", -4, 200)
    picker.features.attract(range(min(_OPENING_ROWS, len(log.rows))), 1, _OPENING_ROWS)


def pick_named_packages(picker: Picker, steps: Sequence[Step]) -> None:
    """The version that each of a few packages on the command line came in, and a short list of all."""
    log = picker.log
    _pick_direct_dependencies(picker)
    rows = log.rows_of(k.INSTALL)
    names = [word for step in steps for word in step.argv[2:] if word[:1].isalpha()] if rows else []
    if requested := _requested_of_apt(log) if rows else []:
        names = names or requested
        _drop_new_packages(picker)
    rows = [row for row in rows if not log.bodies[row].startswith(v.CONFIGURED)]
    listed = [row for row in rows if log.bodies[row].startswith(v.ADDED_PACKAGE)]
    if len(listed) < (_SHORT_LIST if names else _SHORT_LIST_ALONE):
        picker.add(listed, BODY, "what was installed", -4, 160)
    for name in [_VERSIONED.split(name)[0] for name in names] if len(names) <= _FEW_NAMED else ():
        forms = (f" {name} (", f" {name}==", f" {name}:")
        last = next((row for row in reversed(rows) if has_any(log.bodies[row], forms)), None)
        picker.add(() if last is None else (last,), BODY, "named in the command", -4, 160)


def _pick_direct_dependencies(picker: Picker) -> None:
    bodies = picker.log.bodies
    if "Direct" in picker.log.all_words and _DIRECT in bodies:
        first = bodies.index(_DIRECT)
        listed = takewhile(lambda row: bodies[row].startswith(_BRANCHES), range(first + 1, len(bodies)))
        picker.add([first, *listed], BODY, "what was installed", -4, 160)


def _requested_of_apt(log: Reading) -> list[str]:
    """APT lists the new packages, and before that those of them that nobody named."""
    lists = dict(_APT_LIST.findall(log.text[:_OPENING_CHARS])) if "NEW" in log.all_words else {}
    unnamed = set(lists.get("additional", "").split())
    named = [name for name in lists.get("NEW", "").split() if name not in unnamed]
    return named if len(named) <= _FEW_NAMED else []


def _drop_new_packages(picker: Picker) -> None:
    """Below a long list stands its count, and each package that was asked for has a line of its own."""
    log = picker.log
    first = next(row for row, body in enumerate(log.bodies) if _NEW_PACKAGES in body) + 1
    listed = list(takewhile(log.indent, range(first, len(log.rows))))
    if len(listed) > _FEW_ROWS_OF_NAMES:
        picker.settled.update([first - 1, *listed])
        picker.noise.update([first - 1, *listed])


def _pick_what_was_made(picker: Picker) -> None:
    log = picker.log
    if "emitted" in log.all_words:
        assets = [row for row in log.rows_of(k.PLAIN) if log.bodies[row].startswith(v.ASSET)]
        picker.add(assets[:_FEW_ASSETS], BODY, "what was made", -4, 240)
    rows = log.rows_of(k.PLAIN, k.BUILD_STEP, k.STEP, k.INSTALL)[-_MADE_REACH:]
    text = "\n".join([log.bodies[row][:400] for row in rows])
    made = {
        match[1][2:].partition(".")[0]: match.start() for match in v.MADE.finditer(text)
    }  # the last of each type
    for line, _ in with_line_numbers(text, sorted(made.values())[-_FEW_MADE:]):
        picker.add((rows[line],), BODY, "what was made", -4, 240)
