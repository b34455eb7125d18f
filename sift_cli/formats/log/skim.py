"""Reduce a huge log, block by block, to the lines that might be shown.

Looking at each line in Python is ten times too slow, so a block's lines are counted by shape in C,
and only shapes that are new, or known to matter, are looked at.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress, count, filterfalse

from sift_cli.core import pins
from sift_cli.core.patterns import lazy, lowered, positions
from sift_cli.core.plan import Job
from sift_cli.core.source import Source, encode
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.excerpt import Excerpt
from sift_cli.formats.log.kinds import TROUBLE_STEMS

_HEX = b"0123456789abcdef"
_ALPHANUMERIC = bytes(byte for byte in range(128) if chr(byte).isalnum())
_LOWER_AND_DIGITS = bytes(byte for byte in _ALPHANUMERIC if not chr(byte).isupper())
_COUNTER = lazy(r"(?i)(?:err|fail|exit|\brc|code|status)\w{0,8}\"?[=: ] ?(?=0\b)")
_ECHO_STARTS = ("$ ", "+ ", "PS ")

_HEAD_LINES, _TAIL_LINES, _TAIL_BYTES = 40, 1200, 150_000
_LONG_LINE = 8000
_TABLE_BYTES = 16 << 20
_FEW_SHAPES = 200  # up to this many new shapes in a block, each is kept
_COMMON = 6
# Lines kept for each reason: in all, and in each block after that.
_QUOTAS = {"rare": (1500, 4), "error": (1500, 8), "query": (300, 1), "pin": (20_000, 0)}
_PER_ERROR_SHAPE = 200


def skim(blocks: Iterable[str], job: Job, first_line: int) -> Source:
    skimmer = _Skimmer(job, first_line)
    unfinished: Excerpt | None = None
    for block in blocks:
        if unfinished or "\n" not in block:
            part, newline, block = block.partition("\n")
            if not unfinished and len(part) <= _LONG_LINE:
                block = part + "\n"  # the last line
            else:
                unfinished = unfinished or Excerpt(job)
                unfinished.feed(part.removesuffix("\r") if newline else part)
                if newline:
                    skimmer.add_excerpt(unfinished)
                    unfinished = None
        if block:
            skimmer.add(block)
    if unfinished:
        skimmer.add_excerpt(unfinished)
    return skimmer.source()


class _Skimmer:
    def __init__(self, job: Job, first_line: int) -> None:
        self.job = job
        self.first_line = self.next_line = first_line
        self.kept: dict[int, str] = {}
        self.excerpts: set[int] = set()
        self.shapes: Counter[bytes] = Counter()
        self.outlines: Counter[bytes] = Counter()  # coarser shapes, of lines whose shapes never repeat
        self.table_bytes = 0
        self.watched: dict[bytes, tuple[str, int]] = {}  # a shape's reason, and how often it was kept
        self.fields: dict[str, re.Pattern[str]] = {}  # find statuses and counters that aren't the usual
        self.values: Counter[str] = Counter()
        self.used: Counter[str] = Counter()
        self.recent: list[tuple[int, str]] = []  # the last blocks, and their first lines
        self.owed = _HEAD_LINES  # lines to keep at the start of the next block
        # The block that is being scanned.
        self.text, self.size = "", 0
        self._lines: list[str] | None = None
        self.used_here: Counter[str] = Counter()

    def add_excerpt(self, excerpt: Excerpt) -> None:
        if len(self.excerpts) >= 50:
            del self.kept[max(self.excerpts)]  # of a run of huge lines, the first ones and the last
            self.excerpts.remove(max(self.excerpts))
        self.kept[self.next_line] = excerpt.text()
        self.excerpts.add(self.next_line)
        self.next_line += 1

    def add(self, text: str) -> None:
        self.recent = [*self.recent[-2:], (self.next_line, text)]
        period = text.find("\n") + 1
        if len(text) > 100 * period and text.endswith(text[:period]) and text[period:] == text[:-period]:
            # One line over and over, as from `yes`.
            self._scan(text[: period * _HEAD_LINES])
            self.next_line += len(text) // period - _HEAD_LINES
        else:
            self._scan(text)

    def _scan(self, text: str) -> None:
        self.text, self._lines = text, None
        self.used_here.clear()
        shapes = encode(text).translate(None, _HEX).split(b"\n")
        shapes.pop()
        owed, self.owed = self.owed, 0
        self.size = len(shapes)
        if owed:
            self._keep(0, owed)
        here = Counter(shapes)
        new = set(filterfalse(self.shapes.__contains__, here))
        if new:
            firsts = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
            self._look_at(sorted(map(firsts.__getitem__, new)), shapes)
        if watched := self.watched.keys() & here.keys():
            for row in compress(count(), map(watched.__contains__, shapes)):
                self._keep_watched(row, shapes[row])
        self._search(text)
        self._remember(here, new)
        self.next_line += len(shapes)

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.text.split("\n")
        return self._lines

    def _remember(self, here: Counter[bytes], new: set[bytes]) -> None:
        if self.table_bytes < _TABLE_BYTES:
            self.table_bytes += sum(map(len, new)) + 100 * len(new)
            self.shapes.update(here)

    def _look_at(self, rows: list[int], shapes: list[bytes]) -> None:
        """Lines of shapes that haven't been seen before."""
        lines = list(map(self.lines.__getitem__, rows))
        text = "\n".join(lines)
        lower = lowered(text)
        hits = sorted([at for stem in TROUBLE_STEMS for at in positions(lower, stem) if lower[at - 1] not in "_/-"])
        for index in _line_numbers(text, hits):
            if v.DECLARED_ERROR.search(lines[index][:_LONG_LINE]) or len(rows) <= _FEW_SHAPES:
                self._watch(shapes[rows[index]], "error")
        found = pins.find(text)
        for index in _line_numbers(text, [start for start, _, _ in found]):
            self._watch(shapes[rows[index]], "pin")
        for index in compress(count(), [line.startswith(_ECHO_STARTS) for line in lines]):
            self._watch(shapes[rows[index]], "pin")
        for index in self._rare(text, len(rows)):
            self._learn_fields(lines[index][:_LONG_LINE])
            if self._allowed("rare"):
                self._keep(rows[index], rows[index] + 1)

    def _rare(self, text: str, size: int) -> Iterable[int]:
        if size <= _FEW_SHAPES:
            return range(size)
        data = encode(text)
        outlines = data.translate(None, _LOWER_AND_DIGITS).split(b"\n")
        if len(set(outlines[:1000])) > 800:
            outlines = data.translate(None, _ALPHANUMERIC).split(b"\n")
        here = Counter(outlines)
        new = sorted(filterfalse(self.outlines.__contains__, here), key=here.__getitem__)
        if len(self.outlines) < 50_000:
            self.outlines.update(here)
        return [outlines.index(outline) for outline in dict.fromkeys(new[:_FEW_SHAPES] + new[-10:])]

    def _watch(self, shape: bytes, reason: str) -> None:
        if len(self.watched) < 20_000 and len(shape) < _LONG_LINE * 100:
            self.watched[shape] = reason, 0

    def _keep_watched(self, row: int, shape: bytes) -> None:
        reason, times = self.watched.get(shape, ("", 0))
        if not reason:
            return
        self.watched[shape] = reason, times + 1
        if not self._allowed(reason, urgent=not times) or (reason == "error" and times >= _PER_ERROR_SHAPE):
            del self.watched[shape]
        elif reason == "pin":
            rest = "\n".join(self.lines[row : row + 400])
            ends = [end for start, end, _ in pins.find(rest) if start <= len(self.lines[row])] if "<" in rest[:2000] or "-----" in rest[:2000] else []
            self._keep(row, row + 1 + max(rest.count("\n", 0, max(ends, default=0)), 8 * self.lines[row].endswith("\\")))
        else:
            self._keep(row - 3 * (times < 3), row + (40 if times < 3 else 1))

    def _learn_fields(self, line: str) -> None:
        if len(self.fields) >= 6:
            return
        anchors = {match[0]: r"[1-9]\d*" for match in _COUNTER.finditer(line)}
        if (status := v.STATUS.search(line)) and ("status" in line.lower() or any(map(line.__contains__, v.METHODS))):
            before = line[max(0, status.start(1) - 2) : status.start(1)]
            anchors[before if before[0] in '"|>' or before[-1] != " " else " "] = r"[45]\d\d(?![\w.:])"
        for anchor, value in anchors.items():
            self.fields.setdefault(anchor, re.compile(re.escape(anchor) + value))

    def _search(self, text: str) -> None:
        """What shapes hide: digits, and whatever the user asked for."""
        for pattern in self.fields.values():
            for value in set(pattern.findall(text)):
                if self.values[value] < 20 and len(self.values) < 2000:
                    offsets = positions(text, value)[: 20 - self.values[value]]
                    self.values[value] += len(offsets)
                    self._keep_at(offsets, "error")
        for pattern in self.job.keep:
            self._keep_at([match.start() for match in pattern.finditer(text)], "pin")
        if needles := self.job.query.exact:
            lower = lowered(text)
            for needle in needles:
                self._keep_at(positions(lower, needle)[:50], "query")

    def _keep_at(self, offsets: list[int], reason: str) -> None:
        for row in _line_numbers(self.text, offsets):
            if not self._allowed(reason):
                break
            self._keep(row, row + 1)

    def _allowed(self, reason: str, urgent: bool = True) -> bool:
        """The first of a kind may use a block's own quota, after the common one is spent."""
        total, per_block = _QUOTAS[reason]
        self.used[reason] += 1
        if self.used[reason] <= total:
            return True
        self.used_here[reason] += urgent
        return urgent and self.used_here[reason] <= per_block and len(self.kept) < 60_000

    def _keep(self, start: int, end: int) -> None:
        self.owed = max(self.owed, end - self.size)
        for row in range(max(0, start), min(end, self.size)):
            self._store(self.next_line + row, self.lines[row])

    def _store(self, number: int, line: str) -> None:
        if number in self.kept:
            return
        if len(line) > _LONG_LINE:
            excerpt = Excerpt(self.job)
            excerpt.feed(line.removesuffix("\r"))
            line = excerpt.text()
            self.excerpts.add(number)
        self.kept[number] = line.removesuffix("\r")

    def source(self) -> Source:
        self._keep_tail()
        lines: list[str] = []
        starts = [self.first_line]
        holes, excerpts, common = set(), set(), set()
        for number in sorted(self.kept):
            if number > starts[-1]:
                holes.add(len(lines))
                lines.append("")
                starts.append(number)
            if number in self.excerpts:
                excerpts.add(len(lines))
            data = encode(self.kept[number])
            shape = data.translate(None, _HEX)
            outline = data.translate(None, _LOWER_AND_DIGITS)
            if max(self.shapes[shape], self.shapes[shape + b"\r"], self.outlines[outline]) >= _COMMON:
                common.add(len(lines))
            lines.append(self.kept[number])
            starts.append(number + 1)
        source = Source(lines, starts)
        source.holes, source.excerpts, source.common = holes, excerpts, common
        return source

    def _keep_tail(self) -> None:
        lines_left, bytes_left = _TAIL_LINES, _TAIL_BYTES
        for first, text in reversed(self.recent):
            last = first + text.count("\n") - 1
            for distance, line in enumerate(reversed(text[:-1].rsplit("\n", _TAIL_LINES)[-_TAIL_LINES:])):
                if lines_left <= 0 or bytes_left <= 0:
                    return
                self._store(last - distance, line)
                lines_left, bytes_left = lines_left - 1, bytes_left - min(len(line), _LONG_LINE)


def _line_numbers(text: str, offsets: list[int]) -> list[int]:
    """The distinct lines that hold these ascending offsets."""
    rows = []
    row = last = 0
    for at in offsets:
        row, last = row + text.count("\n", last, at), at
        rows.append(row)
    return list(dict.fromkeys(rows))
