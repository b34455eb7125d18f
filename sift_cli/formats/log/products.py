"""Output that may be what its reader came for: a report, a plan, or anything unrecognised."""

from __future__ import annotations

from heapq import nlargest

from sift_cli.core.plan import BODY, FILL, NAME, Job, Unit
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, scores
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.lists import listed_rows
from sift_cli.formats.log.picker import Picker, passages
from sift_cli.formats.log.reading import CROWD
from sift_cli.formats.log.repeats import counted_repeats
from sift_cli.formats.log.signs import is_history

_NEAR_THE_BUDGET = 4  # up to this many budgets of input, a view uses all of its own
_LONGEST_RECORD = 80
_NEWEST_COMMITS = 8
_LEAST_ROW_TOKENS = 4


def pick_product(picker: Picker, blocks: list[Block], job: Job) -> None:
    """While it fits, only noise with a name goes, and where a shorter view was asked for, counted repeats."""
    log, plan = picker.log, picker.plan
    noise = {*log.rows_of(k.REFRESH), *picker.library_frames}
    plan.routine = noise
    if is_history(log) and not job.careful:
        _pick_commits(picker)
        return
    is_near = job.tokens <= _NEAR_THE_BUDGET * job.budget
    if is_near and job.query:
        from sift_cli.formats.config.layout import asked_about

        if answers := asked_about(log.rows, job):
            plan.units += answers
            return
    if is_near and not job.whole:
        noise |= counted_repeats(log).difference(listed_rows(log, set()))
    rows = [row for row in range(len(log.rows)) if row not in noise]
    if job.whole or job.tokens <= job.budget:
        plan.units.append(Unit(rows, BODY, "not known to be noise", scores.RARE_RANK))
        plan.width = 0
        return
    _rank(picker, blocks, rows)
    if is_near:
        plan.units += [Unit(_with_headings(picker, part), FILL, "there is room") for part in passages(rows)]


def _rank(picker: Picker, blocks: list[Block], rows: list[int]) -> None:
    """The records' names, then those with trouble in them, then rare lines from the outside in."""
    log, headings = picker.log, picker.headings
    for start in headings.records:
        picker.add(
            (start,), NAME if log.shape_counts[log.shapes[start]] < CROWD else BODY, "a record's name", -1
        )
    if is_history(log):
        _pick_commits(picker)
    records = dict.fromkeys([headings.record_of(block.head) for block in blocks if block.kind != k.WARNING])
    for record in records if len(records) * 2 <= len(headings.records) else ():
        picker.add(record[:_LONGEST_RECORD], BODY, "a record with an error", 1)
    firsts = {log.templates[row]: row for row in reversed(rows)}
    rare = [row for row in rows if log.crowd[row] < CROWD or firsts[log.templates[row]] == row]
    ranked = [(scores.of_rare_line(picker.features, row) - log.indent(row) / 10, -row) for row in rare]
    for score, row in nlargest(int(min(len(ranked), picker.room / _LEAST_ROW_TOKENS)), ranked):
        if log.kinds[-row] != k.BLANK:
            picker.add(_with_headings(picker, [-row]), BODY, "a rare line", scores.RARE_RANK + score)


def _with_headings(picker: Picker, rows: list[int]) -> list[int]:
    return sorted({*picker.headings.record_of(rows[0])[:1], *picker.headings.parents(rows[0]), *rows})


def _pick_commits(picker: Picker) -> None:
    """The newest stay whole, and the others keep their hash and subject."""
    bodies = picker.log.bodies
    starts = [row for row, body in enumerate(bodies) if body.startswith(layouts.COMMIT)]
    for rank, (start, end) in enumerate(zip(starts, [*starts[1:], len(bodies)], strict=True)):
        rows = [row for row in range(start, end)[:_LONGEST_RECORD] if bodies[row].strip()]
        subject = [row for row in rows if bodies[row].startswith(layouts.COMMIT_MESSAGE)][:1]
        picker.add((start, *subject), NAME, "a commit", -rank / len(starts))
        if rank < _NEWEST_COMMITS:
            picker.add(rows, NAME, "a recent commit", 1 - rank / _NEWEST_COMMITS)
