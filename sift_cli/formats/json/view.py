"""The plan for a JSON document: lossless if that is small, and otherwise a selection."""

from __future__ import annotations

import gc
from itertools import pairwise

from sift_cli.core import tokens
from sift_cli.core.errors import MalformedError
from sift_cli.core.pipeline import SMALL_TOKENS
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.json import pinned
from sift_cli.formats.json.collection import Collection, Place
from sift_cli.formats.json.document import Document
from sift_cli.formats.json.layout import Layout
from sift_cli.formats.json.sheet import Items, Sheet
from sift_cli.formats.log.evidence import error_rows
from sift_cli.formats.shared.records.choose import PINNED, SMALL, WANTED, Reason
from sift_cli.formats.shared.sparse import pinned_lines

_UNLIMITED = float("inf")
_MOST_LOSSLESS_CHARS = 150_000
_MOST_INTERRUPTIONS = 6
_TOP = Reason(2.5, "the outline")


def plan(source: Source, job: Job) -> Plan:
    # The collector would scan the parsed tree again and again, and it has no cycles.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _plan(source, job)
    finally:
        if collecting:
            gc.enable()


def _plan(source: Source, job: Job) -> Plan:
    document = Document(source.text)
    if not document.is_one_output():
        raise MalformedError("more text than JSON")
    found = pinned.find(document, job.keep) if not job.lossless else {}
    whole, whole_tokens = None, _UNLIMITED
    if job.lossless or len(source.text) <= _MOST_LOSSLESS_CHARS:
        whole = _sheet(document, job, found, lossless=True)
        whole_tokens = _tokens(whole)
    small = SMALL / 2 if job.query and job.tokens >= SMALL_TOKENS else SMALL
    if whole and (job.lossless or whole_tokens <= min(job.budget * 0.9, small)):
        return whole.plan(source)
    part = _sheet(document, job, found, lossless=False)
    # Leaving something out has to save enough to be worth the risk.
    if whole and whole_tokens <= job.budget * 0.9 and _tokens(part) + 60 > whole_tokens * 0.8:
        return whole.plan(source)
    return part.plan(source)


def _tokens(sheet: Sheet) -> int:
    return tokens.estimate("\n".join(sheet.rows)) + 12 * len(sheet.holes)


def _sheet(document: Document, job: Job, found: pinned.Pinned, *, lossless: bool) -> Sheet:
    layout = Layout(document.parser, job, lossless=lossless)
    values, texts = document.values, document.texts
    room = _UNLIMITED if lossless else job.budget
    # A few lines of text stay where they are. More would cut every table to pieces, so they follow it.
    cuts = sorted({0, len(values), *(texts if len(texts) <= _MOST_INTERRUPTIONS else ())})
    for start, end in pairwise(cuts):
        _text(layout, texts.get(start, ""), "")
        if len(values) == 1:
            place = Place("", room, _UNLIMITED, _TOP, found.get(0))
            layout.value("", values[0], "", place, Items(1, "value", ""))
            continue
        inside = {index - start: below for index, below in found.items() if start <= index < end}
        place = Place("", room * max(0.3, (end - start) / len(values)), _UNLIMITED, _TOP, inside or None)
        collection = Collection(values[start:end], range(start, end), place, job.query)
        layout.container("", collection, "", "", Items(end - start, "value", f"/{start}"))
    for index, text in texts.items():
        if index not in cuts[:-1]:
            _text(layout, text, "" if index == len(values) else f"[text before #{index}] ")
    return layout.sheet


def _text(layout: Layout, text: str, label: str) -> None:
    if not text:
        return
    source = Source.of(text)
    lines, held = source.lines, pinned_lines(source, layout.job)
    errors = set(error_rows(lines))
    for row, line in enumerate(lines):
        items = Items(1, "line", None)
        if row in held:
            layout.sheet.add(label + line, items, PINNED)
        elif row in errors:
            layout.sheet.add(label + line, items, Reason(WANTED + 2, "an error"))
        else:
            layout.sheet.add(
                label + line, items, Reason(2.6 if row < 3 and not label else 1, "around the JSON")
            )
