"""Lists of files: find, ls, ls -l, ls -R, tree and git ls-files."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source

_STARTS = (".", "/", "├", "│", "└", "|", "`", "    ", "\x1b")


def recognise(sample: Sample) -> bool:
    start = [line for line in sample.lines[:12] if line]
    likely = [
        " " not in line
        or line.startswith(_STARTS)
        or line[1:3] in ("rw", "r-", ":\\")
        or "/" in line.split(" ")[0]
        for line in start
    ]
    if sum(likely) * 2 <= len(start) or sample.suffix in (".csv", ".tsv"):
        return False
    from sift_cli.formats.listing.parse import is_listing

    return is_listing(sample.lines[:300])


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.listing.layout import lay_out
    from sift_cli.formats.shared.collector import without_collector

    with without_collector():
        return lay_out(source, job)
