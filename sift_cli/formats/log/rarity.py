"""Pick among the lines that no word marks: by their rarity, and by what they stand near."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from sift_cli.core.plan import BODY, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.anatomy import is_library
from sift_cli.formats.log.picker import RED, Picker

CROWD = 6  # this many look-alikes make a line routine
_SMALL_CROWD = 20  # up to this many may be a list that the reader wants
_SHORT_RUN = 8
_BASE, _ALONE = 0.15, 0.6
_NEAR = 0.3
_JUDGED = frozenset({k.BLANK, k.COMMAND, k.SUMMARY, k.BOILERPLATE, k.PASSED, k.STARTED, k.PROGRESS})


def pick_rare(picker: Picker, tokens: float | None) -> None:
    """The best rare lines stay, up to `tokens`, and the others if the allowance has room.

    With None, nothing says what the reader is after, so they all stay, and one of each other kind.
    """
    log, pull, settled, in_focus = picker.log, picker.pull, picker.settled, picker.in_focus
    kinds, crowd = log.kinds, log.crowd
    background = [
        size >= CROWD or kind in k.ROUTINE or kind == k.BLANK for kind, size in zip(kinds, crowd, strict=True)
    ]
    if tokens is None:
        _pick_short_runs(picker, background)
    seen = set()
    rare = []
    for row in [
        row for row, kind in enumerate(kinds) if kind not in _JUDGED and in_focus[row] and row not in settled
    ]:
        score = _BASE + pull[row] + RED * (row in picker.red)
        if kinds[row] in (k.NOTE, k.LEAD_IN) and is_library(log.bodies[row][:120]):
            continue
        if kinds[row] in k.ROUTINE:
            if crowd[row] <= 2 and pull[row] >= 0.5:
                picker.add((row,), EXTRA, "near an error or the ending", score * 0.4, 240)
        elif crowd[row] < CROWD:
            alone = all(background[max(0, row - 3) : row]) and all(background[row + 1 : row + 4])
            rare.append((score + _ALONE * alone, row))
        elif tokens is None and log.templates[row] not in seen:
            seen.add(log.templates[row])
            picker.add((row,), BODY, "the first of its kind", -5, 240)
        elif pull[row] >= _NEAR and not background[row - 1]:
            picker.add((row,), EXTRA, "near an error or the ending", score, 240)
        elif pull[row] == 1 or (pull[row] >= _NEAR and crowd[row] <= _SMALL_CROWD):
            picker.add((row,), EXTRA, "near an error or the ending", score * 0.7, 240)
    if tokens is not None:
        rare = _without_chatter(picker, rare)
    chars = float("inf") if tokens is None else tokens * 4
    for score, row in sorted(rare, reverse=True):
        chars -= len(log.rows[row])
        if chars > 0:
            picker.add((row,), BODY, "a rare line", score - 5, 500 if tokens is None else 240)
        else:
            picker.add((row,), EXTRA, "a rare line", score, 240)


def _without_chatter(picker: Picker, rare: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """Rarity is no evidence where many rare lines start alike, as debug lines and TAP's headings do."""
    log = picker.log
    starts = [next((word for word in log.words[log.shapes[row]] if word.strip("-./")), "") for _, row in rare]
    most = max(10, len(log.rows) // 12)
    chatty = {start for start, count in Counter(starts).items() if count > most and start not in ("", "INFO")}
    for (score, row), start in zip(rare, starts, strict=True):
        if start in chatty and picker.pull[row] >= _NEAR:
            picker.add((row,), EXTRA, "near an error or the ending", min(score, picker.pull[row]), 240)
    return [entry for entry, start in zip(rare, starts, strict=True) if start not in chatty]


def _pick_short_runs(picker: Picker, background: list[bool]) -> None:
    """Where rare lines and look-alikes alternate, the output is a list that someone asked for."""
    if sum(background) > len(background) * 0.9:
        return
    kinds = picker.log.kinds
    for is_background, run in groupby(range(len(background)), background.__getitem__):
        rows = list(run)
        if is_background and len(rows) <= _SHORT_RUN:
            plain = [row for row in rows if kinds[row] == k.PLAIN and row not in picker.settled]
            picker.add(plain, BODY, "among rare lines", -4.85)
