"""The parts worth showing of one line that is too long to hold in memory."""

from __future__ import annotations

from sift_cli.core import pins
from sift_cli.core.patterns import lowered
from sift_cli.core.plan import Job
from sift_cli.core.render import clip_marker
from sift_cli.formats.shared.error_words import STEMS

LONG_LINE = 8000
_EDGE = 200
_MOST_ERRORS = 4
_MOST_PINS = 200


class LongLine:
    """Fed a line in parts, it keeps the two ends and what surrounds errors, pins and query matches."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._needles = [*job.query.exact, *STEMS]
        self._windows: list[tuple[int, str]] = []
        self._errors = 0
        self._size = 0
        self._tail = ""

    def feed(self, part: str) -> None:
        # The last part's end is searched again, so that nothing is missed where two parts meet.
        text, base = self._tail + part, self._size - len(self._tail)
        lower = lowered(text)
        spans = [] if self._size else [(0, _EDGE)]
        for needle in self._needles:
            if self._errors < _MOST_ERRORS and (at := lower.find(needle)) >= 0:
                if at < len(text) - _EDGE:
                    self._errors += 1
                spans.append(pins.around((at, at + _EDGE), len(text)))
        found = pins.find(text, self._job.keep)[: max(0, _MOST_PINS - len(self._windows))]
        spans += [pins.around((start, min(end, start + 4000)), len(text)) for start, end, _ in found]
        self._windows += [(base + start, text[start:end]) for start, end in spans]
        self._size += len(part)
        self._tail = text[-2 * _EDGE :]

    def text(self) -> str:
        ending = self._tail[-_EDGE:]
        parts, at = [], 0
        for start, window in sorted([*self._windows, (self._size - len(ending), ending)]):
            if start > at:
                parts.append(clip_marker(start - at))
            parts.append(window[max(0, at - start) :])
            at = max(at, start + len(window))
        return "".join(parts)
