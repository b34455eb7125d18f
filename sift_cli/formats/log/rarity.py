"""Pick among the lines that no word marks: by their rarity, and by what they stand near."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import scores
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.signs import is_event
from sift_cli.formats.log.traces import is_deep_in_library, is_library

_SMALL_CROWD = 20  # up to this many may be a list that the reader wants
_SHORT_RUN, _ONE_IN = 8, 10  # look-alikes in a row, where at least one line in ten is rare
_MOST_SELDOM, _FEW_KINDS = 150, 10
_MESSAGE_WORDS = 8
_CHARS_PER_TOKEN = 6  # at most
_NEAR, _VERY_NEAR = 0.3, 0.5
_CLOSING_ROWS = 40
_FIGURE = lazy(r"""[\s{"']*[A-Za-z][\w /.-]{0,60}["']? ?[:=] +[\d.,]+ ?[A-Za-z%]{0,5},?""")
_DEBUG = "debug"
_WHY_NEAR = "near an error or the ending"
_UNJUDGED = (k.PLAIN, k.FRAME, k.CALL, k.EXCERPT, k.NOTE, k.LEAD_IN, k.SKIPPED, k.REQUEST, *k.ACTIVITIES)


def pick_rare(picker: Picker, tokens: float | None) -> None:
    """The best rare lines stay, up to `tokens`, and the others if the allowance has room.

    With None, nothing says what the reader is after, so they all stay, and one of each other kind.
    """
    log, features = picker.log, picker.features
    seen: set[object] = set()
    rare = []
    rows = _unrepeated(picker, _open_rows(picker))
    rare_rows = _rare_among(picker, rows)
    if tokens is None and len(rare_rows) * _ONE_IN >= len(log.rows):
        _pick_short_runs(picker, features.background)
    for row in rows:
        if log.kinds[row] in k.ROUTINE:
            if log.crowd[row] <= 2 and picker.in_ci:
                picker.add((row,), EXTRA, _WHY_NEAR, scores.of_line(features, row) * scores.IF_ROUTINE, 240)
        elif row in rare_rows:
            rare.append((scores.of_rare_line(features, row), row))
        else:
            template = log.templates[row]
            kind = picker.families.get(template, template) if len(seen) >= _FEW_KINDS else template
            if kind not in seen:
                seen.add(kind)
                _pick_first(picker, row, is_needed=tokens is None)
            if features.pull[row] >= _NEAR:
                _pick_common(picker, row)
    _pick_best(picker, rare if tokens is None else _without_chatter(picker, rare), tokens)


def _pick_best(picker: Picker, rare: list[tuple[float, int]], tokens: float | None) -> None:
    log = picker.log
    chars = float("inf") if tokens is None else tokens * 4
    spare = picker.room * _CHARS_PER_TOKEN  # more than this could never be shown
    counted: set[int] = set()
    for score, row in sorted(rare, reverse=True):
        new = {row, *picker.headings.parents(row)} - counted
        counted |= new
        chars -= sum([len(log.rows[each]) for each in new])
        spare -= min(len(log.rows[row]), 240)
        if spare < 0:
            break
        if chars > 0:
            picker.add_line(
                row, BODY, "a rare line", scores.RARE_RANK + score, 500 if tokens is None else 240
            )
        else:
            picker.add_line(row, EXTRA, "a rare line", score, 240)


def pick_unknown(picker: Picker) -> None:
    """All that isn't known to be noise: only repeats and a server's common events go."""
    log = picker.log
    seen: set[object] = set()
    rows = [row for row in _open_rows(picker) if log.kinds[row] not in k.ROUTINE]
    common = {row for row in rows if log.crowd[row] >= picker.features.common}
    events = {row for row in common if is_event(log, row)}
    texts = {row: log.bodies[row] for row in rows if row not in events}
    if len(texts) >= _SMALL_CROWD:
        from sift_cli.formats.log.repeats import counted_repeats, masked

        repeats = counted_repeats(log) if len(common) - len(events) >= CROWD else set()
        rows = [row for row in rows if row not in repeats]
        texts = {row: masked(text) for row, text in texts.items()}
    for row in rows:
        key = (
            log.templates[row]
            if row in events
            else (texts[row], *[log.bodies[parent] for parent in picker.headings.parents(row)])
        )
        if key not in seen:
            seen.add(key)
            picker.add_line(row, BODY, "not known to be noise", scores.RARE_RANK)


def pick_changes(picker: Picker) -> None:
    log = picker.log
    for row in log.rows_of(k.PLAIN) if not v.CHANGES.isdisjoint(log.frequent) else ():
        if not v.CHANGES.isdisjoint(log.words_of(row)[:1]):
            picker.add(
                (*picker.headings.of_error(row, has_place=True), row), BODY, "a change", scores.LISTED_RANK
            )


def _open_rows(picker: Picker) -> list[int]:
    """Those that nothing has judged yet."""
    log, kinds, pull = picker.log, picker.log.kinds, picker.features.pull
    rows = [row for row in log.rows_of(*_UNJUDGED) if row not in picker.settled]
    if picker.in_ci:
        rows = list(filter(picker.in_focus.__getitem__, rows))
    return [
        row
        for row in rows
        if kinds[row] == k.PLAIN
        or (pull[row] >= _VERY_NEAR if kinds[row] in k.ROUTINE else not _is_about_library(log, row))
    ]


def _is_about_library(log: Reading, row: int) -> bool:
    if log.kinds[row] == k.FRAME:
        return is_deep_in_library(log, row)
    return log.kinds[row] in (k.NOTE, k.LEAD_IN) and is_library(log.bodies[row][:120])


def _unrepeated(picker: Picker, rows: list[int]) -> list[int]:
    """In a CI log, the same line may be the end of a failure and of its set-up."""
    bodies, pull = picker.log.bodies, picker.features.pull
    firsts = set({bodies[row]: row for row in reversed(rows)}.values())
    return [row for row in rows if row in firsts or (picker.in_ci and pull[row] >= _VERY_NEAR)]


def _rare_among(picker: Picker, rows: list[int]) -> set[int]:
    """In a long log, an event that comes a few dozen times is rare too, unless many do."""
    log, common = picker.log, picker.features.common
    closing = len(log.rows) - _CLOSING_ROWS
    rare = [row for row in rows if log.crowd[row] < CROWD or (row >= closing and _is_figure(log, row))]
    seldom = [row for row in rows if CROWD <= log.crowd[row] < common and _is_apart(picker, row)]
    if len(rare) + len(seldom) > common:
        named = picker.families
        rare, seldom = ([row for row in each if log.templates[row] not in named] for each in (rare, seldom))
    if len(seldom) > _MOST_SELDOM:
        sizes = sorted([log.crowd[row] for row in seldom])
        seldom = [row for row in seldom if log.crowd[row] < sizes[_MOST_SELDOM]]
    return {*rare, *seldom}


def _is_figure(log: Reading, row: int) -> bool:
    """A run may end with its figures, which look alike but for their names."""
    return log.shape_counts[log.shapes[row]] == 1 and bool(_FIGURE.fullmatch(log.bodies[row]))


def _is_apart(picker: Picker, row: int) -> bool:
    """A hole that a skim left stands for many other lines."""
    templates, holes = picker.log.templates, picker.plan.holes
    start = row - 1 if row - 1 in holes else max(0, row - 2)
    end = row + 2 if row + 1 in holes else row + 3
    return templates[start:end].count(templates[row]) == 1


def _pick_first(picker: Picker, row: int, is_needed: bool) -> None:
    body = picker.log.bodies[row]
    # A long sentence with no number in it is a message to the reader, not a record of work.
    is_message = body.count(" ") >= _MESSAGE_WORDS and body.endswith((".", "?", "!")) and not picker.in_ci
    if is_needed or (is_message and not any(map(str.isdigit, body))):
        picker.add_line(row, BODY, "the first of its kind", scores.RARE_RANK, 240)
    elif picker.in_ci:
        picker.add_line(row, EXTRA, "the first of its kind", scores.of_line(picker.features, row), 240)


def _pick_common(picker: Picker, row: int) -> None:
    features = picker.features
    score = scores.of_line(features, row)
    if not features.background[row - 1]:
        picker.add((row,), EXTRA, _WHY_NEAR, score, 240)
    elif features.pull[row] == 1 or picker.log.crowd[row] <= _SMALL_CROWD:
        picker.add((row,), EXTRA, _WHY_NEAR, score * scores.IF_COMMON, 240)


def _without_chatter(picker: Picker, rare: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """Rarity is no evidence where many rare lines start alike, as debug lines and TAP's headings do."""
    log = picker.log
    if len(rare) <= (most := max(CROWD, len(log.rows) // 40)):
        return rare
    starts = [_opening(picker, row) for _, row in rare]
    # Events all open alike, with their month, their host or their level.
    chatty = {
        start
        for start, count in Counter(starts).items()
        if start and count > most and (start == _DEBUG or not is_event(log, rare[starts.index(start)][1]))
    }
    for (score, row), start in zip(rare, starts, strict=True):
        if start in chatty and picker.features.pull[row] >= _NEAR:
            picker.add((row,), EXTRA, _WHY_NEAR, min(score, picker.features.pull[row]), 240)
    return [entry for entry, start in zip(rare, starts, strict=True) if start not in chatty]


def _opening(picker: Picker, row: int) -> str:
    if picker.features.is_for_debugging(row):
        return _DEBUG
    return next((word for word in picker.log.words_of(row) if word.strip("-./TZ")), "")


def _pick_short_runs(picker: Picker, background: list[bool]) -> None:
    """Where rare lines and look-alikes alternate, the output is a list that someone asked for."""
    kinds = picker.log.kinds
    for is_background, run in groupby(range(len(background)), background.__getitem__):
        rows = list(run)
        if is_background and len(rows) <= _SHORT_RUN:
            plain = [row for row in rows if kinds[row] == k.PLAIN and row not in picker.settled]
            picker.add(plain, BODY, "among rare lines", scores.AMONG_RARE_RANK)
