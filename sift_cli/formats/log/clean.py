"""Take the terminal and the CI runner out of a log: colour, redraws and the runner's timestamps."""

from __future__ import annotations

from sift_cli.core.patterns import ANSI, lazy
from sift_cli.core.source import Source
from sift_cli.formats.log import runners
from sift_cli.formats.shared.error_words import STEMS

_SPELLED = lazy(r"\^\[(?=\[[\d;]{0,40}[mK])")  # as some programs save an escape
_RED = lazy(r"\x1b\[(?:\d\d?;){0,6}[349]1(?:;\d){0,4}m(?:\x1b\[[\d;]{0,20}[mK]){0,4}[^\x1b]")
_CURSOR_UP = lazy(r"\x1b\[(\d{0,3})[AF]")
_LINE_START = lazy(r"\x1b\[(?:[01]?G|\d{3,4}D)")
_PROGRESS = lazy(
    r"\d ?%|(?<![\d/])\d+ ?/ ?\d+(?![\d/])|\d ?[kKMG]i?B|[\u2800-\u28ff\u2580-\u259f━]|[=#.-]{3}|^\W*$"
    r"|^[\d\s:.kM-]*[:kM][\d\s:.kM-]*$"
)
_TALLEST_SCREEN, _FEW_LINES = 200, 3
_ERASERS = ("\x1b[K", "\x1b[0K", "\x1b[2K", "\x1b[1K", "\x1b[J", "\x1b[0J")
_OVERSTRUCK = lazy("[^\x08\n]\x08")


class Cleaned:
    """`rows` has one entry for each input line."""

    def __init__(self, source: Source, lossless: bool = False, is_asked_for: bool = False) -> None:
        self.lossy = False
        self.red: set[int] = set()
        self.redrawn: set[int] = set()  # lines that a later cursor movement wrote over
        self.named_steps: list[int] = []  # the only rows that still name their job and step
        text = source.text
        if not (lossless or is_asked_for):
            text = self._without_runner_times(text)
            if "^[[" in text:
                text, count = _SPELLED.subn("\x1b", text)
                self.lossy |= count > 0
        self.rows = source.lines if text is source.text else text.split("\n")[: len(source.lines)]
        if "\x1b" in text or "\r" in text or "\x08" in text:
            self.rows = rows = self.rows.copy()
            for index in [i for i, row in enumerate(rows) if "\x1b" in row or "\r" in row or "\x08" in row]:
                rows[index] = self._as_seen(index, rows[index].rstrip("\r"), lossless)

    def split_records(self) -> bool:
        """Where carriage returns are all that parts the lines, each gets a row. Returns whether they are."""
        if len(self.rows) > _FEW_LINES or sum([row.count("\r") for row in self.rows]) <= _FEW_LINES:
            return False
        self.rows = "\r".join(self.rows).split("\r")
        self.red, self.redrawn = set(), set()
        return True

    def _without_runner_times(self, text: str) -> str:
        head = text[:2000]
        if sum(map(head.count, runners.TIME_HINTS)) >= 2:
            for pattern, kept in runners.TIMES:
                is_stamped = len(pattern.findall(head)) * 2 > head.count("\n")
                if is_stamped and (kept or any(map(text.__contains__, runners.SIGNS))):
                    self.lossy = True
                    text = pattern.sub(kept, text)
                    return self._with_each_step_named_once(text) if kept else text
        return text

    def _with_each_step_named_once(self, text: str) -> str:
        lines = text.split("\n")
        prefix = "\n"
        for row, line in enumerate(lines):
            if line.startswith(prefix):
                lines[row] = line[len(prefix) :]
            elif match := runners.JOB_AND_STEP.match(line):
                prefix = match[0]
                self.named_steps.append(row)
        return "\n".join(lines)

    def _as_seen(self, index: int, row: str, lossless: bool) -> str:
        if "\x1b" in row:
            if "1m" in row and _RED.search(row):
                self.red.add(index)
            if "A" in row or "F" in row:
                up = sum([int(count or 1) for count in _CURSOR_UP.findall(row)])
                self.redrawn.update(range(max(0, index - min(up, _TALLEST_SCREEN)), index))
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
    lower = text[:400].lower()
    if any(map(lower.__contains__, STEMS)):
        return False
    return later.startswith(text.rstrip()) or bool(_PROGRESS.search(text[:400]))
