"""Choose a log's lines: its commands, failures and ending, and then whatever is rare.

What only some logs need is imported where it is used, since start-up is most of a small log's time.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from sift_cli.core.origin import PRODUCT
from sift_cli.core.plan import BODY, EXTRA, NAME, PIN, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.log import context, endings, evidence, runners, scores, signs, steps
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.blocks import Block, blocks
from sift_cli.formats.log.clean import Cleaned, parted_by_returns
from sift_cli.formats.log.features import Features
from sift_cli.formats.log.outliers import outliers
from sift_cli.formats.log.picker import KnownNoise, Picker
from sift_cli.formats.log.rarity import pick_changes, pick_rare, pick_unknown
from sift_cli.formats.log.reading import Reading

# Tokens for doubtful lines: a share of the input, with a floor. A CI log needs more, since there
# nothing else keeps a failure that has no error word.
_ALLOWANCE, _CI_ALLOWANCE, _MOST_ALLOWED = (0.04, 120), (0.04, 400), 2200
# In one command's output, rare lines may take this share even after a failure or a summary is found.
_RARE_IF_FAILED, _RARE_IF_GREEN = 0.12, 0.03
_RARE_AT_LEAST = 100
_FEWEST_FINDINGS, _FEWEST_UNMARKED_FINDINGS = 8, 16
_FEW_TESTS = 10
_SHORT_FAILURE = 1000  # tokens; a list in it may be what failed
_UNLOADED_CROWD = 100  # stands for the look-alikes that a skim left out


def plan_log(source: Source, job: Job) -> list[Plan]:
    is_asked_for = job.whole and job.role == PRODUCT
    records = parted_by_returns(source)
    is_kept = job.lossless or is_asked_for
    if records and not is_kept:
        cleaned = Cleaned(records)
    else:
        cleaned = Cleaned(source, job.lossless or bool(records), is_asked_for)
    plan = Plan(source, cleaned.rows, free=bool(records) and not is_kept)
    plan.lossy = plan.lost_only_noise = cleaned.lossy
    plan.squeeze = True
    plan.width = 1200
    if is_kept or not plan.rows:
        plan.units = [Unit(range(len(plan.rows)), BODY, "what was asked for")]
        return _regrouped(plan, job, range(len(plan.rows)) if job.comparing else ())
    picker = _read(plan, cleaned, job)
    _pick(picker, job)
    plan.units += evidence.query_units(plan.rows, job.query)
    if job.query and not job.guessed:
        from sift_cli.formats.log.matches import count_matches

        count_matches(picker, job.query)
    share, least = _CI_ALLOWANCE if picker.in_ci else _ALLOWANCE
    plan.allowance = min(_MOST_ALLOWED, max(least, job.tokens * share))
    return _regrouped(
        plan, job, range(len(plan.rows)) if job.comparing else _possible_findings(picker), picker.in_ci
    )


def _possible_findings(picker: Picker) -> list[int]:
    """Most findings read as errors or warnings. Those in tables don't, and are grouped only if many."""
    in_focus = picker.in_focus.__getitem__
    marked = list(filter(in_focus, picker.log.rows_of(k.ERROR, k.WARNING, k.TITLE, k.TROUBLE, k.NOTE)))
    others = list(filter(in_focus, picker.log.rows_of(k.PLAIN, k.FRAME, k.EXCERPT, k.SUMMARY, k.LEAD_IN)))
    are_enough = len(marked) >= _FEWEST_FINDINGS or len(marked + others) >= _FEWEST_UNMARKED_FINDINGS
    return sorted(marked + others) if are_enough else []


def _regrouped(plan: Plan, job: Job, rows: Sequence[int], in_ci: bool = False) -> list[Plan]:
    if not rows:
        return [plan]
    from sift_cli.formats.findings import regroup

    return regroup(plan, job, rows, in_ci)


def _read(plan: Plan, cleaned: Cleaned, job: Job) -> Picker:
    log = Reading(cleaned.rows)
    for row in plan.source.common:
        log.crowd[row] += _UNLOADED_CROWD
    starts = [] if plan.free else steps.step_starts(plan.source)
    echoes = steps.echoes(log.bodies)
    log.learn(context.redraws(log, cleaned.redrawn))
    if starts:
        log.learn(steps.quoted_scripts(log))
    failed_steps = steps.failed_steps(log, starts) if starts else None
    log.learn({row: k.COMMAND for rows in echoes for row in rows})
    banners = set(steps.script_banners(log, echoes))
    log.learn({row: k.RUN for rows in banners for row in rows})
    for find in context.PASSES:
        log.learn(find(log))
    picker = Picker(
        plan,
        log,
        Features(log, failed_steps, cleaned.red, plan.source.starts[-1] - plan.source.starts[0]),
        job,
    )
    plan.describe = cache(picker.notes.describe)  # fitting asks for the same gaps several times
    plan.describe_briefly = partial(picker.notes.describe, briefly=True)
    plan.failed = bool(failed_steps)
    _pick_commands(picker, [rows for rows in echoes if rows not in banners])
    plan.units += [Unit((row,), NAME, "the job and step", 2) for row in cleaned.named_steps]
    return picker


def _pick(picker: Picker, job: Job) -> None:
    plan, log = picker.plan, picker.log
    found = list(blocks(log))
    if found and not (job.status or picker.in_ci):
        endings.excuse_logged_errors(log, found)
    plan.by_product = picker.in_ci or signs.is_by_product(log, found, job)
    if not plan.by_product and signs.is_history(log):
        _pick_product(picker, found, job)
        return
    concluded = _pick_marked(picker, found, job)
    if picker.in_ci and plan.failed:
        from sift_cli.formats.log.last_words import pick_last_words

        pick_last_words(picker, found)
    if plan.by_product:
        _pick_unmarked(picker, job, _has_failed(picker, found), concluded)
    elif not job.careful and signs.has_crashed(log, found):
        plan.by_product = True
        _pick_unmarked(picker, job, signs.is_full_of_diagnostics(log, found), concluded=False)
    else:
        _pick_product(picker, found, job)
    for row in outliers(log):
        picker.add_line(row, BODY if picker.in_focus[row] else EXTRA, "an unusual number")


def _pick_product(picker: Picker, found: list[Block], job: Job) -> None:
    from sift_cli.formats.log.products import pick_product

    pick_product(picker, found, job)


def _pick_commands(picker: Picker, echoes: list[range]) -> None:
    log, units = picker.log, picker.plan.units
    first = next((row for row, line in enumerate(log.rows) if line.strip()), 0)
    units.append(Unit((first,), PIN, "the first line", 1, evidence.focus(log.rows[first], 1000)))
    distinct = {tuple(log.bodies[rows.start : rows.stop]): rows for rows in reversed(echoes)}
    # Where not all fit, those of a failed step and the latest come first.
    units += [
        Unit(rows, PIN, "a command", 0 if picker.in_focus[rows.start] else -1) for rows in distinct.values()
    ]
    if picker.in_ci:
        picker.add(steps.job_name(log), NAME, "the job")
        for region in picker.features.regions:
            picker.add((region.start,), NAME, "the step that failed")


def _has_failed(picker: Picker, found: list[Block]) -> bool:
    errors = (block for block in found if block.kind in (k.ERROR, k.TITLE) and not block.is_probe)
    return any(picker.in_focus[block.head] for block in errors)


def _pick_marked(picker: Picker, found: list[Block], job: Job) -> bool:
    """Returns whether this is a run of routine work."""
    plan = picker.plan
    for block in found:
        picker.settled.update(block.rows, block.lead, (block.head,))
    errors = [block for block in found if block.kind in (k.ERROR, k.TITLE)]
    if errors:
        from sift_cli.formats.log.failures import Failures

        Failures(picker, errors, job.needs_failures).pick()
    failed = _has_failed(picker, found)
    if job.needs_failures:
        plan.failed = plan.failed or bool(job.status) or endings.ends_red(picker.log, errors)
    endings.pick_endings(picker)
    concluded = endings.pick_summaries(picker)
    if len(errors) < len(found):
        from sift_cli.formats.log.warnings import pick_warnings

        pick_warnings(picker, [block for block in found if block.kind in (k.TROUBLE, k.WARNING)], failed)
    if not picker.log.all_words.isdisjoint(("Stmts", "statements", "funcs")):
        from sift_cli.formats.log.coverage import pick_coverage

        pick_coverage(picker, failed)
    if failed:
        endings.pick_how_far_it_got(picker, errors[0].head)
    else:
        from sift_cli.formats.log import green_runs

        green_runs.pick_last_steps(picker)
        green_runs.pick_named_packages(picker, job.steps)
    return concluded


def _may_be_run_to_print(picker: Picker, job: Job) -> bool:
    """Green tests may be, unless so many of them print that it is their habit."""
    rows = picker.of_passes
    is_asked_for = any(not runners.SHOW_OUTPUT.isdisjoint(step.argv) for step in job.steps)
    return is_asked_for or sum([row - 1 not in rows for row in rows]) <= _FEW_TESTS


def _pick_unmarked(picker: Picker, job: Job, failed: bool, concluded: bool) -> None:
    picker.plan.routine = KnownNoise(picker)
    if picker.in_ci:
        pick_rare(picker, 0)
        return
    log = picker.log
    if failed or not (job.careful and _may_be_run_to_print(picker, job)):
        quiet = [row for row in picker.of_passes if log.alarms.isdisjoint(log.words_of(row))]
        picker.noise.update(quiet)
        picker.settled.update(quiet)
    if job.whole:
        pick_unknown(picker)
    elif failed or concluded:
        share = _RARE_IF_FAILED if failed or job.status else _RARE_IF_GREEN
        pick_rare(picker, max(_RARE_AT_LEAST, job.tokens * share))
    else:
        pick_rare(picker, None)
    if job.tokens <= job.budget:
        pick_changes(picker)
    if not (concluded or job.tokens > (_SHORT_FAILURE if failed else job.budget)):
        from sift_cli.formats.log.lists import listed_rows

        picker.add(listed_rows(picker.log, picker.settled), BODY, "a name in a list", scores.LISTED_RANK)
