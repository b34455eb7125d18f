"""What the passes over one log share: its rows, where its failure is, and the units so far."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.plan import EXTRA, Plan, Unit
from sift_cli.formats.log import evidence
from sift_cli.formats.log.anatomy import Anatomy
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.features import Features
from sift_cli.formats.log.notes import Notes
from sift_cli.formats.log.reading import Reading

_WORTHLESS = 0.1  # an EXTRA unit with a lower score isn't worth the gap that it splits


class Picker:
    def __init__(self, plan: Plan, log: Reading, features: Features) -> None:
        self.plan = plan
        self.log = log
        self.features = features
        self.in_ci, self.in_focus = features.in_ci, features.in_focus
        self.settled: set[int] = set()  # rows that a block has judged
        self.notes = Notes(log, plan.holes, self.in_focus, self.settled)
        self._shown_frames: set[str] = set()

    def anatomy(self, block: Block) -> Anatomy:
        return Anatomy(self.log, block, self._shown_frames)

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
