"""Jupyter notebooks: each cell's source and what it printed, without the images."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats import json


def recognise(sample: Sample) -> bool:
    head = sample.text[:300]
    if not head.lstrip().startswith("{"):
        return False
    is_named = (
        sample.suffix == ".ipynb" or '"nbformat"' in head or head.lstrip("{ \t\n").startswith('"cells"')
    )
    return is_named and '"cell_type"' in sample.text


def plan(source: Source, job: Job) -> list[Plan]:
    """Without loss, or in a shape that isn't known, a notebook is JSON like any other."""
    from sift_cli.formats.notebook.view import plan

    try:
        return json.plan(source, job) if job.lossless else [plan(source, job)]
    except MalformedError:
        return json.plan(source, job)
