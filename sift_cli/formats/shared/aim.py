"""What the reader of some data is after."""

from __future__ import annotations

from sift_cli.core.plan import Job

_FULLY_FILLED = 4  # budgets. Of a larger input, more rows would tell little more than a sample does


class Aim:
    """Only a query that was given `narrows`. `fill` is the share of the room to use in any case."""

    def __init__(self, job: Job) -> None:
        self.query = job.query
        self.narrows = bool(job.query) and not job.guessed
        self.fill = 0.0
        if job.careful and not self.narrows:
            self.fill = min(1.0, _FULLY_FILLED * job.budget / max(1, job.tokens))
