"""What a failed CI step ran, and what it said last. Many checks fail without an error word."""

from __future__ import annotations

from itertools import takewhile

from sift_cli.core.plan import BODY
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import runners, scores
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.picker import Picker, passages

# In characters. A step with no error of its own gets more, since its cause may be any of its lines.
_WHOLE_STEP, _IF_EXPLAINED, _IF_UNEXPLAINED = 4000, 1000, 5000
_WIDTH = 240
_SCRIPT_ROWS = 12
_MOST_STEPS, _VERDICT_ROWS = 4, 61
_SILENT = k.ROUTINE | {k.BLANK, k.BOILERPLATE}


def pick_last_words(picker: Picker, blocks: list[Block]) -> None:
    bodies = picker.log.bodies
    failed = [step for step in picker.features.regions if _is_annotated(picker, step)]
    # One job's failure cancels the others, whose last lines then say nothing.
    failed = [step for step in failed if not bodies[step[-1]].startswith(runners.CANCELLED)] or failed
    errors = [
        block.head
        for block in blocks
        if block.kind in (k.ERROR, k.TITLE) and not bodies[block.head].startswith(runners.LAST_WORDS)
    ]
    said: set[str] = set()  # the jobs of a matrix print much the same
    for step in failed[:_MOST_STEPS]:
        rows = _script(picker, step) + _last_rows(picker, step, any(map(step.__contains__, errors)))
        rows = [row for row in rows if bodies[row] not in said]
        said.update([bodies[row] for row in rows])
        for part in reversed(passages(rows)):
            picker.add(part, BODY, "the end of the failed step", scores.RARE_RANK, _WIDTH)


def _is_annotated(picker: Picker, step: range) -> bool:
    return any(
        picker.log.bodies[row].startswith(runners.ANNOTATION) for row in reversed(step[-_VERDICT_ROWS:])
    )


def _script(picker: Picker, step: range) -> list[int]:
    """A step's title has only the first line of its script."""
    bodies = picker.log.bodies
    rows = list(takewhile(lambda row: not bodies[row].startswith(runners.SHELL), step[1 : _SCRIPT_ROWS + 2]))
    return rows[1:] if len(rows) <= min(_SCRIPT_ROWS, len(step) - 2) else []


def _last_rows(picker: Picker, step: range, is_explained: bool) -> list[int]:
    log = picker.log
    rows: list[int] = []
    size = near = 0
    for row in reversed(step):
        if log.kinds[row] in _SILENT or (is_explained and row in picker.noise):
            continue
        size += min(len(log.rows[row]), _WIDTH)
        if size > (_WHOLE_STEP if is_explained else _IF_UNEXPLAINED):
            return (rows[:near] if is_explained else rows)[::-1]
        rows.append(row)
        if size <= _IF_EXPLAINED:
            near = len(rows)
    return rows[::-1]
