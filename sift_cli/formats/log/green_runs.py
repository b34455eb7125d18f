"""Pick what a run that didn't fail has to tell: what it made, installed and skipped."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from sift_cli.core.origin import Step
from sift_cli.core.patterns import lazy, with_line_numbers
from sift_cli.core.plan import BODY, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.reading import SERIES, Reading

_OPENING_ROWS, _OPENING_CHARS = 6, 100_000
_FEW_SERIES = 2
_NEW_PACKAGES, _FEW_ROWS_OF_NAMES = "The following NEW packages", 4
_APT_LIST = lazy(r"The following (additional|NEW) packages will be installed:((?:\n  .*)+)")
_DIRECT, _BRANCHES = "info Direct dependencies", ("├─ ", "└─ ")  # Yarn
_FORKS = ("├─", "└─", "├──", "└──")
_FEW_PASSES = 3
_FEW_NAMED, _VERSIONED = 20, lazy(r"[\[=<>@]")
_SHORT_LIST, _SHORT_LIST_ALONE = 40, 200  # with no command, any package may be the one that was asked for
_MADE_REACH, _FEW_MADE, _FEW_ASSETS = 400, 3, 6


def pick_last_steps(picker: Picker) -> None:
    """In a green run, the last download, build step and install say what was made, and the start of what."""
    log = picker.log
    last = dict(zip(log.kinds, range(len(log.kinds)), strict=True))
    for kind in sorted(last.keys() & k.ACTIVITIES):
        picker.add((last[kind],), EXTRA, "the last of its kind", 0.5, 160)
    _pick_what_was_made(picker)
    if len(progress := log.rows_of(k.PROGRESS)) == 1:  # so it is a result
        picker.add(progress, EXTRA, "the last of its kind", 1.5, 160)
    series = {log.shapes[row]: row for row in log.rows_of(k.PLAIN) if log.crowd[row] >= SERIES}
    for shape in sorted(series, key=log.shape_counts.__getitem__, reverse=True)[:_FEW_SERIES]:
        if log.shape_counts[shape] >= SERIES:  # its numbers are where the work got to
            picker.add((series[shape],), EXTRA, "the last of its kind", 1.5, 160)
    passes = [row for row in log.rows_of(k.PASSED) if not log.bodies[row].startswith(v.PROBE_STARTS)]
    if len(passes) <= _FEW_PASSES:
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
    _pick_top_of_tree(picker)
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


def _pick_top_of_tree(picker: Picker) -> None:
    """Of a tree of packages, the first level says more than a sample of all levels."""
    log = picker.log
    if picker.keeps_context or log.frequent.isdisjoint(_FORKS):
        return
    rows = [row for row in log.rows_of(k.PLAIN, k.EXCERPT) if log.bodies[row].lstrip("│ ").startswith(_FORKS)]
    top = [row for row in rows if log.bodies[row].startswith(_FORKS)]
    if len(rows) - len(top) >= SERIES:
        picker.settled.update(rows)
        for row in top:
            picker.add((row,), BODY, "the top of a tree", -4, 160)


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
