"""Decide, for each line of a block, whether it is loaded, waits for its look-alikes, or is counted."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import compress, filterfalse, pairwise

from sift_cli.core.plan import Job
from sift_cli.core.source import BLOCK, Source, encode
from sift_cli.formats.skim import asked
from sift_cli.formats.skim.labels import COMMANDS, ERRORS, FAILING, POSSIBLE_ERRORS, labels_of, shapes_of
from sift_cli.formats.skim.learner import Learner, Line, lines_of
from sift_cli.formats.skim.loaded import Block, Loaded
from sift_cli.formats.skim.matcher import Matcher
from sift_cli.formats.skim.patterns import is_tractable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.formats.skim.glance import Glance

_RARE, _PINNED, _CONTEXT = "rare lines", "pinned", "context"
# Lines loaded for each reason under the default budget, and then for each block. The others are counted.
_QUOTAS = {FAILING: 1500, ERRORS: 1000, COMMANDS: 1000, _PINNED: 20_000, _CONTEXT: 2000, _RARE: 3000}
_RARE_PER_BLOCK, _MOST_LOADED = 15, 50_000
_DEFAULT_BUDGET, _MOST_QUOTAS = 8000, 10
_WHEN_COMPARING = 3  # times the quotas, since any rare line may be the one that the earlier run lacks
_HEAD_LINES = 40
_BEFORE, _AFTER = 3, 40  # lines around the first errors that are alike:
_FIRST_OF_A_SHAPE, _FIRST_OF_AN_OUTLINE = 3, 20  # but for their numbers, or in their punctuation
_WORDS = bytes(byte for byte in range(256) if chr(byte).isalnum() or byte in b"_-./")
_LEAST_BATCH, _MOST_WAITING, _MOST_STRAYS = 300, 6000, 1200  # lines, before a lesson and after it
_BYTES_FOR_A_LINE = 1000  # a longer one counts as several
# The lines that Python may look at: at first, and then for each block.
_EFFORT, _EFFORT_PER_BLOCK = 12_000, 100
_SETBACK = 3000  # of that effort, so that learning isn't tried again and again in vain


class Scan:
    def __init__(self, job: Job, first_line: int) -> None:
        self.loaded = Loaded(job, first_line)
        self._job = job
        self._learner = Learner()
        self._matcher = Matcher()
        self._is_glancing = False
        self._matches = asked.Matches(job)
        self._waiting: list[Line] = []
        self._room = _LEAST_BATCH  # for more waiting lines, before the next lesson
        self._effort = _EFFORT
        self._load_until = first_line + _HEAD_LINES
        self._errors_seen: Counter[int] = Counter()
        scale = min(_MOST_QUOTAS, max(_WHEN_COMPARING if job.comparing else 1, job.budget / _DEFAULT_BUDGET))
        self._quotas = {reason: int(quota * scale) for reason, quota in _QUOTAS.items()}

    def add(self, data: bytes, upcoming: bytes = b"") -> None:
        self._effort += _EFFORT_PER_BLOCK * len(data) // BLOCK
        if self._has_room:
            self._quotas[_RARE] += _RARE_PER_BLOCK * len(data) // BLOCK
        while data and not self._is_glancing:
            offsets, alarms = self._matcher.search(data, self._room, upcoming)
            end = data.index(b"\n", offsets[-1]) + 1 if len(offsets) == self._room else len(data)
            self._compare(self._block(data[:end]), offsets, alarms[: bisect_left(alarms, end)])
            data = data[end:]
            if self._room <= 0:
                self._learn()
        if data:
            self._glance_at(self._block(data, self._glance.block))

    def add_ending(self, data: bytes) -> None:
        block = self._block(data)
        self._matches.wanted(block)
        for number in range(block.first, block.end):
            self.loaded.add(number, block.line(number))

    def source(self) -> Source:
        if len(self._waiting) > _LEAST_BATCH:
            self._learn()
        self._release_all()
        source = self.loaded.source()
        if self._matcher.has_patterns:
            rows = list(filterfalse(source.holes.__contains__, range(len(source.lines))))
            source.common = set(
                compress(rows, self._matcher.matching([encode(source.lines[row]) for row in rows]))
            )
        source.unloaded_matches = self._matches.unloaded(source)
        return source

    @cached_property
    def _glance(self) -> Glance:
        from sift_cli.formats.skim.glance import Glance  # and numpy

        return Glance()

    @property
    def _has_room(self) -> bool:
        return len(self.loaded.lines) < _MOST_LOADED

    def _block(self, data: bytes, sort: type[Block] = Block) -> Block:
        block = sort(data, self.loaded.next_line)
        self.loaded.next_line = block.end
        return block

    def _compare(self, block: Block, offsets: list[int], alarms: list[int]) -> None:
        """The lines at `offsets` match no pattern, and wait. So do errors that a wildcard matched."""
        alarming = block.numbers(alarms)
        if not (offsets or alarming) and self._only_counts(block):
            return
        counted = {label: block.numbers(found) for label, found in self._matcher.labelled(block.data)}
        unmatched = set(block.numbers(offsets))
        others = sorted(set(alarming).difference(unmatched, *counted.values())) if alarming else []
        most = max(_EFFORT_PER_BLOCK, self._effort // 4)
        counted[POSSIBLE_ERRORS] = others[most:]
        numbers = sorted(unmatched.union(others[:most]))
        texts = list(map(block.line, numbers))
        lines = lines_of(numbers, texts, labels_of(texts))
        waiting = [line for line in lines if line.label or line.number in unmatched]
        self._waiting += waiting
        self._room -= _weight(waiting)
        self._effort -= len(numbers)
        wanted = self._context(block, [line.number for line in waiting if line.label])
        self._load_or_count(block, wanted, counted, {line.number for line in waiting})

    def _only_counts(self, block: Block) -> bool:
        """In a flood of errors, finding the number of each line would take longer than all the rest."""
        job = self._job
        if job.keep or job.query or job.tokens <= job.budget or self._load_until > block.first:
            return False
        if any(self._quotas[label] for label in self._matcher.labels) or asked.control_lines(block):
            return False
        for label, times in self._matcher.counts(block.data):
            self.loaded.count(label, block.first, times)
        return True

    def _glance_at(self, block: Block) -> None:
        firsts, counted = self._glance.errors(block)
        firsts = firsts if self._has_room else firsts[:1]
        labelled = set[int]().union(*counted.values())
        alone, rare = self._glance.outlines.rare(block, self._quotas[_RARE])
        self._spend(_RARE, len(alone))
        counted[_RARE] = list(filterfalse(labelled.__contains__, rare)) if labelled else rare
        self._load_or_count(block, self._context(block, firsts).union(firsts, alone), counted, set())
        self._is_glancing = not (self._effort >= 3 * _LEAST_BATCH and self._glance.outlines.are_few)

    def _load_or_count(
        self, block: Block, wanted: set[int], counted: dict[str, list[int]], waiting: set[int]
    ) -> None:
        counted[_PINNED] = asked.pinned_lines(block, self._job)
        wanted.update(asked.control_lines(block), self._matches.wanted(block))
        for label, numbers in counted.items():
            wanted.update(numbers[: self._spend(label, len(numbers))])
        for number in wanted:
            self.loaded.add(number, block.line(number))
        edges = [block.first - 1, *sorted(wanted | waiting), block.end]
        holes = [(before + 1, end) for before, end in pairwise(edges) if end > before + 1]
        for label, numbers in counted.items():
            for start, end in holes if numbers else ():
                if times := bisect_left(numbers, end) - bisect_left(numbers, start):
                    self.loaded.count(label, start, times)

    def _context(self, block: Block, errors: list[int]) -> set[int]:
        """The log's start, what stands around the first errors of a kind, and the rest of a command."""
        numbers = set(range(block.first, min(block.end, self._load_until)))
        seen = self._errors_seen
        has_spare = self._has_room  # past the quota, one in each block
        lines = list(map(block.line, errors))
        for number, line, shape in zip(errors, lines, map(hash, shapes_of(lines)), strict=True):
            outline = hash(line.translate(None, _WORDS))
            is_new = seen[shape] < _FIRST_OF_A_SHAPE and seen[outline] < _FIRST_OF_AN_OUTLINE
            is_whole_command = line.startswith((b"$ ", b"+ ")) and not line.rstrip().endswith(b"\\")
            if is_new and not is_whole_command and (self._quotas[_CONTEXT] or has_spare):
                has_spare = False
                seen.update((shape, outline))
                self._load_until = number + _AFTER
                around = set(range(_report_start(block, number), min(block.end, self._load_until)))
                self._spend(_CONTEXT, len(around - numbers))
                numbers |= around
        return numbers

    def _spend(self, reason: str, lines: int) -> int:
        allowed = min(lines, self._quotas.get(reason, 0))
        self._quotas[reason] = self._quotas.get(reason, 0) - allowed
        return allowed

    def _learn(self) -> None:
        if self._learner.learn(self._waiting, self.loaded.next_line):
            patterns = list(self._learner.patterns.values())
            if is_tractable(patterns):
                self._matcher = Matcher(patterns)
                self._release_matched()
            else:
                self._learner, self._effort = Learner(), min(self._effort, 0)
        is_futile = self._learner.strays > _MOST_STRAYS or _weight(self._waiting) > _MOST_WAITING
        if is_futile or self._effort <= 0:
            self._release_all()
            self._is_glancing = True
            self._effort -= _SETBACK
        self._room = max(_LEAST_BATCH, len(self._waiting), 8 * len(self._learner.patterns))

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

    def _release_all(self) -> None:
        """Where the quota doesn't last, errors come first, and then the first lines of each punctuation."""
        seen: Counter[tuple[bytes, ...]] = Counter()
        ranks = {}
        for line in self._waiting:
            seen[line.separators] += 1
            ranks[line] = not line.label, seen[line.separators]
        for line in sorted(self._waiting, key=ranks.__getitem__):
            is_first_error = bool(line.label) and ranks[line][1] == 1
            if self._spend(line.label, 1) or self._spend(_RARE, 1) or is_first_error:
                self.loaded.add(line.number, line.data)
            else:
                self.loaded.count(line.label or _RARE, line.number)
        self._waiting = []


def _weight(lines: list[Line]) -> int:
    return len(lines) + sum([len(line.data) for line in lines]) // _BYTES_FOR_A_LINE


def _report_start(block: Block, number: int) -> int:
    """An error may close an indented trace."""
    start = number
    while start > max(block.first, number - _AFTER) and block.line(start - 1).startswith((b" ", b"\t")):
        start -= 1
    return max(block.first, start - _BEFORE)
