"""A coarser look, for stretches in which so many lines differ that learning their patterns wouldn't pay."""

from __future__ import annotations

from itertools import islice

import numpy as np

from sift_cli.formats.skim.labels import ALARMS, POSSIBLE_ERRORS, Alarms, labels_of, shapes_of
from sift_cli.formats.skim.loaded import Block
from sift_cli.formats.skim.outlines import Outlines

_SIGNS = Alarms([*ALARMS, '" 50', "status=5", 'status":5', 'status": 5'])
_MOST_WORDS = 100_000
# New shapes with an error word. In a flood of them, those with a new word go first.
_JUDGED_AT_FIRST, _JUDGED_PER_BLOCK, _JUDGED_IN_A_FLOOD = 1000, 60, 6


class IndexedBlock(Block):
    """A glance reads lines all over a block, and has numpy to find them."""

    def __init__(self, data: bytes, first: int) -> None:
        self.data = data
        self.first = first
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
        self._start_of = self._starts.item
        self.end = first + len(self._starts) - 1

    def line(self, number: int) -> bytes:
        row = number - self.first
        return self.data[self._start_of(row) : self._start_of(row + 1) - 1]

    def numbers(self, offsets: list[int]) -> list[int]:
        return list(dict.fromkeys((self._starts.searchsorted(offsets, "right") + (self.first - 1)).tolist()))


class Glance:
    block = IndexedBlock

    def __init__(self) -> None:
        self.outlines = Outlines()
        self._labels: dict[int, str] = {}  # by shape
        self._words: set[bytes] = set()  # of the shapes that were judged in a flood
        self._effort = _JUDGED_AT_FIRST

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
        if (known := len(self._words)) >= _MOST_WORDS:
            return True
        self._words.update(shape.split())
        return len(self._words) > known
