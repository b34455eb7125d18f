"""Pick a log's errors: each cause once in full, and then counted with its other places."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.plan import BODY, EXTRA, NAME, Failure
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, notes, runners
from sift_cli.formats.log.anatomy import Anatomy
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import is_timed
from sift_cli.formats.log.failing_tests import FailingTest, failing_tests
from sift_cli.formats.log.messages import FEW_CASES, check_of
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.verdicts import is_verdict
from sift_cli.formats.shared import tap
from sift_cli.formats.shared.error_words import ERROR_WORDS

# Errors that differ only in names and numbers are alike. The first few rank with failing tests' names.
# All stay, unless they are so many that they couldn't: then a sample stays, and the rest are counted.
_FIRST_ALIKE, _SAMPLE, _FLOOD = 6, 25, 150
_FEW_PLACES = 3
_FEW_TESTS, _FEW_TESTS_IN_CI = 2, 10  # up to this many keep every line that names them
_MANY_TESTS = 20
_TARGET_REACH = 3  # rows
_PROBE_REACH = 30  # a probe this few rows above an error may be its cause
# Scores of EXTRA units, which fall with each look-alike.
_REPEAT, _CONTEXT, _IN_PASSED_STEP = 0.8, 0.5, 0.5
_SHORT_STEP = 120  # characters; a compiler's whole command line says no more than its error
_LONGEST_WORDING, _FULL_VARIANTS = 400, 2
_LOGGED_RANK = -2.5
_ELSEWHERE, _PART = "the same error elsewhere", "part of an error"


class Failures:
    def __init__(self, picker: Picker, blocks: list[Block], lists_failures: bool) -> None:
        self._lists_failures = lists_failures
        self.picker = picker
        self.log = picker.log
        self._probes = [block for block in blocks if block.is_probe]
        self._blocks = [block for block in blocks if picker.in_focus[block.head] and not block.is_probe]
        self._set_up = [block for block in blocks if not (picker.in_focus[block.head] or block.is_probe)]
        self._tests = failing_tests(self.log, self._blocks, picker.headings)
        self._test_of = {
            block.head: test
            for test in self._tests
            for block in (*test.reports, *test.verdicts, *test.output)
        }
        self._left = {block.head: left for left, block in enumerate(reversed(self._blocks))}
        self._last_report = max([block.head for test in self._tests for block in test.reports], default=-1)
        self._ends = {block.rows.stop for block in self._blocks}
        self._named: set[str] = set()  # tests that a shown line names
        self._settled: set[int] = set()  # verdicts that need no other handling
        self._causes: Counter[str] = Counter()
        self._raised_elsewhere: Counter[str] = Counter()
        self._places: set[tuple[str, object]] = set()
        self._alike: Counter[object] = Counter()
        self._files: set[str] = set()
        self._places_above: list[str] = []  # of the frames of the last report
        self._origins: dict[str, list[str]] = {}  # the places where each cause was raised
        self._headings_of: dict[str, set[str]] = {}  # those above each cause's traces
        self._reports: dict[str, list[int]] = {}  # the main rows of each cause's first test

    def pick(self) -> None:
        for test in self._tests:
            self._pick_verdicts(test)
        self._drop_previews()
        for block in self._blocks:
            if block.head not in self._settled:
                self._pick_block(block)
        self._pick_set_up()
        self._pick_probes()
        self._pick_commonest()
        if self._lists_failures:
            tests = [test for test in self._tests if test.reports or self._is_a_failure(test.verdicts[0])]
            self.picker.plan.failures += map(_failure_of, tests)
            self.picker.plan.failures.sort(key=lambda failure: failure.head)

    def _pick_verdicts(self, test: FailingTest) -> None:
        """Runners name a test as it fails, in its report and in their summary. Once is enough."""
        picker = self.picker
        are_few = len(self._tests) <= (_FEW_TESTS_IN_CI if picker.in_ci else _FEW_TESTS)
        for block in test.verdicts:
            is_last = block is test.verdicts[-1]
            says_more = bool(block.rows) and not self._is_reported(test, block)
            is_bare = not is_verdict(self.log, block.head) and self.log.own_kinds[block.head] != k.TITLE
            names_it = is_last and (test.has_id or not test.reports or self._is_in_closing_list(block))
            if (are_few and not is_bare) or says_more or names_it:
                group = () if test.reports else picker.headings.parents(block.head)
                picker.add((*group, block.head), NAME, "a failing test", 0, 300)
                picker.notes.count(block.head, notes.FAILING if is_last else notes.FAILED, test.module)
                if test.has_id or (names_it and test.reports):
                    self._named.add(test.name)
                if not (block.rows or are_few):
                    self._settled.add(block.head)
            else:
                picker.notes.count(block.head, notes.FAILED)
                picker.noise.update(block.rows, (block.head,))
                self._settled.add(block.head)

    def _is_in_closing_list(self, verdict: Block) -> bool:
        """Many names cost less in a list than as titles with a gap under each."""
        return len(self._tests) > _MANY_TESTS and verdict.head > self._last_report

    def _drop_previews(self) -> None:
        """A runner may print a test's errors as they come, and again in its report."""
        bodies = self.log.bodies
        reports = [block for test in self._tests for block in test.reports]
        reported = {bodies[row] for block in reports for row in block.rows}
        for block in self._blocks if reported else ():
            is_early = block.kind == k.ERROR and block.head < reports[0].head
            if is_early and all(bodies[row] in reported for row in (block.head, *block.rows)):
                self.picker.noise.update(block.rows, (block.head,))
                self._settled.add(block.head)

    def _is_reported(self, test: FailingTest, verdict: Block) -> bool:
        """Whether the lines below a verdict are in the test's report too."""
        bodies = self.log.bodies
        report = "\n".join([bodies[row] for block in test.reports for row in block.rows])
        return bool(report) and all(bodies[row].strip(layouts.BULLETS) in report for row in verdict.rows)

    def _pick_block(self, block: Block) -> None:
        anatomy = self.picker.anatomy(block, is_late=len(self._causes) >= _FIRST_ALIKE)
        cause = self._cause(anatomy)
        repeats = self._causes[cause] if cause else 0
        test = self._test_of.get(block.head)
        if self._lists_failures and not test and self._is_a_failure(block):
            file = anatomy.place.replace("(", ":").partition(":")[0]
            name = f"{file}: {anatomy.summary}" if file and not file.isdigit() else anatomy.summary
            rows = sorted([*block.lead, block.head, *block.rows])
            self.picker.plan.failures.append(Failure(name, block.head, rows))
        self._compare_places(anatomy, is_repeat=repeats > 0)
        if repeats == 1:
            first = self.picker.notes.first_reports[cause]
            self._places.add((cause, self._where(first.block, first)))
        if repeats:
            where = cause, self._where(block, anatomy) if repeats <= _SAMPLE else anatomy.place
            self._repeat(block, anatomy, cause, where not in self._places)
            self._places.add(where)
        else:
            self._first(block, anatomy, cause)
        if test and block.kind == k.TITLE:
            self._named.add(test.name)
            if cause and not repeats:
                self._reports[cause] = [block.head, *block.name, *anatomy.essential[:12]]
        self._causes[cause] += 1

    def _compare_places(self, anatomy: Anatomy, is_repeat: bool) -> None:
        """The tests that one helper or one table of cases makes all fail in one place."""
        places = anatomy.traces.places if anatomy.block.kind == k.TITLE else []
        if places and places == self._places_above and not (anatomy.is_marked or is_repeat):
            anatomy.is_placed_as_above = True
            self.picker.notes.count(anatomy.traces.first[0][0], notes.SAME_PLACE)
        self._places_above = places

    def _cause(self, anatomy: Anatomy) -> str:
        """Tests that fail alike, but in different places of the code under test, need different mends."""
        cause = anatomy.cause()
        origin = anatomy.traces.origin() if cause and anatomy.block.kind == k.TITLE else ""
        origins = self._origins.setdefault(cause, [])
        if origin not in origins and len(origins) < _SAMPLE:
            origins.append(origin)
        return f"{cause} {origin}" if origin in origins[1:] and origin else cause

    def _where(self, block: Block, anatomy: Anatomy) -> object:
        place = anatomy.traces.own_place() if block.kind == k.TITLE else anatomy.place
        frame = [self.log.bodies[row] for row in anatomy.traces.raised_in()[:1]]
        return place or (anatomy.any_place, *(frame or self._headings(block, anatomy)))

    def _is_a_failure(self, block: Block) -> bool:
        """Not just the heading of a list of them, or the verdict of the whole run."""
        return not (self._is_heading(block) or runners.RESULT.match(self.log.bodies[block.head]))

    def _is_heading(self, block: Block) -> bool:
        words = [word for word in self.log.words_of(block.head) if word.strip("-_!")]
        is_list = self.log.bodies[block.head].endswith(layouts.LIST_OF_TESTS)
        return is_list or (not block.rows and ERROR_WORDS.issuperset(words))

    def _headings(self, block: Block, anatomy: Anatomy) -> list[int]:
        test = self._test_of.get(block.head)
        if block.kind == k.TITLE or anatomy.file_heading or (test and block not in test.output):
            return []
        start = min([block.head, *block.lead])
        if start in self._ends or self._is_heading(block) or anatomy.place.startswith("/"):
            return []  # it follows from the error above, or its place says it all
        return self.picker.headings.of_error(start, anatomy.has_place)

    def _pick_set_up(self) -> None:
        for block in self._set_up:
            alike = self._count_alike(self.log.templates[block.head], "")
            self.picker.notes.count(block.head, notes.SUSPECT)
            if alike < _FEW_PLACES:
                anatomy = self.picker.anatomy(block)
                if not self._causes[cause := anatomy.cause()]:
                    rows, score = [block.head, *anatomy.essential[:3]], _IN_PASSED_STEP / (1 + alike)
                    self.picker.add(rows, EXTRA, "an error in a passed step", score, 240)
                self._causes[cause] += 1

    def _pick_probes(self) -> None:
        """A build finds out what a compiler can do by trying. Only the last try before it gave up matters."""
        for block in self._probes:
            self.picker.notes.count(block.head, notes.PROBE)
        heads = (block.head for block in self._blocks)
        first = next((head for head in heads if self._probes and head > self._probes[0].head), 0)
        near = [block.head for block in self._probes if 0 < first - block.head <= _PROBE_REACH]
        self.picker.add(near[-1:], BODY, "the last probe before an error")

    def _pick_commonest(self) -> None:
        """Very many names may fill the budget, and would leave no room to say why the tests fail."""
        if len(self._blocks) > _FLOOD and self._reports:
            commonest = max(self._reports, key=self._causes.__getitem__)
            self.picker.add(self._reports[commonest], NAME, "the commonest failure", 1, 400)

    def _count_alike(self, kind: object, place: str) -> int:
        """How many look-alikes came before. The first error in each file counts as an early one."""
        alike = self._alike[kind]
        self._alike[kind] += 1
        file = place.replace("(", ":").partition(":")[0]
        if file and file not in self._files:
            self._files.add(file)
            return min(alike, _FIRST_ALIKE)
        return alike

    def _first(self, block: Block, anatomy: Anatomy, cause: str) -> None:
        picker, head = self.picker, block.head
        test = self._test_of.get(head)
        is_test = test is not None and block not in test.output
        # Tests' titles are all alike, and it is their messages that differ.
        wording = layouts.VALUES.sub("", anatomy.summary[:_LONGEST_WORDING]) if block.kind == k.TITLE else ""
        alike = self._count_alike(wording or self.log.templates[head], anatomy.place)
        if wording and (origin := anatomy.traces.origin()):
            anatomy.is_variant = self._count_alike((wording, origin), "") >= _FULL_VARIANTS
        picker.notes.causes[head] = cause
        picker.notes.first_reports.setdefault(cause, anatomy)
        if not (test and block in test.verdicts):
            picker.notes.count(head, notes.ERROR, anatomy.place)
        if alike >= _SAMPLE and self.log.crowd[head] > _FLOOD and not is_test:
            return
        if test and block in test.output and self._is_a_further_case(test, anatomy):
            return
        for row, place in anatomy.message.further_cases.items():
            picker.notes.count(row, notes.ERROR, place)
        # The first errors may be the cause, and the last ones ended the run.
        rank = -alike / 4 - min(len(self._causes), self._left[head]) / 1000
        if test and test.name in self._named and block in test.reports:
            # Its name stays elsewhere, so its report stays or goes whole.
            picker.add((head, *block.name, *anatomy.lead, *anatomy.essential), BODY, _PART, rank + 2, 400)
        else:
            self._pick_in_parts(anatomy, alike, rank, is_test)
        if block.rows or block.lead:
            self._pick_context(anatomy, alike)

    def _is_a_further_case(self, test: FailingTest, anatomy: Anatomy) -> bool:
        """Like `Anatomy.further_cases`, for what a test logs before its verdict."""
        if self.picker.keeps_context or anatomy.block.rows or not anatomy.place:
            return False
        return self._count_alike((test, check_of(self.log.bodies[anatomy.block.head])), "") >= FEW_CASES

    def _pick_in_parts(self, anatomy: Anatomy, alike: int, rank: float, is_test: bool) -> None:
        picker, block = self.picker, anatomy.block
        test = self._test_of.get(block.head)
        is_logged = self._last_report >= 0 and not test and is_timed(self.log.bodies[block.head])
        if is_logged:  # by the code under test, which may well be meant to fail
            rank += _LOGGED_RANK
        if is_test:
            picker.add(self._title(block), NAME, "a failing test", -0.1)
        else:
            tier = NAME if alike < _FIRST_ALIKE and not is_logged else BODY
            picker.add((*self._headings(block, anatomy), block.head), tier, "an error", rank)
        if block.rows or block.lead:
            picker.add(anatomy.lead + anatomy.gist, BODY, _PART, rank + 2, 400)
            picker.add(anatomy.essential, BODY, _PART, rank if self._causes else rank + 2, 400)
        if not (is_test and test and test.reports):
            self._pick_surroundings(block, alike, rank, is_test or anatomy.has_place)

    def _title(self, block: Block) -> list[int]:
        return [*tap.naming_comment(self.log.bodies, block.head), block.head, *block.name]

    def _pick_context(self, anatomy: Anatomy, alike: int) -> None:
        picker = self.picker
        tier = BODY if picker.keeps_context else EXTRA
        picker.add_passages(anatomy.helpful, "context of an error", _CONTEXT / (1 + alike), tier)
        picker.noise.update(anatomy.noise)
        if not picker.plan.by_product:
            picker.library_frames.update(anatomy.traces.library_rows())

    def _pick_surroundings(self, block: Block, alike: int, rank: float, has_place: bool) -> None:
        kinds, head = self.log.kinds, block.head
        if not alike and block.kind != k.TITLE and k.FRAME in kinds[head : block.rows.stop]:
            before = [row for row in range(max(0, head - 2), head) if kinds[row] == k.PLAIN]
            self.picker.add(before[-1:], BODY, "the last line before a crash", rank, 240)
        elif (
            head
            and not (alike or has_place)
            and kinds[head - 1] in k.ACTIVITIES
            and len(self.log.rows[head - 1]) <= _SHORT_STEP
        ):
            self.picker.add((head - 1,), BODY, "the last step before an error", rank)
        if alike < _FEW_PLACES:
            self.picker.features.attract_around(min([head, *block.lead]), block.rows.stop)

    def _repeat(self, block: Block, anatomy: Anatomy, cause: str, is_elsewhere: bool) -> None:
        picker, head, repeats = self.picker, block.head, self._causes[cause]
        test = self._test_of.get(head)
        if block.kind == k.TITLE:
            # TAP's assertions may share a name, and differ only in their numbers.
            is_another = repeats <= _FEW_PLACES and self.log.bodies[head].lstrip().startswith(tap.NOT_OK)
            needs_title = test is not None and (is_another or test.name not in self._named)
        else:
            needs_title = anatomy.is_titled and self._is_new_heading(anatomy, cause)
        target = layouts.FAILED_TARGET.match(self.log.bodies[head]) if block.kind == k.ERROR else None
        # Where its title stays, the gap below does the counting.
        counted = anatomy.message.rows[0] if needs_title and anatomy.message.rows else head
        picker.notes.causes[counted] = cause
        own_place = anatomy.traces.own_place() if needs_title else ""
        is_known = not is_elsewhere or (own_place and repeats > _FEW_PLACES)  # its name leads there
        place = "" if is_known else own_place or anatomy.any_place
        if not self._is_heading(block):
            picker.notes.count(counted, notes.REPEAT, target[1] if target else place)
        picker.noise.update(block.rows, block.lead, (head,))
        if needs_title and block.kind == k.TITLE:
            picker.add(self._title(block), NAME, "a failing test")
        elif needs_title:
            picker.add((head,), BODY, _ELSEWHERE, -repeats / 4)
        elif target and repeats <= _FEW_PLACES:
            picker.add((head,), BODY, "another target that failed", -repeats)
        elif block.kind != k.TITLE:
            self._pick_repeated_error(block, anatomy, repeats, is_elsewhere)

    def _is_new_heading(self, anatomy: Anatomy, cause: str) -> bool:
        headings = self._headings_of.setdefault(cause, {self.picker.notes.first_reports[cause].heading})
        is_flood = len(headings) >= _SAMPLE and self.log.crowd[anatomy.block.head] > _FLOOD
        is_new = anatomy.heading not in headings and not is_flood
        headings.add(anatomy.heading)
        return is_new

    def _pick_repeated_error(self, block: Block, anatomy: Anatomy, repeats: int, is_elsewhere: bool) -> None:
        """No note can give the place of an error that only its headings tell."""
        picker, head = self.picker, block.head
        headings = anatomy.file_heading
        below = self.log.bodies[block.rows.stop : block.rows.stop + _TARGET_REACH]
        has_target = any(map(layouts.FAILED_TARGET.match, below))  # which tells the place
        if is_elsewhere and repeats < _SAMPLE and not (anatomy.has_place or has_target):
            headings = self._headings(block, anatomy)
        frame = anatomy.traces.raised_in() if is_elsewhere and not anatomy.place else []
        cause = picker.notes.causes[head]
        if frame:
            self._raised_elsewhere[cause] += 1
        if frame and self._raised_elsewhere[cause] <= _FEW_PLACES:
            picker.add(sorted({head, *frame, *anatomy.message.rows[-1:]}), BODY, _ELSEWHERE, -repeats)
        elif headings and repeats < _SAMPLE:
            picker.add([*headings, head], BODY, _ELSEWHERE, -repeats)
        elif picker.in_ci:
            picker.add((head,), EXTRA, _ELSEWHERE, _REPEAT / repeats, 240)
            if repeats < _FEW_PLACES and not anatomy.place:
                picker.features.attract_around(head, block.rows.stop)


def _failure_of(test: FailingTest) -> Failure:
    blocks = (*test.reports, *test.verdicts, *test.output)
    return Failure(
        test.name, blocks[0].head, sorted({row for block in blocks for row in (block.head, *block.rows)})
    )
