"""The burden of proof: which of a plan's rows stay although their format didn't ask for them."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.origin import PRODUCT
from sift_cli.core.plan import BODY, ENDING, FILL, Job, Plan, Unit

_NEAR = 2  # times the budget; a longer log that was asked for gets the view of any log
_ENDING_ROWS = 3
_FILL_ROWS = 6  # at a time, so that what is added reads as a passage
_MOST_FILLED_ROWS = 20_000


def keep_everything(plan: Plan) -> None:
    plan.units, plan.width = [Unit(range(len(plan.rows)), BODY, "lossless")], 0


def protect(plan: Plan, job: Job, is_short: bool) -> None:
    """What a command was run to show stays while it fits, and past the budget uses all of it."""
    is_product = job.careful and (job.role == PRODUCT or not plan.by_product)
    if is_short or (is_product and job.whole):
        # Nor is a log's noise noise to someone who asked to see that log.
        noise = () if is_product and plan.by_product else plan.routine
        rows = [row for row in range(len(plan.rows)) if row not in noise] if noise else range(len(plan.rows))
        plan.units.append(Unit(rows, BODY, "short input" if is_short else "what was asked for"))
        plan.width = 0
    elif (
        is_product
        and (job.guessed or not job.query)
        and (not plan.by_product or job.tokens < _NEAR * job.budget)
    ):
        plan.allowance = float("inf")
        rows = range(len(plan.rows))[:_MOST_FILLED_ROWS]
        _fill(plan, [row for row in rows if row not in plan.routine])
        if plan.by_product:
            _fill(plan, rows[::-1])  # a log's newest lines matter most


def _fill(plan: Plan, rows: Sequence[int]) -> None:
    passages = [sorted(rows[at : at + _FILL_ROWS]) for at in range(0, len(rows), _FILL_ROWS)]
    plan.units += [Unit(passage, FILL, "there is room") for passage in passages]


def keep_ending(plan: Plan) -> None:
    """A command that failed says why at its end."""
    ending = [row for row in range(len(plan.rows))[-_ENDING_ROWS:] if plan.rows[row].strip()]
    reported = {failure.rows[-1] for failure in plan.failures}  # and so compared with an earlier run
    ending = [row for row in ending[:-1] if row not in plan.routine and row not in reported] + ending[-1:]
    plan.units += [Unit((row,), ENDING, "the ending", row - len(plan.rows)) for row in ending]
