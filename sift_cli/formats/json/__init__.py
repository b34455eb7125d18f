"""JSON: one value, JSON Lines or concatenated values, with or without a little text around them."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source

SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson", ".har", ".sarif", ".ipynb", ".jsonc")
_OPENING = lazy(r'\{\s*["}]|\[\s*(?:[\[{"\]]|(?:-?\d[\d.eE+-]*|true|false|null)\s*[,\]])')
_FIRST_MEMBER = lazy(r'[\[\s]*\{\s*"[^"\n]*"\s*:')
_HEAD_CHARS = 3000


def recognise(sample: Sample) -> bool:
    text = sample.text
    head = text[:_HEAD_CHARS]
    bracketed = head.lstrip().startswith(("{", "["))
    if bracketed and sample.suffix in SUFFIXES:
        return True
    likely = bracketed or "\n{" in head or "\n[" in head or '{"' in head[:200] or "{\n" in head[:200]
    if not likely or not _OPENING.search(head):
        return False
    from sift_cli.formats.json.document import BrokenValueError, Document

    try:
        document = Document(text, cut=not sample.complete, strict=True)
    except BrokenValueError as error:
        # Cut short, or with comments: other formats would misread what the line-based view keeps.
        ends = not sample.complete or error.at > len(text) * 0.9 or text.rstrip().endswith(("}", "]"))
        return ends and bool(_FIRST_MEMBER.match(head))
    except MalformedError:
        return bool(_FIRST_MEMBER.match(head)) and "\n" not in text.strip()
    return document.is_one_output()


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.json.view import plan

    return [plan(source, job)]
