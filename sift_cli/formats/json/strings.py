"""Previews of long strings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sift_cli.core import pins
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Span
from sift_cli.core.ranking import Query
from sift_cli.formats.json.pointer import printable
from sift_cli.formats.json.values import quoted

LONG = 256
_OPAQUE_PREVIEW = 48
_PINNED_HEAD = 450  # a value that only its key makes a credential is at most 400 long
_PASSAGE = lazy(r"[^\n]{1,240}(?=\s|$)|[^\n]{1,240}")


def is_opaque(text: str) -> bool:
    """Encoded data, a signature or minified code: nothing that a reader could use a part of."""
    sample = text[:2000]
    one_per_line = sample.count("\n") * 55 > len(sample)  # encoded data has longer lines
    return sample.isascii() and sample.count(" ") * 60 < len(sample) and not one_per_line


def preview(
    text: str, pointer: str, chars: float, query: Query, keep: Sequence[re.Pattern[str]] | None
) -> str | None:
    """About `chars` of a string, quoted, with a marker at each cut; None if nothing is worth cutting.

    `keep` is None if the string holds no pin.
    """
    opaque = is_opaque(text)
    if len(text) <= (LONG if opaque else max(LONG, chars + 80)):
        return None
    chars = int(min(max(chars, 120), len(text)))
    spans = [(0, _OPAQUE_PREVIEW)] if opaque else _readable(text, chars, query)
    if opaque and query.exact:
        lower = text.lower()
        found = [(lower.find(needle), len(needle)) for needle in query.exact]
        spans += [pins.around((at, at + length), len(text)) for at, length in found if at >= 0]
    if keep is not None:
        spans += [(0, _PINNED_HEAD), *[pins.around(pin[:2], len(text)) for pin in pins.find(text, keep)]]
    parts, at = [], 0
    place = f" at {printable(pointer)}"
    for start, end in [*sorted(spans), (len(text), len(text))]:
        if start - at > 40:
            parts.append(f"[... {start - at} chars{place}]")
            at, place = start, ""
        if end > at:
            parts.append(quoted(text[at:end])[1:-1])
            at = end
    return None if place else f'"{"".join(parts)}"'


def _readable(text: str, chars: int, query: Query) -> list[Span]:
    """The start; and with enough room, the end, the errors and what the query asks about."""
    if chars < 1000:
        return [(0, chars if len(text) < 3 * chars else min(chars, 160))]
    from sift_cli.formats.log.evidence import error_rows
    from sift_cli.formats.records.choose import matches

    passages = [match.span() for match in _PASSAGE.finditer(text)]
    lines = [text[start:end] for start, end in passages]
    scores = matches(lines, query) if query else {}
    spans = []
    left = chars // 2
    for row in dict.fromkeys([*sorted(scores, key=lambda row: -scores[row]), *error_rows(lines)]):
        span = passages[row][0], passages[min(row + 1, len(passages) - 1)][1]
        if span[1] - span[0] <= left:
            spans.append(span)
            left -= span[1] - span[0] + 20
    ends = chars // 2 + max(0, left) if not scores else min(chars // 2, 900)
    return [(0, ends * 2 // 3), *spans, (len(text) - ends // 3, len(text))]
