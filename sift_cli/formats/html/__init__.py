"""Web pages: the main content, as Markdown."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.html.headers import headers_end

_SUFFIXES = (".html", ".htm", ".xhtml")
# What may stand before the markup: an XML declaration, comments.
_PROLOGUE = lazy(r"(?:\s++|\ufeff|<\?xml[^>]*+>|<!--.*?-->)*+", 16)  # re.DOTALL
_PAGE = lazy(r"(?i)<(?:!doctype\s+html|html|head|body)[\s>]")
_ELEMENTS = "div|p|a|span|li|ul|ol|h[1-6]|table|tr|td|section|article|main|header|nav|script|style|pre"
_OPENING = lazy(rf"(?i)<(?:{_ELEMENTS}|meta|link|title)[\s>]")
_CLOSING = lazy(rf"(?i)</(?:{_ELEMENTS})>")
_TEMPLATE = lazy(r"\{%|<%[=@ ]|<\?php|\{\{[#/-]|\{\{ ?(?:end|if|range) ")


def recognise(sample: Sample) -> bool:
    text = sample.text[headers_end(sample.text) :]
    if not text.lstrip("\ufeff \t\n").startswith("<"):
        return sample.suffix in _SUFFIXES and "</" in text and not _TEMPLATE.search(text)
    prologue = _PROLOGUE.match(text)
    start = prologue.end() if prologue else 0
    if sample.suffix in _SUFFIXES:
        # A template is read for its markup, but served pages hold such signs in scripts and examples.
        return not _TEMPLATE.search(text[:300])
    if _PAGE.match(text, start):
        return True
    if sample.suffix not in ("", ".txt") or not _OPENING.match(text, start):
        return False
    # A fragment, and not Markdown that opens with a logo and badges.
    markdown = text.count("\n```") + text.count("\n\n## ") + text.count("\n\n# ") + text.count("](")
    closed = len(_CLOSING.findall(text))
    ends_in_markup = not sample.complete or ">" in text[-200:]
    return ends_in_markup and closed >= 3 + 10 * markdown and not _TEMPLATE.search(text)


def plan(source: Source, job: Job) -> list[Plan]:
    if job.lossless:
        return [Plan(source)]
    if job.whole:
        from sift_cli.formats.html.scripts import without_scripts

        return [without_scripts(source)]
    from sift_cli.formats.html.layout import lay_out

    return [lay_out(source, job)]
