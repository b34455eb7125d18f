"""YAML, TOML, INI and .env: the settings in effect, and the comments that the query asks about."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.config import sniff

_SUFFIXES = frozenset(
    """.yaml .yml .toml .ini .cfg .conf .cnf .env .properties .service .socket .timer .desktop .repo
    .editorconfig .gitconfig .gitmodules .npmrc .pypirc .flake8 .coveragerc .pylintrc""".split()
)
_NOT_CONFIG = (".md", ".markdown", ".rst", ".log", ".csv", ".tsv")


def recognise(sample: Sample) -> bool:
    if sample.suffix in _SUFFIXES or sample.name in _SUFFIXES or sample.name.startswith(".env."):
        return True
    if _is_xml(sample.text):
        return True
    return sample.suffix not in _NOT_CONFIG and sniff.is_config(sample.lines[:1500])


def _is_xml(text: str) -> bool:
    """Taken for a log, XML would lose its look-alike lines, which are its values."""
    if not text[:200].lstrip().startswith("<"):
        return False
    from sift_cli.formats.xml.sniff import is_settings

    return is_settings(text)


def plan(source: Source, job: Job) -> list[Plan]:
    if source.text[:200].lstrip().startswith("<?xml ") or _is_xml(source.text):
        from sift_cli.formats.xml import view

        if job.query and job.tokens <= job.budget:
            from sift_cli.formats.config.layout import asked_about

            narrowed = Plan(source)
            narrowed.units = asked_about(source.lines, job)
            if narrowed.units:
                return [narrowed]
        return [view.plan(source, job, as_settings=True)]
    from sift_cli.formats.config import layout, snapshot
    from sift_cli.formats.shared.collector import without_collector

    with without_collector():
        return [(snapshot if sniff.is_snapshot(source.lines) else layout).lay_out(source, job)]
