"""Search results: grep, rg and git grep, with or without headings, line numbers and context."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source


def recognise(sample: Sample) -> bool:
    # A hit comes early, and has its colon in its first word or after a path.
    start = sample.lines[:25]
    heading = "." in start[0] and " " not in start[0] or start[0].count("/") > 1
    if not (heading or any(":" in line.partition(" ")[0] or "/" in line.partition(":")[0] for line in start)):
        return False
    from sift_cli.formats.search.parse import are_results

    return are_results(sample.lines[:200])


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.search.layout import lay_out

    return [lay_out(source, job)]
