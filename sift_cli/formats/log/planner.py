"""Choose a log's lines: its commands, failures and ending, and then whatever is rare."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import pairwise

from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, PIN, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.log import context, evidence, layouts, scores, steps
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import blocks
from sift_cli.formats.log.classify import reports_failure
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.failures import Failures
from sift_cli.formats.log.features import Features
from sift_cli.formats.log.lists import listed_rows
from sift_cli.formats.log.outliers import outliers
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.rarity import pick_rare
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.warnings import pick_warnings

# Tokens for doubtful lines: a share of the input, with a floor. A CI log needs more, since there
# nothing else keeps a failure that has no error word.
_ALLOWANCE, _CI_ALLOWANCE, _MOST_ALLOWED = (0.04, 120), (0.04, 400), 2200
# In one command's output, rare lines may take this share even after a failure or a summary is found.
_RARE_IF_FAILED, _RARE_IF_GREEN = 0.12, 0.03
_RARE_AT_LEAST = 100
_NEWEST_COMMITS = 8  # these stay whole


def plan_log(source: Source, job: Job) -> Plan:
    cleaned = Cleaned(source, job.lossless)
    plan = Plan(source, cleaned.rows)
    plan.lossy = cleaned.lossy
    plan.squeeze = plan.by_product = True
    plan.width = 1200
    if job.lossless:
        return plan
    log = Reading(cleaned.rows)
    for row in source.common:
        log.crowd[row] += 100
    failed_steps = steps.failed_steps(source, log)
    echoes = steps.echoes(log.bodies)
    log.learn(context.redraws(log, cleaned.redrawn))
    if failed_steps is not None:
        log.learn(steps.quoted_scripts(log))
    log.learn({row: k.COMMAND for rows in echoes for row in rows})
    for find in context.PASSES:
        log.learn(find(log))
    picker = Picker(plan, log, Features(log, failed_steps, cleaned.red))
    plan.describe = picker.notes.describe
    plan.describe_briefly = partial(picker.notes.describe, briefly=True)
    _pick_commands(picker, echoes)
    _pick(picker, job)
    plan.units += evidence.query_units(log.rows, job.query)

    share, least = _CI_ALLOWANCE if picker.in_ci else _ALLOWANCE
    plan.allowance = min(_MOST_ALLOWED, max(least, job.tokens * share))
    if job.tokens < 1000:
        crowded = {row for row in log.rows_of(k.PLAIN) if log.crowd[row] >= 2 * CROWD} - picker.settled
        plan.routine = crowded.union(log.rows_of(k.BLANK, k.BOILERPLATE, *k.ROUTINE))
    return plan


def _pick(picker: Picker, job: Job) -> None:
    log = picker.log
    found = list(blocks(log))
    for block in found:
        picker.settled.update(block.rows, block.lead, (block.head,))
    errors = [block for block in found if block.kind in (k.ERROR, k.TITLE)]
    failed = any(picker.in_focus[block.head] for block in errors)
    Failures(picker, errors).pick()
    _pick_endings(picker)
    concluded = _pick_summaries(picker)
    pick_warnings(picker, [block for block in found if block.kind in (k.TROUBLE, k.WARNING)], failed)
    if not failed:
        _pick_last_steps(picker)
    _pick_unmarked(picker, job, failed, concluded)
    for row in outliers(log):
        picker.add((row,), BODY if picker.in_focus[row] else EXTRA, "an unusual number")


def _pick_unmarked(picker: Picker, job: Job, failed: bool, concluded: bool) -> None:
    if picker.in_ci:
        pick_rare(picker, 0)
        return
    has_commits = _pick_commits(picker)
    if failed or concluded or has_commits:
        share = _RARE_IF_FAILED if failed or job.status or has_commits else _RARE_IF_GREEN
        pick_rare(picker, max(_RARE_AT_LEAST, job.tokens * share))
    else:
        pick_rare(picker, None)
    if not (concluded or has_commits or job.tokens > (1000 if failed else job.budget)):
        picker.add(listed_rows(picker.log, picker.settled), BODY, "a name in a list", scores.LISTED_RANK)


def _pick_commands(picker: Picker, echoes: list[range]) -> None:
    log, units = picker.log, picker.plan.units
    first = next((row for row, line in enumerate(log.rows) if line.strip()), 0)
    units.append(Unit((first,), PIN, "the first line", 1, evidence.focus(log.rows[first], 1000)))
    seen = set()
    for rows in echoes:
        text = tuple(log.bodies[rows.start : rows.stop])
        if text not in seen:
            seen.add(text)
            units.append(Unit(rows, PIN, "a command"))
    if picker.in_ci:
        picker.add(steps.job_name(log), NAME, "the job")
        for region in picker.features.regions:
            picker.add((region.start,), NAME, "the step that failed")


def _pick_endings(picker: Picker) -> None:
    log = picker.log
    kinds = log.kinds
    for region in picker.features.regions:
        rows = [row for row in reversed(region[-400:]) if kinds[row] != k.BLANK]
        picker.add(rows[:1], ENDING, "the ending", 0, 600)
        telling = [row for row in rows if kinds[row] not in k.ROUTINE and kinds[row] != k.BOILERPLATE]
        last = [row for row in rows[1:3] if row in telling[:3] and log.crowd[row] < CROWD]
        # Where progress lines close a build, the last thing that it did is its ending.
        last += [row for row in rows[:6] if kinds[row] != k.PROGRESS][:1]
        picker.add(last, ENDING, "the ending", -1, 600)
        picker.features.attract(telling[:80], 1.3, 14)
        if picker.in_ci:
            picker.features.attract(region[:12], 0.5, 6)
    last = [row for row in range(len(kinds))[-50:] if kinds[row] != k.BLANK][-1:]
    picker.add(last, ENDING, "the ending", -1, 160)


def _pick_summaries(picker: Picker) -> bool:
    """Returns whether this is a run of routine work: one that a tool summed up, or little else."""
    log = picker.log
    rows = [row for row in log.rows_of(k.SUMMARY) if picker.in_focus[row]]
    seen: Counter[tuple[str, bool]] = Counter()
    for index, row in enumerate(reversed(rows)):
        is_red = reports_failure(log.bodies[row])
        alike = seen[log.shapes[row], is_red]
        seen[log.shapes[row], is_red] += 1
        if index < 6 and (alike < 2 or log.shape_counts[log.shapes[row]] < CROWD):
            picker.add((row,), ENDING, "a summary", -2 - index, 1200)
        elif is_red and alike < 30:
            picker.add((row,), BODY, "a summary", -alike)
        elif not alike:
            picker.add((row,), EXTRA, "a summary", 0.7)
    for unit in filter(log.text.__contains__, v.MEASUREMENTS):
        for row in [row for row, body in enumerate(log.bodies) if unit in body and picker.in_focus[row]]:
            picker.add((row,), BODY, "a measurement", -4)
    routine = sum(map(k.ROUTINE.__contains__, log.kinds))
    is_done = any(log.bodies[row].lstrip().startswith(v.CONCLUSIONS) for row in rows[-3:])
    return is_done or routine > (0 if rows else len(log.kinds) / 2)


def _pick_last_steps(picker: Picker) -> None:
    """In a green run, the last download, build step and install say what was made, and where."""
    last = dict(zip(picker.log.kinds, range(len(picker.log.kinds)), strict=True))
    for kind in sorted(last.keys() & k.ACTIVITIES):
        picker.add((last[kind],), EXTRA, "the last of its kind", 0.5, 160)


def _pick_commits(picker: Picker) -> bool:
    """In `git log`, every commit looks alike and none is routine."""
    bodies = picker.log.bodies
    if layouts.COMMIT_AUTHOR not in picker.log.text[:2000]:
        return False
    starts = [row for row, body in enumerate(bodies) if body.startswith(layouts.COMMIT)]
    for rank, (start, end) in enumerate(pairwise([*starts, len(bodies)])):
        subject = next(
            (row for row in range(start, end) if bodies[row].startswith(layouts.COMMIT_MESSAGE)), start
        )
        picker.add((start, subject), NAME, "a commit", -rank)
        if rank < _NEWEST_COMMITS:
            picker.add(
                [row for row in range(start, end)[:60] if bodies[row].strip()], BODY, "a recent commit", -rank
            )
    return bool(starts)
