"""Take the terminal and the CI runner out of a log: colour, redraws and the runner's timestamps."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from sift_cli.core.patterns import ANSI, lazy, positions, with_line_numbers
from sift_cli.core.source import Source
from sift_cli.formats.log import runners
from sift_cli.formats.shared.error_words import STEMS

# As some programs save an escape. Source code spells it in the last ways too, but in quotes.
_CARET, _SPELLINGS = "^[", ("␛", "#033", "ESC", "\\033", "\\e", "\\x1b", "\\x1B", "\\u001b", "\\u001B")
_COLOUR = r"(?=\[[\d;]{0,40}[mK])"
_RED = lazy(r"\x1b\[(?:\d\d?;){0,6}[349]1(?:;\d){0,4}m(?:\x1b\[[\d;]{0,20}[mK]){0,4}[^\x1b\n]")
_CURSOR_MOVE = lazy(r"\x1b\[\d{0,4}[AFGD]")
_CURSOR_UP = lazy(r"\x1b\[(\d{0,3})[AF]")
_LINE_START = lazy(r"\x1b\[(?:[01]?G|\d{3,4}D)")
_PROGRESS = lazy(
    r"\d ?%|(?<![\d/])\d+ ?/ ?\d+(?![\d/])|\d ?[kKMG]i?B|[\u2800-\u28ff\u2580-\u259f━]|[=#.-]{3}|^\W*$"
    r"|^[\d\s:.kM-]*[:kM][\d\s:.kM-]*$|^collecting \d+ items? *$"
)
_TALLEST_SCREEN, _FEW_LINES = 200, 3
_ERASERS = ("\x1b[K", "\x1b[0K", "\x1b[2K", "\x1b[1K", "\x1b[J", "\x1b[0J")


class _RedRows:
    """Few rows are ever asked about."""

    def __init__(self, raw: list[str]) -> None:
        self._raw = raw

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and "\x1b" in self._raw[row] and bool(_RED.search(self._raw[row]))


class Cleaned:
    """`rows` has one entry for each input line."""

    def __init__(self, source: Source, lossless: bool = False, is_asked_for: bool = False) -> None:
        self.lossy = False
        self.red: Container[int] = ()
        self.redrawn: set[int] = set()  # lines that a later cursor movement wrote over
        self.named_steps: list[int] = []  # the only rows that still name their job and step
        self.rows, text = source.lines, source.text
        if not (lossless or is_asked_for):
            self._remove_runner_times(text)
            text = text if self.rows is source.lines else "\n".join(self.rows)
            if spelling := _spelling_of_escape(text):
                text, count = re.subn(re.escape(spelling) + _COLOUR, "\x1b", text)
                self.lossy |= count > 0
        if "\x1b" in text or "\r" in text or "\x08" in text:
            self.rows = self._as_seen(text, lossless)[: len(source.lines)]

    def _as_seen(self, text: str, lossless: bool) -> list[str]:
        """Colour goes in one pass. Only the rows that move the cursor are read one by one."""
        moved = [at for mark in "\r\x08" for at in positions(text, mark)]
        rows = raw = text.split("\n")
        if "\x1b" in text:
            self.red = _RedRows(raw)
            moved += [match.start() for match in _CURSOR_MOVE.finditer(text)]
            rows = ANSI.sub("", text).split("\n")
        for index in dict(with_line_numbers(text, sorted(moved))):
            rows[index] = self._after_moves(index, raw[index].rstrip("\r"), lossless)
        return rows

    def _remove_runner_times(self, text: str) -> None:
        head = text[:2000]
        if sum(map(head.count, runners.TIME_HINTS)) < 2:
            return
        plain, after_step = runners.TIMES
        first = self.rows[: head.count("\n") + 1]
        if _is_on_most(plain, first) and any(map(text.__contains__, runners.SIGNS)):
            # Nearly every row has GitHub's stamp, whose marks are much quicker to test than the pattern.
            self.rows = [
                row[29:] if row[27:29] == "Z " and row[4:20:3] == "--T::." else _after(plain, row)
                for row in self.rows
            ]
            self.lossy = True
        elif "\t" in head and _is_on_most(after_step, first):
            self.rows, self.lossy = list(self._with_each_step_named_once(after_step)), True

    def _with_each_step_named_once(self, pattern: re.Pattern[str]) -> Iterator[str]:
        step = ""
        for index, row in enumerate(self.rows):
            stamp = pattern.match(row)
            if not stamp:
                yield row
            elif stamp[1] == step:
                yield row[stamp.end() :]
            else:
                step = stamp[1]
                self.named_steps.append(index)
                yield step + row[stamp.end() :]

    def _after_moves(self, index: int, row: str, lossless: bool) -> str:
        if "\x1b" in row:
            if "A" in row or "F" in row:
                up = sum([int(count or 1) for count in _CURSOR_UP.findall(row)])
                self.redrawn.update(range(max(0, index - min(up, _TALLEST_SCREEN)), index))
            if "G" in row or "D" in row:
                row = _LINE_START.sub("\r", row)
        if "\r" in row and not lossless:
            row = self._last_drawing(row)
        if "\x08" in row and not lossless:
            self.lossy = True
            row = _overstruck(row)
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


def parted_by_returns(source: Source) -> Source | None:
    """Where carriage returns are all that parts the lines, they may be records, and each gets a row."""
    if len(source.lines) > _FEW_LINES or source.excerpts or source.text.count("\r") <= _FEW_LINES:
        return None
    return Source.of(source.text.replace("\r", "\n"))


def _overstruck(row: str) -> str:
    """A backspace erases nothing by itself. Only what is printed after it does."""
    cells: list[str] = []
    cursor = 0
    for text in row.split("\x08"):
        cells[cursor : cursor + len(text)] = text
        cursor = max(0, cursor + len(text) - 1)
    return "".join(cells)


def _spelling_of_escape(text: str) -> str | None:
    if _CARET + "[" in text:
        return _CARET
    head = text[:4000]
    for spelling in _SPELLINGS if "[0m" in head or "[39m" in head else ():
        lines = [line for line in head.split("\n") if spelling + "[" in line]
        if len(lines) * 4 > head.count("\n") > 4 and sum(
            ['"' in line or "'" in line for line in lines]
        ) * 2 < len(lines):
            return spelling
    return None


def _after(pattern: re.Pattern[str], row: str) -> str:
    match = pattern.match(row)
    return row[match.end() :] if match else row


def _is_on_most(pattern: re.Pattern[str], rows: list[str]) -> bool:
    return sum([bool(pattern.match(row)) for row in rows]) * 2 > len(rows)


def _is_redrawn(text: str, later: str) -> bool:
    lower = text[:400].lower()
    if any(map(lower.__contains__, STEMS)):
        return False
    return later.startswith(text.rstrip()) or bool(_PROGRESS.search(text[:400]))
