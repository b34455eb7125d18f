"""The lines that a skim has loaded, and counts of those that mattered but weren't."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from functools import cached_property

from sift_cli.core import pins
from sift_cli.core.plan import Job
from sift_cli.core.source import Source
from sift_cli.formats.skim.long_line import LONG_LINE, LongLine

_MOST_LONG_LINES = 50
_PAGE = 16_000  # bytes


class Block:
    """Whole lines, numbered from `first` up to `end`. Only the pages that are read get split."""

    def __init__(self, data: bytes, first: int) -> None:
        self.data = data
        self.first = first
        self._cuts, self._firsts = [0], [first]  # the offset and the number of each page's first line
        self._lines: dict[int, list[bytes]] = {}  # by page
        while (start := self._cuts[-1]) < len(data):
            page = data[start : data.find(b"\n", start + _PAGE) + 1 or None]
            self._cuts.append(start + len(page))
            self._firsts.append(
                self._firsts[-1] + len(page) - len(page.replace(b"\n", b""))
            )  # `count` is slower
        self.end = self._firsts[-1]

    @cached_property
    def text(self) -> str:
        return self.data.decode("utf-8", "surrogateescape")

    def line(self, number: int) -> bytes:
        page = bisect_right(self._firsts, number) - 1
        if page not in self._lines:
            self._lines[page] = self.data[self._cuts[page] : self._cuts[page + 1]].split(b"\n")
        return self._lines[page][number - self._firsts[page]]

    def numbers(self, offsets: list[int]) -> list[int]:
        """The lines that hold these ascending offsets in `data`."""
        found: dict[int, None] = {}
        number, last, count = self.first, 0, self.data.count
        for at in offsets:
            if at - last > _PAGE:
                page = bisect_right(self._cuts, at) - 1
                number, last = self._firsts[page], self._cuts[page]
            number, last = number + count(b"\n", last, at), at
            found[number] = None
        return list(found)


class Loaded:
    def __init__(self, job: Job, first_line: int) -> None:
        self.next_line = first_line
        self.lines: dict[int, str] = {}
        self._job = job
        self._first_line = first_line
        self._clipped: set[int] = set()
        self._longer_than_a_block: list[int] = []
        self._counts: list[tuple[int, str, int]] = []  # a line in a hole, a label, and how many

    def add(self, number: int, data: bytes) -> None:
        if number in self.lines:
            return
        line = data.removesuffix(b"\r").decode("utf-8", "surrogateescape")
        if len(line) > LONG_LINE and not pins.control_lines(line[:200]):
            long_line = LongLine(self._job)
            long_line.feed(line)
            line = long_line.text()
            self._clipped.add(number)
        self.lines[number] = line

    def add_long_line(self, line: LongLine) -> None:
        """Of very many, the first ones and the last stay."""
        if len(self._longer_than_a_block) >= _MOST_LONG_LINES:
            del self.lines[self._longer_than_a_block.pop()]
        self._longer_than_a_block.append(self.next_line)
        self._clipped.add(self.next_line)
        self.lines[self.next_line] = line.text()
        self.next_line += 1

    def count(self, label: str, number: int, times: int = 1) -> None:
        """No line that may yet be loaded lies between the line `number` and the others counted with it."""
        self._counts.append((number, label, times))

    def source(self) -> Source:
        lines: list[str] = []
        starts = [self._first_line]
        holes, excerpts = set(), set()
        for number, line in sorted(self.lines.items()):
            if number > starts[-1]:
                holes.add(len(lines))
                lines.append("")
                starts.append(number)
            if number in self._clipped:
                excerpts.add(len(lines))
            lines.append(line)
            starts.append(number + 1)
        source = Source(lines, starts)
        source.holes, source.excerpts = holes, excerpts
        for number, label, times in self._counts:
            if times and (row := bisect_right(starts, number) - 1) in holes:
                source.unloaded.setdefault(row, Counter())[label] += times
        return source
