"""The plan for a JSON document: lossless if that is small, and otherwise a selection."""

from __future__ import annotations

from itertools import pairwise

from sift_cli.core import pins, tokens
from sift_cli.core.errors import MalformedError
from sift_cli.core.plan import PIN, Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.json import pinned
from sift_cli.formats.json.collection import Collection, Place, water_level
from sift_cli.formats.json.document import Document
from sift_cli.formats.json.layout import Layout
from sift_cli.formats.json.sheet import Items, Sheet
from sift_cli.formats.log.evidence import error_rows
from sift_cli.formats.shared.collector import without_collector
from sift_cli.formats.shared.records.choose import PINNED, SMALL, WANTED, Reason
from sift_cli.formats.shared.sparse import pinned_lines, pins_to_show

_UNLIMITED = float("inf")
_MOST_LOSSLESS_CHARS = 150_000
_FULL = 0.9  # of the budget
_LEAST_STRING, _MARKER_CHARS = 400, 60
_MOST_INTERRUPTIONS = 6
_TOP = Reason(2.5, "the outline")


def plan(source: Source, job: Job) -> Plan:
    with without_collector():
        view = _plan(source, job)
    for unit in view.units if job.keep else ():
        unit.why = pins.KEEP if unit.tier == PIN else unit.why  # which may take the whole budget
    return view


def _plan(source: Source, job: Job) -> Plan:
    document = Document(source.text)
    if not document.is_one_output():
        raise MalformedError("more text than JSON")
    found = pinned.find(document, pins_to_show(source, job), job.keep) if not job.lossless else {}
    whole = Layout(document.parser, job, every_item=True)
    room, whole_tokens = job.budget * _FULL, _UNLIMITED
    if job.lossless or job.whole or len(source.text) <= _MOST_LOSSLESS_CHARS:
        whole_tokens = _tokens(_written(whole, document, found))
    small = SMALL / 2 if job.query and not job.is_small else SMALL
    if job.lossless or job.whole or whole_tokens <= (room if whole.aim.fill else min(room, small)):
        view = whole.sheet.plan(source)
        view.lost_only_noise = True
        return view
    for share in (0.95, 0.85, 0.7) if whole.aim.fill else ():  # not all characters cost the same
        if chars := _longest_that_fits(whole, whole_tokens, room * share):
            cut = _written(
                Layout(document.parser, job, every_item=True, longest_string=chars), document, found
            )
            if _tokens(cut) <= room * 0.97:
                return cut.plan(source)
    part = _written(Layout(document.parser, job, every_item=False), document, found)
    # Leaving something out has to save enough to be worth the risk.
    if whole_tokens <= room and _tokens(part) + 60 > whole_tokens * 0.8:
        return whole.sheet.plan(source)
    return part.plan(source)


def _longest_that_fits(whole: Layout, whole_tokens: float, room: float) -> float:
    """The length to which strings must be cut so that every item fits, or 0 if that leaves too little."""
    lengths = list(map(len, whole.long_strings))
    if not lengths:
        return 0
    excess = sum(map(len, whole.sheet.rows)) * (1 - room / whole_tokens) + _MARKER_CHARS * len(lengths)
    chars = water_level(lengths, sum(lengths) - excess)
    return chars if chars >= _LEAST_STRING else 0


def _tokens(sheet: Sheet) -> int:
    return tokens.estimate("\n".join(sheet.rows)) + 12 * len(sheet.holes)


def _written(layout: Layout, document: Document, found: pinned.Pinned) -> Sheet:
    values, texts = document.values, document.texts
    room = _UNLIMITED if layout.every_item else layout.job.budget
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
        collection = Collection(values[start:end], range(start, end), place, layout.aim)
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
