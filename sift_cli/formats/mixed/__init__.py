"""Output that holds several types, such as that of `tail a b`, or of a few commands in a row."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.mixed.starts import HEAD_STARTS, JSON_STARTS

_RUNNER_MARKS = ("travis_", "##[", "::group::", "section_start:")


def recognise(sample: Sample) -> bool:
    text = sample.text
    possible = (
        text.startswith(HEAD_STARTS + JSON_STARTS)
        or "diff --git " in text
        or " <==\n" in text
        or ("{" in text and any(opening in text for opening in ("\n{\n ", "\n[\n ", '\n{"', '\n[{"')))
    )
    if not possible or any(mark in text for mark in _RUNNER_MARKS):
        return False
    from sift_cli.formats.mixed.split import is_mixed

    return is_mixed(sample)


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.mixed.parts import plan_parts

    return plan_parts(source, job)
