"""What the passes over one log share: its rows, where its failure is, and the units so far."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from sift_cli.core.plan import ENDING, EXTRA, Job, Plan, Unit
from sift_cli.formats.log import evidence
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.anatomy import Anatomy
from sift_cli.formats.log.blocks import BRIEF, FULL, USUAL, Block
from sift_cli.formats.log.features import Features
from sift_cli.formats.log.headings import Headings
from sift_cli.formats.log.notes import Notes
from sift_cli.formats.log.passing import output_of_passes
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.traces import is_deep_in_library

_WORTHLESS = 0.1  # an EXTRA unit with a lower score isn't worth the gap that it splits
_PASSAGE_ROWS = 8
_NOISE = k.ROUTINE | {k.BLANK, k.BOILERPLATE}


class Picker:
    def __init__(self, plan: Plan, log: Reading, features: Features, job: Job) -> None:
        self.keeps_context = job.whole
        self.room = job.budget
        self.plan = plan
        self.log = log
        self.features = features
        self.in_ci, self.in_focus = features.in_ci, features.in_focus
        self.settled: set[int] = set()  # rows that a block has judged
        self.noise: set[int] = set()  # those of them that repeat, or only surround, what it shows
        self.library_frames: set[int] = set()
        self.headings = Headings(log)
        self.notes = Notes(log, plan.holes, self.in_focus, self.settled)
        self._shown: set[str] = set()

    @cached_property
    def families(self) -> dict[int, object]:
        """The templates whose lines are common once names are disregarded. A short log has none."""
        if self.features.common == CROWD:
            return {}
        from sift_cli.formats.log.families import large_families

        return large_families(self.log, self.features.common)

    @cached_property
    def of_passes(self) -> set[int]:
        """The rows that passing tests printed."""
        return output_of_passes(self.log)

    def anatomy(self, block: Block, is_late: bool = False) -> Anatomy:
        detail = FULL if self.keeps_context else BRIEF if is_late else USUAL
        return Anatomy(self.log, block, self._shown, detail)

    def add(self, rows: Sequence[int], tier: int, why: str, score: float = 0, width: int = 500) -> None:
        """Rows longer than `width` are clipped around what matters."""
        if tier == EXTRA and score < _WORTHLESS:
            return
        lines, units = self.log.rows, self.plan.units
        if self.keeps_context and tier == ENDING:  # the input fits, and this may be its one error
            width = max([width, *[len(lines[row]) for row in rows if self.log.kinds[row] == k.ERROR]])
            self.plan.width = max(self.plan.width, width)
        short = [row for row in rows if len(lines[row]) <= width and not evidence.may_be_opaque(lines[row])]
        if short:
            units.append(Unit(short, tier, why, score))
        if len(short) < len(rows):
            long = sorted(set(rows).difference(short))
            units += [Unit((row,), tier, why, score, evidence.focus(lines[row], width)) for row in long]

    def add_line(self, row: int, tier: int, why: str, score: float = 0, width: int = 500) -> None:
        """A line comes with those that it is indented under, and with a short list that it introduces."""
        body = self.log.bodies[row]
        parents = self.headings.parents(row) if body[:1] in " \t" else ()
        self.add(
            (*parents, row, *(self.headings.list_under(row) if body.endswith(":") else ())),
            tier,
            why,
            score,
            width,
        )

    def add_passages(self, rows: Sequence[int], why: str, score: float, tier: int = EXTRA) -> None:
        """Adjacent rows stay or go together. Those further on are worth less."""
        for index, part in enumerate(passages(rows)):
            self.add(part, tier, why, score / (1 + index / 2), 240)

    def focus_first(self, blocks: list[Block]) -> list[Block]:
        """The failed steps' blocks, and then the others, so that no failure is folded into set-up."""
        return sorted(blocks, key=lambda block: not self.in_focus[block.head])


class KnownNoise:
    """The rows that a short log may lose."""

    def __init__(self, picker: Picker) -> None:
        self._picker = picker

    def __contains__(self, row: object) -> bool:
        picker = self._picker
        if not isinstance(row, int):
            return False
        kind = picker.log.kinds[row]
        is_crowded = kind == k.PLAIN and picker.log.crowd[row] >= 2 * CROWD and row not in picker.settled
        return is_crowded or kind in _NOISE or row in picker.noise or is_deep_in_library(picker.log, row)


def passages(rows: Sequence[int]) -> list[list[int]]:
    """Short runs of rows with at most a blank line between them."""
    found: list[list[int]] = []
    for row in rows:
        if found and 0 < row - found[-1][-1] <= 2 and len(found[-1]) < _PASSAGE_ROWS:
            found[-1].append(row)
        else:
            found.append([row])
    return found
