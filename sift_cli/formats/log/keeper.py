"""The lines that a skim has kept, and the limits on how many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from sift_cli.core.plan import Job
from sift_cli.core.source import Source
from sift_cli.formats.log.excerpt import Excerpt

LONG_LINE = 8000
_MOST_EXCERPTS = 50
_MOST_LINES = 60_000
_TAIL_LINES, _TAIL_CHARS = 1200, 150_000
# Lines kept for each reason: in all, and then in each block.
_QUOTAS = {"rare": (1500, 4), "error": (1500, 8), "query": (300, 1), "pin": (20_000, 0)}


class Keeper:
    """Rows count from the start of the current block."""

    def __init__(self, job: Job, first_line: int) -> None:
        self._job = job
        self._first_line = self._block_start = self._next_line = first_line
        self._kept: dict[int, str] = {}
        self._excerpts: set[int] = set()
        self._used: Counter[str] = Counter()
        self._used_here: Counter[str] = Counter()
        self._recent: list[tuple[int, str]] = []  # the last blocks, each with the number after its last line
        self._owed = 40  # lines to keep at the start of the next block
        self._text = ""
        self._lines: list[str] = []

    def start_block(self, text: str, line_count: int) -> None:
        self._text, self._lines = text, []
        self._block_start, self._next_line = self._next_line, self._next_line + line_count
        self._recent = [*self._recent[-2:], (self._next_line, text)]
        self._used_here.clear()
        owed, self._owed = self._owed, 0
        self.keep(0, owed)

    @property
    def lines(self) -> list[str]:
        """The block's lines. Most blocks are never split."""
        self._lines = self._lines or self._text.split("\n")[:-1]
        return self._lines

    def allows(self, reason: str, is_first: bool = True) -> bool:
        """Once a reason's quota is spent, each block may still add the first few of a new kind."""
        total, per_block = _QUOTAS[reason]
        self._used[reason] += 1
        if self._used[reason] <= total:
            return True
        self._used_here[reason] += is_first
        return is_first and self._used_here[reason] <= per_block and len(self._kept) < _MOST_LINES

    def is_full(self, reason: str) -> bool:
        return self._used[reason] >= _QUOTAS[reason][0]

    def keep(self, start: int, end: int) -> None:
        self._owed = max(self._owed, self._block_start + end - self._next_line)
        if start < end:
            for row, line in enumerate(self.lines[max(0, start) : end], max(0, start)):
                self._store(self._block_start + row, line)

    def add_excerpt(self, excerpt: Excerpt) -> None:
        """A line that is longer than a block. Of a run of those, the first ones and the last stay."""
        if len(self._excerpts) >= _MOST_EXCERPTS:
            del self._kept[last := max(self._excerpts)]
            self._excerpts.remove(last)
        self._kept[self._next_line] = excerpt.text()
        self._excerpts.add(self._next_line)
        self._next_line += 1

    def _store(self, number: int, line: str) -> None:
        if number in self._kept:
            return
        line = line.removesuffix("\r")
        if len(line) > LONG_LINE:
            excerpt = Excerpt(self._job)
            excerpt.feed(line)
            line = excerpt.text()
            self._excerpts.add(number)
        self._kept[number] = line

    def _keep_tail(self) -> None:
        lines_left, chars_left = _TAIL_LINES, _TAIL_CHARS
        for end, text in reversed(self._recent):
            for distance, line in enumerate(reversed(text[:-1].rsplit("\n", _TAIL_LINES)), 1):
                if lines_left <= 0 or chars_left <= 0:
                    return
                self._store(end - distance, line)
                lines_left, chars_left = lines_left - 1, chars_left - min(len(line), LONG_LINE)

    def source(self, is_common: Callable[[str], bool]) -> Source:
        self._keep_tail()
        lines: list[str] = []
        starts = [self._first_line]
        holes, excerpts = set(), set()
        for number, line in sorted(self._kept.items()):
            if number > starts[-1]:
                holes.add(len(lines))
                lines.append("")
                starts.append(number)
            if number in self._excerpts:
                excerpts.add(len(lines))
            lines.append(line)
            starts.append(number + 1)
        source = Source(lines, starts)
        source.holes, source.excerpts = holes, excerpts
        source.common = {row for row, line in enumerate(lines) if line and is_common(line)}
        return source
