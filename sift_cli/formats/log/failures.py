"""Pick a log's errors: each cause once in full, and then counted with its other places."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.plan import BODY, EXTRA, NAME
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.anatomy import Anatomy
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.failing_tests import Names
from sift_cli.formats.log.notes import MOST_PLACES
from sift_cli.formats.log.picker import Picker

# Errors that differ only in names and numbers are alike. The first few rank with failing tests' names.
# All stay, unless they are so many that they couldn't: then a sample stays, and the rest are counted.
_FIRST_ALIKE, _SAMPLE, _FLOOD = 6, 25, 150
_FEW_PLACES = 3
# Scores of EXTRA units, which fall with each look-alike.
_REPEAT, _CONTEXT, _IN_PASSED_STEP = 0.8, 0.5, 0.5


class Failures:
    def __init__(self, picker: Picker, blocks: list[Block]) -> None:
        self.picker = picker
        self.log = picker.log
        self._blocks = blocks
        self._names = Names(picker, blocks)
        self._causes: Counter[str] = Counter()
        self._places: set[tuple[str, str]] = set()
        self._elsewhere: dict[str, list[int]] = {}  # each cause's repeats in new places
        self._alike: Counter[object] = Counter()
        self._files: set[str] = set()
        self._titles: set[str] = set()
        self._reports: dict[str, list[int]] = {}  # the main rows of each cause's first test

    def pick(self) -> None:
        for block in self.picker.focus_first(self._blocks):
            if block.head in self._names.settled:
                continue
            anatomy = self.picker.anatomy(block)
            cause = anatomy.cause()
            repeats = self._causes[cause] if cause else 0
            if self.picker.in_focus[block.head] and repeats:
                elsewhere = (cause, anatomy.place) not in self._places
                self._repeat(block, anatomy, repeats, elsewhere)
                if elsewhere and block.kind == k.ERROR:
                    self._elsewhere.setdefault(cause, []).append(block.head)
            elif self.picker.in_focus[block.head]:
                self._first(block, anatomy)
            elif not repeats:
                rows = [block.head, *anatomy.essential[:3]]
                score = _IN_PASSED_STEP / (1 + self._count_alike(block.head, ""))
                self.picker.add(rows, EXTRA, "an error in a passed step", score, 240)
            if block.kind == k.TITLE and self.picker.in_focus[block.head]:
                self._titles.add(anatomy.title)
                if cause and not repeats:
                    self._reports[cause] = [block.head, *anatomy.name, *anatomy.essential[:12]]
            self._causes[cause] += 1
            self._places.add((cause, anatomy.place))
        self._pick_outnumbered()
        self._pick_commonest()

    def _pick_commonest(self) -> None:
        """Very many names may fill the budget, and would leave no room to say why the tests fail."""
        if len(self._blocks) > _FLOOD and self._reports:
            commonest = max(self._reports, key=self._causes.__getitem__)
            self.picker.add(self._reports[commonest], NAME, "the commonest failure", 1, 400)

    def _pick_outnumbered(self) -> None:
        """A gap names only so many places, and a flood of one error would crowd out the few of another."""
        if any(len(heads) > MOST_PLACES for heads in self._elsewhere.values()):
            for heads in self._elsewhere.values():
                if len(heads) <= _FEW_PLACES:
                    self.picker.add(heads, BODY, "the same error elsewhere", -2, 240)

    def _count_alike(self, head: int, place: str) -> int:
        """How many look-alikes came before. The first error in each file counts as an early one."""
        template = self.log.templates[head]
        alike = self._alike[template]
        self._alike[template] += 1
        file = place.replace("(", ":").partition(":")[0]
        if file and file not in self._files:
            self._files.add(file)
            return min(alike, _FIRST_ALIKE)
        return alike

    def _first(self, block: Block, anatomy: Anatomy) -> None:
        picker, head = self.picker, block.head
        is_test = block.kind == k.TITLE or head in picker.notes.failing
        alike = self._count_alike(head, anatomy.place)
        if head not in picker.notes.failing:
            picker.notes.errors[head] = anatomy.place
        if alike >= _SAMPLE and self.log.crowd[head] > _FLOOD and not is_test:
            return
        rank = -alike / 4 - len(self._causes) / 1000
        if is_test:
            picker.add((head, *anatomy.name), NAME, "a failing test", -0.1)
        else:
            picker.add((head,), NAME if alike < _FIRST_ALIKE else BODY, "an error", rank)
        if block.rows or block.lead:
            picker.add(anatomy.lead + anatomy.gist, BODY, "part of an error", rank + 2, 400)
            picker.add(anatomy.essential, BODY, "part of an error", rank, 400)
            for index, row in enumerate(anatomy.helpful):
                picker.add((row,), EXTRA, "context of an error", _CONTEXT / (1 + index / 10 + alike), 240)
        if not alike and not is_test and k.FRAME in self.log.kinds[head : block.rows.stop]:
            before = [row for row in range(max(0, head - 2), head) if self.log.kinds[row] == k.PLAIN]
            picker.add(before[-1:], BODY, "the last line before a crash", rank, 240)
        if alike < 3:
            picker.features.attract_around(min([head, *block.lead]), block.rows.stop)

    def _repeat(self, block: Block, anatomy: Anatomy, repeats: int, elsewhere: bool) -> None:
        picker, head, why = self.picker, block.head, "the same error elsewhere"
        title = anatomy.title
        is_unnamed_test = block.kind == k.TITLE and title not in self._titles and not self._names.has(title)
        if is_unnamed_test and anatomy.message:  # its title stays, so the gap below does the counting
            picker.notes.repeats[anatomy.message[0]] = ""
        elif target := layouts.FAILED_TARGET.match(title):
            picker.notes.repeats[head] = target[1]
        else:
            picker.notes.repeats[head] = anatomy.place if elsewhere else ""
        if is_unnamed_test:
            picker.add((head, *anatomy.name), NAME, "a failing test")
            # The cause is the same, but the way to it is this test's own.
            frames = [row for row in anatomy.essential if self.log.kinds[row] == k.FRAME]
            picker.add(frames[-1:], EXTRA, why, _REPEAT / repeats, 240)
        elif block.kind == k.TITLE:
            return
        elif anatomy.file_heading and repeats < _SAMPLE:
            picker.add([*anatomy.file_heading, head], BODY, why, -repeats)
        elif picker.in_ci:
            picker.add((head,), EXTRA, why, _REPEAT / repeats, 240)
            if repeats < 3 and not anatomy.place:
                picker.features.attract_around(head, block.rows.stop)
