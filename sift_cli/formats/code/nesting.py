"""Structure read from indentation, which needs no grammar."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable
from functools import cached_property
from heapq import nlargest

from sift_cli.core.patterns import lowered
from sift_cli.core.pins import around
from sift_cli.core.plan import NAME, Span, Unit
from sift_cli.core.ranking import Query

MOST_UNITS = 10_000
_MOST_ANCESTORS = 12
_BLOCK_ROWS = 25
_RECORD_ROWS = 200


class Nesting:
    """Each line's parent is the nearest one above it with less indentation. `ignored` rows have no part."""

    def __init__(self, lines: list[str], depths: Iterable[int], ignored: Container[int] = ()) -> None:
        self.lines = lines
        self.parents = [-1] * len(lines)
        self.levels = [0] * len(lines)
        self.rows: list[int] = []  # all that aren't blank or ignored
        stack: list[tuple[int, int]] = []
        for row, depth in enumerate(depths):
            line = lines[row].lstrip()
            if not line or row in ignored:
                continue
            self.rows.append(row)
            # A brace on its own line, or a directive at the margin, leaves the open block open.
            if line[0] not in "{)#":
                while stack and stack[-1][0] >= depth:
                    stack.pop()
            self.parents[row] = stack[-1][1] if stack else -1
            self.levels[row] = len(stack)
            if line[0] not in "{)#":
                stack.append((depth, row))

    def placed(self, rows: Iterable[int]) -> list[int]:
        """`rows`, after the lines that open the blocks around the first of them."""
        rows = list(rows)
        above: list[int] = []
        row = self.parents[rows[0]]
        while row >= 0 and len(above) < _MOST_ANCESTORS:
            above.append(row)
            row = self.parents[row]
        return above[::-1] + rows

    @cached_property
    def ends(self) -> list[int]:
        """The last row of the block that each row opens."""
        ends = list(range(len(self.lines)))
        for row in reversed(self.rows):
            if (parent := self.parents[row]) >= 0:
                ends[parent] = max(ends[parent], ends[row])
        return ends

    def blocks(self, rows: list[int]) -> list[list[int]]:
        """`rows` as the largest nested blocks that are still short."""
        blocks: list[list[int]] = []
        end = -1
        for row in rows:
            if row > end:
                blocks.append([])
                end = self.ends[row] if self.ends[row] - row < _BLOCK_ROWS else row
            blocks[-1].append(row)
        return blocks

    def answers(self, rows: list[int], query: Query) -> list[Unit]:
        """The blocks among `rows` that match the query best, and then the records around the first few."""
        blocks = [self.placed(block) for block in self.blocks(rows)]
        scores = query.scores(["\n".join([self.lines[row] for row in block]) for block in blocks])
        floor = max(scores, default=0) * 0.5
        best = [at for at in nlargest(60, range(len(blocks)), key=scores.__getitem__) if scores[at] > floor]
        units = [Unit(blocks[at], NAME, "matches the query", 10 + scores[at]) for at in best]
        for at in best[:3]:
            for top in blocks[at][:_MOST_ANCESTORS]:
                if _BLOCK_ROWS <= self.ends[top] - top < _RECORD_ROWS:
                    record = rows[bisect_left(rows, top) : bisect_right(rows, self.ends[top])]
                    units.append(Unit(record, NAME, "beside a match", 6 + scores[at] / 10))
        return units


def long_line_matches(lines: list[str], width: int, query: Query) -> list[Unit]:
    """The places in overlong lines, such as minified code, that name what the query names."""
    needles = query.exact or [term for term in query.terms if len(term) > 3]
    units = []
    for row, line in enumerate(lines):
        if len(line) > width:
            lower = lowered(line)
            spans: list[Span] = []
            for needle in needles:
                at = -1
                for _ in range(3):
                    if (at := lower.find(needle, at + 1)) < 0:
                        break
                    spans.append(around((at, at + len(needle) + 100), len(line)))
            if spans:
                units.append(Unit((row,), NAME, "matches the query", 9, spans))
    return units[:20]
