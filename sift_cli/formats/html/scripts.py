"""A page as its source, without the code and the encoded data that nobody reads."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, Plan, Span, Unit
from sift_cli.core.source import Source
from sift_cli.formats.shared.stretches import stretches

# A comment or a text area may only mention a script. One that holds JSON or a template is content.
_NOISE = lazy(
    r"(?is)<!--.*?(?:-->|\Z)|<textarea\b.*?(?:</textarea|\Z)"
    r"|<(script|style)\b(?![^>]{0,300}(?:json|template|importmap))[^>]{0,2000}>(.*?)(?:</\1|\Z)"
    r"|;base64,([\w+/=]++)"
)
_SHORTEST = 400  # characters


def without_scripts(source: Source) -> Plan:
    plan = Plan(source)
    lines = source.lines
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    cuts: dict[int, list[Span]] = defaultdict(list)
    for match in _NOISE.finditer(source.text):
        start, end = match.span(2 if match[1] else 3)
        if end - start >= _SHORTEST and end < len(source.text):
            for row in range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)):
                cuts[row].append((max(0, start - offsets[row]), min(len(lines[row]), end - offsets[row])))
    plan.routine = cuts.keys()
    plan.lost_only_noise = True
    for rows in stretches(0, len(lines)):
        plan.units.append(Unit([row for row in rows if row not in cuts], BODY, "the page"))
    for row, spans in cuts.items():
        edges = [0, *(edge for span in spans for edge in span), len(lines[row])]
        if kept := [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]:
            plan.units.append(Unit((row,), BODY, "the page", spans=kept))
    return plan
