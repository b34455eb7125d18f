"""YAML, TOML, INI and .env: the settings in effect, and the comments that the query asks about."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.errors import MalformedError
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
    return text.startswith(("<?xml ", "<project", "<Project", "<configuration")) and "</" in text


def plan(source: Source, job: Job) -> list[Plan]:
    if _is_xml(source.text):
        raise MalformedError("XML gets the line-based view")
    from sift_cli.formats.config.layout import lay_out

    return [lay_out(source, job)]
