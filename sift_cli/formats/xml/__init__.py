"""XML that holds data: test reports, feeds, exports. XML that configures something is config."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source


def recognise(sample: Sample) -> bool:
    if not sample.text[:200].lstrip().startswith(("<", "HTTP/")):
        return False
    from sift_cli.formats.xml.sniff import is_data

    return is_data(sample)


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.xml.view import plan

    return [plan(source, job)]
