"""What the passes over one log share: its rows, where its failure is, and the units so far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sift_cli.core.plan import EXTRA, Plan, Unit
from sift_cli.formats.log import evidence
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.notes import Notes
from sift_cli.formats.log.reading import Reading

# EXTRA units are scored by adding up evidence. Nearness to an error or an ending adds up to about 1.
RED = 0.8  # the tool printed the line in red
_WORTHLESS = 0.1  # an EXTRA unit with a lower score isn't worth the gap that it splits


class Picker:
    """`steps` are the failed steps of a CI log, whose other steps are set-up; None for any other log."""

    def __init__(self, plan: Plan, log: Reading, steps: list[range] | None, red: set[int]) -> None:
        self.plan = plan
        self.log = log
        self.red = red
        self.in_ci = steps is not None
        count = len(log.rows)
        self.regions = steps or [range(count)]
        self.in_focus = [False] * count
        for region in self.regions:
            self.in_focus[region.start : region.stop] = [True] * len(region)
        self.settled: set[int] = set()  # rows that a block has judged
        self.notes = Notes(log, plan.holes, self.in_focus, self.settled)
        self.pull = [0.0] * count  # nearness to an error or an ending, around 0 to 1

    def add(self, rows: Sequence[int], tier: int, why: str, score: float = 0, width: int = 500) -> None:
        """Rows longer than `width` are clipped around what matters."""
        if tier == EXTRA and score < _WORTHLESS:
            return
        lines, units = self.log.rows, self.plan.units
        short = [row for row in rows if len(lines[row]) <= width]
        if short:
            units.append(Unit(short, tier, why, score))
        if len(short) < len(rows):
            long = [row for row in rows if len(lines[row]) > width]
            units += [Unit((row,), tier, why, score, evidence.focus(lines[row], width)) for row in long]

    def focus_first(self, blocks: list[Block]) -> list[Block]:
        """The failed steps' blocks, and then the others, so that no failure is folded into set-up."""
        return sorted(blocks, key=lambda block: not self.in_focus[block.head])

    def attract(self, rows: Iterable[int], strength: float, half_life: float) -> None:
        """Make rows likelier to be shown, less so with each one."""
        pull, fading = self.pull, 0.5 ** (1 / half_life)
        for row in rows:
            if pull[row] < strength:
                pull[row] = strength
            strength *= fading

    def attract_around(self, start: int, end: int) -> None:
        self.attract(range(start - 1, max(-1, start - 9), -1), 1, 3)
        self.attract(range(end, min(len(self.pull), end + 8)), 1, 3)
