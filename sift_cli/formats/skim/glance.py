"""A coarser look, for stretches in which so many lines differ that learning their patterns wouldn't pay."""

from __future__ import annotations

import string
from collections import Counter
from io import BytesIO
from itertools import compress, count, islice, repeat
from operator import add

from sift_cli.formats.skim.labels import ALARMS, POSSIBLE_ERRORS, Alarms, labels_of, shapes_of
from sift_cli.formats.skim.loaded import Block

_LOWER_CASE = (string.ascii_lowercase + string.digits + "ABCDEF").encode()
_EITHER_CASE = (string.ascii_letters + string.digits).encode()
_SIGNS = Alarms([*ALARMS, '" 50', "status=5", 'status":5', 'status": 5'])
_RARE = 20  # lines with one outline
_FEW_OUTLINES = 200
_MOST_REMEMBERED = 100_000
_MOST_COMMON, _LONGEST_COMMON = 20_000, 400
_BLOCKS_WITHOUT_CAPITALS = 8  # before they are tried again
# New shapes with an error word. In a flood of them, those with a new word go first.
_JUDGED_AT_FIRST, _JUDGED_PER_BLOCK, _JUDGED_IN_A_FLOOD = 1000, 60, 6


class Glance:
    """A line's outline is its capitals and punctuation."""

    def __init__(self) -> None:
        self._outlines: list[bytes] = []  # of the last block
        self._counts: dict[int, int] = {}  # by the hash of an outline
        self._common: dict[bytes, None] = {}
        self._labels: dict[int, str] = {}  # by shape
        self._words: set[bytes] = set()  # of those shapes
        self._effort = _JUDGED_AT_FIRST
        self._without_capitals = 0  # blocks to come

    @property
    def is_uniform(self) -> bool:
        """Of the last block. Its start usually tells."""
        return all(len(set(self._outlines[:end])) <= _FEW_OUTLINES for end in (10 * _FEW_OUTLINES, None))

    def rare(self, block: Block, most: int) -> tuple[list[int], list[int]]:
        """The first lines whose outline no other has had so far, and those whose outline few have."""
        rows, outlines, here = self._uncommon(block)
        if len(self._counts) >= _MOST_REMEMBERED:
            self._counts = {key: times for key, times in self._counts.items() if times > _RARE}
        keys = list(map(hash, here))
        totals = list(map(add, here.values(), map(self._counts.get, keys, repeat(0))))
        self._counts.update(zip(keys, totals, strict=True))
        alone, rare = (set(compress(here, map(limit.__ge__, totals))) for limit in (1, _RARE))
        if len(self._common) < _MOST_COMMON:
            self._common.update({each: None for each in here.keys() - rare if len(each) <= _LONGEST_COMMON})
        numbers = list(map((block.first - 1).__add__, rows))
        firsts = compress(numbers, map(alone.__contains__, outlines))
        return list(islice(firsts, most)), list(compress(numbers, map(rare.__contains__, outlines)))

    def _uncommon(self, block: Block) -> tuple[list[int], list[bytes], Counter[bytes]]:
        """The rows, from 1, whose outlines aren't known to be common; those outlines; and their counts."""
        self._without_capitals -= 1
        has_capitals = self._without_capitals < 0
        text = block.data.translate(None, _LOWER_CASE if has_capitals else _EITHER_CASE)
        self._outlines = every = BytesIO(text).readlines()
        rows = list(filter(None, map(self._common.get, every, count(1))))
        here = Counter(outlines := [every[row - 1] for row in rows])
        if has_capitals and len(here) * 2 > len(every):  # ids in mixed case
            self._without_capitals = _BLOCKS_WITHOUT_CAPITALS
            return self._uncommon(block)
        return rows, outlines, here

    def errors(self, block: Block) -> tuple[list[int], dict[str, list[int]]]:
        """The first error of each new shape, and by label all the lines with a sign of one."""
        numbers = block.numbers(_SIGNS.offsets(block.data))
        shapes = shapes_of(list(map(block.line, numbers)))
        firsts = dict(zip(reversed(shapes), reversed(numbers), strict=True))
        new = self._worth_judging(
            [shape for shape in dict.fromkeys(shapes) if hash(shape) not in self._labels]
        )
        labels = labels_of([block.line(firsts[shape]) for shape in new])
        self._labels.update({hash(shape): labels.get(index, "") for index, shape in enumerate(new)})
        by_label: dict[str, list[int]] = {}
        for number, shape in zip(numbers, shapes, strict=True):
            if label := self._labels.get(hash(shape), POSSIBLE_ERRORS):
                by_label.setdefault(label, []).append(number)
        return sorted([firsts[new[index]] for index in labels]), by_label

    def _worth_judging(self, shapes: list[bytes]) -> list[bytes]:
        if len(shapes) <= self._effort + _JUDGED_PER_BLOCK:
            chosen = shapes
            self._effort += _JUDGED_PER_BLOCK - len(shapes)
        else:
            news = list(islice(filter(self._has_a_new_word, shapes), self._effort + _JUDGED_PER_BLOCK))
            chosen = list(dict.fromkeys(news + shapes))[: max(len(news), self._effort) + _JUDGED_IN_A_FLOOD]
            self._effort = 0
        return chosen

    def _has_a_new_word(self, shape: bytes) -> bool:
        if (known := len(self._words)) >= _MOST_REMEMBERED:
            return True
        self._words.update(shape.split())
        return len(self._words) > known
