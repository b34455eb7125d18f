"""Previews of long strings."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from itertools import accumulate, chain

from sift_cli.core import pins
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Span
from sift_cli.core.ranking import Query
from sift_cli.formats.json.pointer import printable
from sift_cli.formats.json.values import quoted
from sift_cli.formats.log.evidence import error_rows
from sift_cli.formats.shared.records.column import BATCH
from sift_cli.formats.shared.records.matching import matches

LONG = 256
_LONGEST_TOKEN = 2048
_ENCODED = lazy(r"(?:data:[\w/+.;=-]{1,100},)?(?:[\w+/=-]{60,}+\r?\n)*+[\w+/=-]*+")
_FEWEST_LINES = 4
_CONTROL = lazy("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_OPAQUE_PREVIEW = 48
_PINNED_HEAD = 450  # a value that only its key makes a credential is at most 400 long
_PASSAGE = lazy(r"[^\n]{0,240}(?:\n+|$)|[^\n]{1,240} |[^\n]{1,240}")


def is_opaque(text: str) -> bool:
    """Encoded data, a signature or minified code: nothing that a reader could use a part of."""
    sample = text[:2000]
    one_per_line = sample.count("\n") * 55 > len(sample)  # encoded data has longer lines
    return sample.isascii() and sample.count(" ") * 60 < len(sample) and not one_per_line


def is_blob(text: str) -> bool:
    """Base64 or hex, and longer than a token that an agent would copy into its next call."""
    return len(text) > _LONGEST_TOKEN and bool(_ENCODED.fullmatch(text)) and is_opaque(text)


def as_block(text: str) -> list[str]:
    """Text of several lines, between fences that it doesn't hold; nothing if it is better left escaped."""
    is_crlf = text.count("\r\n") == text.count("\n")
    lines = text.split("\r\n" if is_crlf else "\n")
    if len(lines) < _FEWEST_LINES or any(map(_CONTROL.search, lines)):
        return []
    fence = '"' * max([3, *[len(line) - len(line.lstrip('"')) + 1 for line in lines]])
    return [f"{fence}(CRLF)" if is_crlf else fence, *lines, fence]


def preview(
    text: str, pointer: str, chars: float, query: Query, keep: Sequence[re.Pattern[str]] | None
) -> str | None:
    """About `chars` of a string, quoted, with a marker at each cut; None if nothing is worth cutting.

    With no `chars`, the string is opaque. `keep` is None if it holds no pin.
    """
    opaque = not chars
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
    lines = _PASSAGE.findall(text)  # they add up to the text
    offsets = array("q", accumulate(map(len, lines), initial=0))
    scores = matches(lines, query)
    batches = range(0, len(lines), BATCH)
    errors = (start + row for start in batches for row in error_rows(lines[start : start + BATCH]))
    spans = []
    left = chars // 2
    for row in chain(sorted(scores, key=lambda row: -scores[row]), errors):
        span = offsets[row], offsets[min(row + 2, len(lines))]
        left -= span[1] - span[0] + 20
        if left < 0:
            break
        spans.append(span)
    ends = chars // 2 + max(0, left) if not scores else min(chars // 2, 900)
    return [(0, ends * 2 // 3), *spans, (len(text) - ends // 3, len(text))]
