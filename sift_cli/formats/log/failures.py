"""Pick a log's errors, failing tests and warnings: each cause once in full, and then counted."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA, NAME
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.anatomy import Anatomy, place_and_message
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.picker import RED, Picker

_PARTICULARS = lazy(r"'[^']*'|‘[^’]*’|\"[^\"]*\"|`[^`']*[`']")
_MOST_ALIKE = 30  # errors that differ only in names and numbers; the rest are counted
_FULL_ALIKE = 6  # those of them that rank with the names of failing tests
# Scores of EXTRA units, which fall with each look-alike.
_TROUBLE, _REPEAT, _WARNING, _CONTEXT, _IN_PASSED_STEP = 1.0, 0.8, 0.5, 0.5, 0.5


class Failures:
    def __init__(self, picker: Picker) -> None:
        self.picker = picker
        self.log = picker.log
        self._causes: Counter[str] = Counter()
        self._places: set[tuple[str, str]] = set()
        self._alike: Counter[object] = Counter()
        self._files: set[str] = set()
        self._names = ""

    def pick(self, blocks: list[Block]) -> None:
        picker = self.picker
        bare_names = self._pick_names(blocks)
        # The failed steps go first, so that what they show is never folded into set-up.
        for block in sorted(blocks, key=lambda block: not picker.in_focus[block.head]):
            picker.settled.update(block.rows, block.lead, (block.head,))
            if block.head in bare_names:
                continue
            anatomy = Anatomy(self.log, block)
            cause = anatomy.cause()
            repeats = self._causes[cause] if cause else 0
            if not picker.in_focus[block.head]:
                self._in_passed_step(block, anatomy, repeats)
            elif repeats:
                self._repeat(block, anatomy, repeats, (cause, anatomy.place) not in self._places)
            else:
                self._first(block, anatomy)
            self._causes[cause] += 1
            self._places.add((cause, anatomy.place))

    def _pick_names(self, blocks: list[Block]) -> set[int]:
        """Keep a line for each failing test. Returns the lines that do no more than name one."""
        log, picker = self.log, self.picker
        rows, bare = {}, set()
        for block in blocks:
            body, words = log.bodies[block.head], log.words[log.shapes[block.head]]
            marked = not v.FAILED_MARKS.isdisjoint(words) or (
                "ERROR" in words[:1] + words[-2:] and ".py" in body
            )
            if block.kind == k.ERROR and picker.in_focus[block.head] and marked and len(words) > 1:
                name = next((word for word in body.split() if "::" in word), "")
                rows[
                    body[body.find(name) :].partition(" - ")[0].partition(" FAILED")[0] if name else body
                ] = block.head
                bare.update([block.head] * (not block.rows))
                picker.notes.failing[block.head] = name.partition("::")[0] if ".py::" in name else ""
        for row in rows.values():
            picker.add((row,), NAME, "a failing test", 0, 300)
        # The last mention is the one that is kept, and so the one that a gap counts.
        picker.notes.failing = {row: picker.notes.failing[row] for row in rows.values()}
        self._names = "\n".join([log.bodies[row] for row in list(rows.values())[:2000]]) + "\n"
        return bare if len(rows) > 3 else set()

    def _count_alike(self, head: int) -> int:
        template = self.log.templates[head]
        self._alike[template] += 1
        return self._alike[template] - 1

    def _in_passed_step(self, block: Block, anatomy: Anatomy, repeats: int) -> None:
        if not repeats:
            score = _IN_PASSED_STEP / (1 + self._count_alike(block.head))
            self.picker.add(
                [block.head, *anatomy.essential[:3]], EXTRA, "an error in a passed step", score, 240
            )

    def _first(self, block: Block, anatomy: Anatomy) -> None:
        picker, head = self.picker, block.head
        is_test = block.kind == k.TITLE or head in picker.notes.failing
        alike = self._count_alike(head)
        file = anatomy.place.replace("(", ":").partition(":")[0]
        if file not in self._files:
            self._files.add(file)
            alike = min(alike, _FULL_ALIKE)
        if head not in picker.notes.failing:
            picker.notes.errors[head] = anatomy.place
        if alike >= _MOST_ALIKE and not is_test:
            return
        rank = -alike / 4 - len(self._causes) / 1000
        picker.add(
            (head,), NAME if is_test or alike < _FULL_ALIKE else BODY, "an error", -0.1 if is_test else rank
        )
        if not block.rows and not block.lead:
            picker.attract_around(head, head + 1) if alike < 3 else None
            return
        essential = anatomy.essential
        gist = anatomy.message[:2] + ([] if anatomy.place else anatomy.message[-1:])
        picker.add(
            anatomy.lead + [row for row in essential if row in gist], BODY, "part of an error", rank + 2, 400
        )
        picker.add(essential, BODY, "part of an error", rank, 400)
        for index, row in enumerate(anatomy.helpful):
            picker.add((row,), EXTRA, "context of an error", _CONTEXT / (1 + index / 10 + alike), 240)
        kinds = self.log.kinds
        if (
            not alike
            and head
            and not is_test
            and k.FRAME in kinds[head : block.rows.stop]
            and kinds[head - 1] in (k.PLAIN, k.BLANK)
        ):
            picker.add(
                (head - 1 - (head > 1 and kinds[head - 1] == k.BLANK),),
                BODY,
                "the last line before a crash",
                rank,
                240,
            )
        if alike < 3:
            picker.attract_around(min([head, *block.lead]), block.rows.stop)

    def _repeat(self, block: Block, anatomy: Anatomy, repeats: int, elsewhere: bool) -> None:
        picker, head = self.picker, block.head
        picker.notes.repeats[head] = anatomy.place if elsewhere else ""
        if block.kind == k.TITLE:
            if not self._is_named(self.log.bodies[head]):
                picker.add((head,), NAME, "a failing test")
                # The cause is the same, but the way to it is this test's own.
                frames = [row for row in anatomy.essential if self.log.kinds[row] == k.FRAME]
                picker.add(frames[-1:], EXTRA, "the same error elsewhere", _REPEAT / repeats, 240)
        elif elsewhere and block.lead and anatomy.place[0].isdigit() and repeats < _MOST_ALIKE:
            # Its place means nothing without the file name above it.
            picker.add([*anatomy.lead, head], BODY, "the same error elsewhere", -repeats)
        elif picker.in_ci:
            picker.add((head,), EXTRA, "the same error elsewhere", _REPEAT / repeats, 240)
            picker.attract_around(head, block.rows.stop) if repeats < 3 and not anatomy.place else None

    def _is_named(self, title: str) -> bool:
        name = title.strip("_-● \t").removeprefix("ERROR collecting ").removesuffix(" stdout")
        if ".py" not in name:
            name = name.replace(".", "::", 1)
        return name + "\n" in self._names or name + " " in self._names


def pick_lesser(picker: Picker, blocks: list[Block], failed: bool) -> None:
    """Warnings, and lines that may be errors: the first of each kind."""
    log = picker.log
    seen: Counter[object] = Counter()
    for block in sorted(blocks, key=lambda block: not picker.in_focus[block.head]):
        head = block.head
        is_warning = block.kind == k.WARNING
        key = _warning_kind(picker, block) if is_warning else log.templates[head]
        repeats = seen[key]
        seen[key] += 1
        picker.settled.update(block.rows, block.lead, (head,))
        picker.notes.warnings.update([head] * is_warning)
        if repeats > (0 if is_warning else 4):
            continue
        anatomy = Anatomy(log, block)
        near = max(picker.pull[head], picker.pull[block.rows.stop - 1])
        score = (
            (_WARNING if is_warning else _TROUBLE) / (1 + repeats) + RED * (head in picker.red) + 0.7 * near
        )
        score = score if picker.in_focus[head] else score / 8
        matters = not picker.in_ci and not (failed and is_warning) and not repeats
        why = "a warning" if is_warning else "may be an error"
        rows = [*anatomy.lead[:1] * anatomy.place[:1].isdigit(), head, *anatomy.essential[:2]]
        picker.add(rows, BODY if matters else EXTRA, why, score - 3 * matters, 300)
        for index, row in enumerate(anatomy.essential[2:30]):
            picker.add((row,), EXTRA, why, score * 0.8 / (1 + index / 8), 240)
        if not (is_warning or repeats or failed):
            picker.attract_around(head, block.rows.stop)


def _warning_kind(picker: Picker, block: Block) -> str:
    """A warning's first words, without the names, paths and numbers in it."""
    bodies = picker.log.bodies
    message = place_and_message(bodies[block.head])[1]
    if block.rows and " " not in message.strip():
        message += bodies[block.rows[0]]
    words = _PARTICULARS.sub("", message).split()
    return " ".join([word for word in words if word.strip(":,.()[]").replace("-", "").isalpha()][:7])
