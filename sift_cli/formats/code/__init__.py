"""Source code: its outline, and the functions that the query is about."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.code import languages, sniff

_NOT_CODE = ".md .markdown .rst .log .csv .tsv .yaml .yml .toml .ini .cfg .conf .env".split()


def recognise(sample: Sample) -> bool:
    if languages.named(sample.name):
        return True
    return sample.suffix not in _NOT_CODE and bool(sniff.guess(languages.unnumbered(sample.lines[:1500])))


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.code.layout import lay_out

    return [lay_out(source, job)]
