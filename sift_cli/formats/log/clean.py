"""Take the terminal and the CI runner out of a log: colour, redraws and the runner's timestamps."""

from __future__ import annotations

from sift_cli.core.patterns import ANSI, lazy
from sift_cli.core.source import Source
from sift_cli.formats.log import runners
from sift_cli.formats.shared.error_words import STEMS

_RED = lazy(r"\x1b\[(?:\d\d?;)*[349]1(?:;\d)*m(?:\x1b\[[\d;]*[mK])*[^\x1b]")
_CURSOR_UP = lazy(r"\x1b\[(\d{0,3})[AF]")
_LINE_START = lazy(r"\x1b\[(?:[01]?G|\d{3,4}D)")
_PROGRESS = lazy(r"\d ?%|\d/ ?\d|\d ?[kKMG]i?B|[\u2800-\u28ff\u2580-\u259f━]|[=#.-]{3}|^\W*$|^[\d\s:.kM-]*$")
_ERASERS = ("\x1b[K", "\x1b[0K", "\x1b[2K", "\x1b[1K", "\x1b[J", "\x1b[0J")
_DIGITS = dict.fromkeys(range(48, 58))
_OVERSTRUCK = lazy("[^\x08\n]\x08")


class Cleaned:
    """`rows` has one entry for each input line."""

    def __init__(self, source: Source, lossless: bool = False) -> None:
        self.lossy = False
        self.red: set[int] = set()
        self.redrawn: set[int] = set()  # lines that a later cursor movement wrote over
        text = source.text
        if not lossless:
            text = self._without_runner_times(text)
        self.rows = source.lines if text is source.text else text.split("\n")[: len(source.lines)]
        if "\x1b" in text or "\r" in text or "\x08" in text:
            self.rows = rows = self.rows.copy()
            for index in [i for i, row in enumerate(rows) if "\x1b" in row or "\r" in row or "\x08" in row]:
                rows[index] = self._as_seen(index, rows[index].rstrip("\r"), lossless)

    def _without_runner_times(self, text: str) -> str:
        head = text[:2000]
        if sum(map(head.count, runners.TIME_HINTS)) >= 2:
            for pattern, kept in runners.TIMES:
                if len(pattern.findall(head)) * 2 > head.count("\n"):
                    self.lossy = True
                    return pattern.sub(kept, text)
        return text

    def _as_seen(self, index: int, row: str, lossless: bool) -> str:
        if "\x1b" in row:
            if "1m" in row and _RED.search(row):
                self.red.add(index)
            if "A" in row or "F" in row:
                up = sum([int(count or 1) for count in _CURSOR_UP.findall(row)])
                self.redrawn.update(range(max(0, index - up), index))
            if "G" in row or "D" in row:
                row = _LINE_START.sub("\r", row)
        if "\r" in row and not lossless:
            row = self._last_drawing(row)
        if "\x08" in row and not lossless:
            self.lossy = True
            for _ in range(min(row.count("\x08"), 40)):
                row = _OVERSTRUCK.sub("", row)
        return ANSI.sub("", row) if "\x1b" in row else row

    def _last_drawing(self, row: str) -> str:
        """Text before a carriage return goes only if it was erased, is progress, or is drawn again."""
        parts = row.split("\r")
        kept: list[str] = []
        erased = False
        for part in reversed(parts):
            text = ANSI.sub("", part) if "\x1b" in part else part
            if text.strip():
                if erased or (kept and (part.endswith(_ERASERS) or _is_redrawn(text, kept[-1]))):
                    self.lossy = True
                else:
                    kept.append(text)
                erased = False
            erased = erased or part.startswith(_ERASERS)
        return "\r".join(reversed(kept))


def _is_redrawn(text: str, later: str) -> bool:
    same_start = text.translate(_DIGITS)[:10] == later.translate(_DIGITS)[:10]
    lower = text[:400].lower()
    return not any(map(lower.__contains__, STEMS)) and (same_start or bool(_PROGRESS.search(text[:400])))
