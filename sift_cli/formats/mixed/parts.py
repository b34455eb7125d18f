"""Hand each part to its own format, under one budget."""

from __future__ import annotations

from collections import Counter
from copy import copy

from sift_cli.core.burden import protect
from sift_cli.core.detect import SAMPLE
from sift_cli.core.errors import MalformedError
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN, role_of
from sift_cli.core.plan import BODY, NAME, PIN, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats import FORMATS
from sift_cli.formats.mixed.commands import split_by_steps
from sift_cli.formats.mixed.split import Part, split, type_of
from sift_cli.formats.shared.stretches import stretches

_MOST_PARTS = 600
_HEAD_TOKENS = 20
_SMALLEST_SHARE = 100
_LOG_SHARE = 0.3  # of the budget, that a log of any size is expected to need
_SHORT_PRODUCT = 2500  # tokens


def plan_parts(source: Source, job: Job) -> list[Plan]:
    crowded = job.tokens > job.budget
    parts = split_by_steps(source.lines, job.steps, crowded) if len(job.steps) > 1 else split(source.lines)
    # Each part costs a gap at least, and one detection.
    if len(parts) > _MOST_PARTS or (crowded and len(parts) * _HEAD_TOKENS > job.budget / 2):
        return [_by_lines(source, parts, job)]
    sources = [source.part(part.start, part.end) for part in parts]
    jobs = _jobs(parts, [job.tokens * len(own.text) // len(source.text) + 1 for own in sources], job)
    plans = []
    for part, own, own_job in zip(parts, sources, jobs, strict=True):
        # Another layout saves little of a short product, and its headings would run into the next part.
        is_left = part.verbatim or part.path or (own_job.role == PRODUCT and own_job.tokens < _SHORT_PRODUCT)
        if part.head or len(own.text) < MIN_BYTES or (own_job.whole and is_left):
            plans.append(_whole(own, part, job))
            continue
        for plan in _plans(type_of(part, source.lines), own, own_job):
            if own_job.whole:
                _protect(plan, own_job)
            elif own_job.role == PRODUCT and plan.by_product:  # it only looks like a log
                protect(plan, own_job, is_short=False)
            if crowded:
                _rank_fairly(plan, 1 + 8 * job.query.coverage(own.text[:SAMPLE]) ** 2 if job.query else 1)
            plans.append(plan)
    return plans


def _protect(plan: Plan, job: Job) -> None:
    """A part that fits its share keeps what it would keep by itself, even if the whole doesn't fit."""
    count = len(plan.units)
    # What an unknown command printed may lie anywhere in the log beside it, so only known noise goes.
    is_unsure = {step.role for step in job.steps} >= {BY_PRODUCT, UNKNOWN}
    protect(plan, job, is_short=is_unsure or job.is_small)
    for unit in plan.units[count:]:
        unit.tier = NAME


def _by_lines(source: Source, parts: list[Part], job: Job) -> Plan:
    (plan,) = FORMATS.fallback.plan(source, job)
    # So many heads would leave no room for what the query asks about.
    plan.units += [Unit((part.start,), BODY, "heads a part") for part in parts if part.head]
    return plan


def _jobs(parts: list[Part], sizes: list[int], job: Job) -> list[Job]:
    """Each part's job, with its own steps and its share of the budget."""
    jobs = []
    for part, size in zip(parts, sizes, strict=True):
        own = copy(job)
        own.path, own.tokens, own.is_part = part.path, size, True
        if part.steps is not None:
            own.steps, own.role = part.steps, role_of(part.steps)
        # A product after a log ends the output, but the status is as likely the log's.
        if part is not parts[-1] and (part.steps is None or own.role == PRODUCT):
            own.status = None
        jobs.append(own)
    needs = [
        min(own.tokens, job.budget * _LOG_SHARE) if own.role == BY_PRODUCT else own.tokens for own in jobs
    ]
    share = _share(needs, job.budget - _HEAD_TOKENS * sum([part.head for part in parts]))
    for own in jobs:
        own.budget = max(share, own.tokens) if job.tokens <= job.budget else share
        # Nothing tells which of a line's commands a query is about, so it narrows none that fits.
        may_narrow = job.query and not job.guessed and len(job.steps) < 2
        own.whole = job.whole or (job.careful and own.tokens <= share and not may_narrow)
    return jobs


def _rank_fairly(plan: Plan, weight: float) -> None:
    """Scores mean nothing across formats. Instead the parts take turns, each in its own order."""
    taken: set[int] = set()
    chars: Counter[int] = Counter()  # by tier
    for unit in sorted(plan.units, key=lambda unit: (unit.tier, -unit.score)):
        unit.score = -chars[unit.tier] / weight
        chars[unit.tier] += 1 + sum([min(len(plan.rows[row]), 400) for row in unit.rows if row not in taken])
        taken.update(unit.rows)


def _share(sizes: list[float], budget: float) -> float:
    """The most that a part may count on: small parts take what they need, and the rest share equally."""
    for taken, size in enumerate(sorted(sizes)):
        share = budget / (len(sizes) - taken)
        if size > share or taken == len(sizes) - 1:
            break
        budget -= size
    return max(share, _SMALLEST_SHARE)


def _whole(source: Source, part: Part, job: Job) -> Plan:
    plan = Plan(source)
    if part.head:
        tier = PIN if source.text.startswith("$") else NAME
        plan.units = [Unit((0,), tier, "heads a part", float("inf"))]
    else:
        tier, why = (NAME, "what was asked for") if job.careful else (BODY, "a short part")
        plan.units = [Unit(rows, tier, why, float("inf")) for rows in stretches(0, len(source.lines))]
    return plan


def _plans(type: str, source: Source, job: Job) -> list[Plan]:
    format = FORMATS.by_name.get(type, FORMATS.fallback)
    if len(source.text) > format.limit:
        format = FORMATS.fallback if type != FORMATS.default else format
        source = source if job.lossless else FORMATS.skim([source.text], job, source.starts[0])
    try:
        return format.plan(source, job)
    except (MalformedError, RecursionError):
        return FORMATS.fallback.plan(source, job)
