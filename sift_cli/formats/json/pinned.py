"""Which values hold the input's pins. A new layout can't be searched for them afterwards."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from sift_cli.core import pins
from sift_cli.core.json_members import members
from sift_cli.core.plan import Span
from sift_cli.formats.json.document import Document
from sift_cli.formats.json.values import Parser

# The children that hold a pin, by position. An empty one is a value that is pinned itself.
Pinned = dict[int, "Pinned"]

_DEEPEST = 60


def find(document: Document, held: list[pins.Pin], keep: Sequence[re.Pattern[str]]) -> Pinned:
    """The pins of each top-level value."""
    spans = _spans(document.text, held)
    firsts = [start for start, _ in spans]
    found: Pinned = {}
    starts = document.starts
    touched = {
        index
        for start, end in spans
        for index in range(max(0, bisect_right(starts, start) - 1), bisect_left(starts, end))
    }
    for index in sorted(touched):
        end = starts[index + 1] if index + 1 < len(starts) else len(document.text)
        inside = spans[max(0, bisect_left(firsts, starts[index]) - 1) : bisect_left(firsts, end)]
        if below := _within(document.parser, document.text, starts[index], inside, keep, 0):
            found[index] = below
    return found


def _spans(text: str, held: list[pins.Pin]) -> list[Span]:
    """Disjoint and in order. A credential that every record repeats needs to be shown only once."""
    spans: list[Span] = []
    seen = set()
    for start, end, why in held:
        if why == pins.CREDENTIAL:
            if text[start:end] in seen:
                continue
            seen.add(text[start:end])
        end = max(end, start + 1)
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _within(
    parser: Parser, text: str, at: int, spans: list[Span], keep: Sequence[re.Pattern[str]], depth: int
) -> Pinned:
    if text[at] == '"':
        inner = parser.value_at(text, at)[0].strip()
        if parser.opened(inner) is None:
            return {}
        text, at, spans = inner, 0, _spans(inner, pins.find(inner, keep))
    if text[at] not in "{[" or depth > _DEEPEST:
        return {}
    found: Pinned = {}
    first = 0
    for index, member in enumerate(members(text, at)[0]):
        while first < len(spans) and spans[first][1] <= member.start:
            first += 1
        if first == len(spans):
            break
        if spans[first][0] < member.end:
            inside = spans[first : bisect_left(spans, (member.end, 0))]
            found[index] = _within(parser, text, member.value_start, inside, keep, depth + 1)
    return found
