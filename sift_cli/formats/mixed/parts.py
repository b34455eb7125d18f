"""Hand each part to its own format, under one budget."""

from __future__ import annotations

from copy import copy

from sift_cli.core.detect import SAMPLE
from sift_cli.core.errors import MalformedError
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.plan import BODY, NAME, PIN, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats import FORMATS
from sift_cli.formats.mixed.split import Part, split, type_of

_MOST_PARTS = 600
_HEAD_TOKENS = 20
_SMALLEST_SHARE = 100


def plan_parts(source: Source, job: Job) -> list[Plan]:
    parts = split(source.lines)
    # Each part costs a gap at least, and one detection.
    if len(parts) > _MOST_PARTS or (job.tokens > job.budget and len(parts) * _HEAD_TOKENS > job.budget / 2):
        (plan,) = FORMATS.fallback.plan(source, job)
        # So many heads would leave no room for what the query asks about.
        plan.units += [Unit((part.start,), BODY, "heads a part") for part in parts if part.head]
        return [plan]
    sources = [source.part(part.start, part.end) for part in parts]
    sizes = [job.tokens * len(own.text) // len(source.text) + 1 for own in sources]
    share = _share(sizes, job.budget - _HEAD_TOKENS * sum([part.head for part in parts]))
    plans = []
    for part, own, size in zip(parts, sources, sizes, strict=True):
        if part.head or len(own.text) < MIN_BYTES:
            plans.append(_whole(own, part))
            continue
        own_job = copy(job)
        own_job.path, own_job.tokens, own_job.budget = part.path, size, share
        if part is not parts[-1]:
            own_job.status = None
        for plan in _plans(type_of(part, source.lines), own, own_job):
            if job.tokens > job.budget:
                _rank_fairly(plan, 1 + 8 * job.query.coverage(own.text[:SAMPLE]) ** 2 if job.query else 1)
            plans.append(plan)
    return plans


def _rank_fairly(plan: Plan, weight: float) -> None:
    """Scores mean nothing across formats. Instead the parts take turns, each in its own order."""
    taken: set[int] = set()
    chars = 0
    for unit in sorted(plan.units, key=lambda unit: (unit.tier, -unit.score)):
        unit.score = -chars / weight
        chars += 1 + sum([min(len(plan.rows[row]), 400) for row in unit.rows if row not in taken])
        taken.update(unit.rows)


def _share(sizes: list[int], budget: float) -> float:
    """The most that a part may count on: small parts take what they need, and the rest share equally."""
    for taken, size in enumerate(sorted(sizes)):
        share = budget / (len(sizes) - taken)
        if size > share or taken == len(sizes) - 1:
            break
        budget -= size
    return max(share, _SMALLEST_SHARE)


def _whole(source: Source, part: Part) -> Plan:
    plan = Plan(source)
    if part.head:
        tier = PIN if source.text.startswith("$") else NAME
        plan.units = [Unit((0,), tier, "heads a part", float("inf"))]
    else:
        plan.units = [Unit(range(len(source.lines)), BODY, "a short part", float("inf"))]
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
