"""Tables: CSV and its relatives, Markdown and boxed tables, and aligned columns."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.table.sections import first_shape
from sift_cli.formats.table.shape import ends_lines_with_cr


def recognise(sample: Sample) -> bool:
    lines = sample.text.splitlines()[:-1] if ends_lines_with_cr(sample.lines) else sample.lines
    return first_shape(lines, sample.suffix) is not None


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.table.view import plan

    return plan(source, job)
