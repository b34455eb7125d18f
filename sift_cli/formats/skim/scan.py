"""Decide, for each line of a block, whether it is loaded, waits for its look-alikes, or is counted."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import compress, pairwise

from sift_cli.core.plan import Job
from sift_cli.core.source import BLOCK, Source, encode
from sift_cli.formats.skim import asked
from sift_cli.formats.skim.labels import COMMANDS, ERRORS, FAILING, labels_of
from sift_cli.formats.skim.learner import Learner, Line, lines_of
from sift_cli.formats.skim.loaded import Block, Loaded
from sift_cli.formats.skim.matcher import Matcher

_RARE, _PINNED, _CONTEXT = "rare lines", "pinned", "context"
_UNCOMPARED, _WITH_AN_ERROR_WORD = "not checked for rarity", "possible errors"
# Lines loaded for each reason under the default budget. The others are counted.
_QUOTAS = {FAILING: 1500, ERRORS: 1000, COMMANDS: 2000, _PINNED: 20_000, _CONTEXT: 6000}
_DEFAULT_BUDGET, _MOST_QUOTAS = 8000, 10
_HEAD_LINES = 40
_BEFORE, _AFTER = 3, 40  # lines around the first errors that are alike:
_FIRST_OF_A_SHAPE, _FIRST_OF_AN_OUTLINE = 3, 20  # but for their numbers, or in their punctuation
_HEX_DIGITS = b"0123456789abcdefABCDEF"
_LEAST_BATCH = 300  # lines that wait before they are learnt from
_MOST_WAITING, _MOST_WAITING_BYTES = 8000, 4 << 20
# The lines that Python may look at: at first, and then for each block.
_EFFORT, _EFFORT_PER_BLOCK = 40_000, 200


class Scan:
    def __init__(self, job: Job, first_line: int) -> None:
        self.loaded = Loaded(job, first_line)
        self._job = job
        self._learner = Learner()
        self._matcher = Matcher()
        self._matches = asked.Matches(job)
        self._waiting: list[Line] = []
        self._room = _LEAST_BATCH  # for more waiting lines, before the next lesson
        self._effort: float = _EFFORT
        self._load_until = first_line + _HEAD_LINES
        self._error_shapes: Counter[int] = Counter()
        scale = min(_MOST_QUOTAS, max(1, job.budget / _DEFAULT_BUDGET))
        self._quotas = {reason: int(quota * scale) for reason, quota in _QUOTAS.items()}

    def add(self, data: bytes) -> None:
        self._effort += _EFFORT_PER_BLOCK * len(data) / BLOCK
        while data:
            most = min(self._room, int(self._effort))
            if most <= 0:
                self._read(self._block(data), [], is_compared=False)
                return
            offsets = self._matcher.unmatched(data, most)
            end = data.index(b"\n", offsets[-1]) + 1 if len(offsets) == most else len(data)
            self._read(self._block(data[:end]), offsets, is_compared=True)
            data = data[end:]
            if self._room <= 0:
                self._learn()

    def add_ending(self, data: bytes) -> None:
        block = self._block(data)
        self._matches.wanted(block)
        self._load(block, range(block.first, block.end))

    def source(self) -> Source:
        if len(self._waiting) > _LEAST_BATCH:
            self._learn()
        for line in self._waiting:
            self.loaded.add(line.number, line.data)
        source = self.loaded.source()
        common = self._matcher.matching(encode(source.text).split(b"\n"))
        source.common = set(compress(range(len(source.lines)), common)) - source.holes
        source.unloaded_matches = self._matches.unloaded(source)
        return source

    def _block(self, data: bytes) -> Block:
        block = Block(data, self.loaded.next_line)
        self.loaded.next_line = block.end
        return block

    def _read(self, block: Block, offsets: list[int], is_compared: bool) -> None:
        """`offsets` are those of the lines that no pattern matches."""
        counted = {label: block.numbers(found) for label, found in self._matcher.labelled(block.data)}
        waiting = self._look_at(block, offsets, counted, is_compared)
        counted[_PINNED] = asked.pinned_lines(block, self._job)
        wanted = {*range(block.first, min(block.end, self._load_until))}
        wanted.update(asked.control_lines(block), self._matches.wanted(block), self._context(block, waiting))
        for label, numbers in counted.items():
            wanted.update(numbers[: self._spend(label, len(numbers))])
        self._load(block, wanted)
        edges = sorted(wanted.union([line.number for line in waiting]))
        for before, end in pairwise([block.first - 1, *edges, block.end]):
            for label, numbers in counted.items():
                if times := bisect_left(numbers, end) - bisect_left(numbers, before + 1):
                    self.loaded.count(label, before + 1, times)
            if not is_compared and end > before + 1:
                self.loaded.count(_UNCOMPARED, before + 1, end - before - 1)

    def _look_at(
        self, block: Block, offsets: list[int], counted: dict[str, list[int]], is_compared: bool
    ) -> list[Line]:
        """The lines that now wait: those that matched no pattern, and errors that a wildcard matched."""
        unmatched = set(block.numbers(offsets))
        alarming: list[int] = []
        if self._matcher.has_wildcards or not is_compared:
            alarming = block.numbers(self._matcher.alarms(block.data))
        others = sorted(set(alarming).difference(unmatched, *counted.values())) if alarming else []
        if len(others) > (most := max(_EFFORT_PER_BLOCK, int(self._effort))):
            counted[_WITH_AN_ERROR_WORD] = others[most:]
        numbers = sorted(unmatched.union(others[:most]))
        texts = list(map(block.line, numbers))
        self._effort = max(0, self._effort - len(numbers))
        lines = lines_of(numbers, texts, labels_of(texts))
        waiting = [line for line in lines if line.label or line.number in unmatched]
        self._waiting += waiting
        self._room -= len(waiting) + sum(map(len, texts)) // 2000
        return waiting

    def _context(self, block: Block, lines: list[Line]) -> set[int]:
        """What stands around the first errors of each shape, and the rest of a command."""
        numbers: set[int] = set()
        for line in [line for line in lines if line.label]:
            if line.label == COMMANDS and not line.data.rstrip().endswith((b"\\", b"`")):
                continue
            shape, outline = hash(line.data.translate(None, _HEX_DIGITS)), hash(line.separators)
            seen = self._error_shapes
            if seen[shape] >= _FIRST_OF_A_SHAPE or seen[outline] >= _FIRST_OF_AN_OUTLINE:
                continue
            if self._quotas[_CONTEXT] or not (numbers or seen[shape]):
                seen.update((shape, outline))
                self._load_until = line.number + _AFTER
                around = set(range(_report_start(block, line.number), min(block.end, self._load_until)))
                self._spend(_CONTEXT, len(around - numbers))
                numbers |= around
        return numbers

    def _spend(self, reason: str, lines: int) -> int:
        allowed = min(lines, self._quotas.get(reason, 0))
        self._quotas[reason] = self._quotas.get(reason, 0) - allowed
        return allowed

    def _load(self, block: Block, numbers: range | set[int]) -> None:
        for number in numbers:
            self.loaded.add(number, block.line(number))

    def _learn(self) -> None:
        if self._learner.learn(self._waiting, self.loaded.next_line):
            self._matcher = Matcher(self._learner.patterns.values())
            self._release_matched()
        self._release_excess()
        self._room = max(_LEAST_BATCH, len(self._waiting) // 2, 4 * len(self._learner.patterns))

    def _release_matched(self) -> None:
        rest = []
        for label in sorted({line.label for line in self._waiting}):
            lines = [line for line in self._waiting if line.label == label]
            matching = self._matcher.matching([line.data for line in lines], label)
            for line, is_matched in zip(lines, matching, strict=True):
                if not is_matched:
                    rest.append(line)
                elif line.is_example or (label and self._spend(label, 1)):
                    self.loaded.add(line.number, line.data)
                elif label:
                    self.loaded.count(label, line.number)
        self._waiting = sorted(rest, key=lambda line: line.number)

    def _release_excess(self) -> None:
        """Of too many rare lines, the first of each punctuation stay longest, and errors before others."""
        size = sum([len(line.data) for line in self._waiting])
        most = min(_MOST_WAITING, len(self._waiting) * _MOST_WAITING_BYTES // (size + 1))
        if len(self._waiting) <= most:
            return
        seen: Counter[tuple[bytes, ...]] = Counter()
        ranks = {}
        for line in self._waiting:
            seen[line.separators] += 1
            ranks[line] = seen[line.separators] / (8 if line.label else 1), not line.label
        ranked = sorted(self._waiting, key=ranks.__getitem__)
        for line in ranked[most:]:
            self.loaded.count(line.label or _RARE, line.number)
        self._waiting = sorted(ranked[:most], key=lambda line: line.number)


def _report_start(block: Block, number: int) -> int:
    """An error may close an indented trace."""
    start = number
    while start > max(block.first, number - _AFTER) and block.line(start - 1).startswith((b" ", b"\t")):
        start -= 1
    return max(block.first, start - _BEFORE)
