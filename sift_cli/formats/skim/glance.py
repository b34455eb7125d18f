"""A coarser look, for stretches in which so many lines differ that learning their patterns wouldn't pay."""

from __future__ import annotations

import string
from collections import Counter
from itertools import compress, count, islice, repeat
from operator import add

from sift_cli.core.patterns import Needles
from sift_cli.formats.skim.labels import ALARMS, POSSIBLE_ERRORS, alarms, labels_of, shape_of
from sift_cli.formats.skim.loaded import Block

_LOWER_CASE = (string.ascii_lowercase + string.digits + "ABCDEF").encode()
_UPPER_CASE = string.ascii_uppercase.encode()
_SIGNS = Needles([*ALARMS, '" 50', "status=5", 'status":5', 'status": 5'])
_RARE = 20  # lines with one outline
_FEW_OUTLINES = 200
_MOST_REMEMBERED = 100_000
_JUDGED_AT_FIRST, _JUDGED_PER_BLOCK = 1000, 60  # new shapes with an error word


class Glance:
    """A line's outline is its capitals and punctuation."""

    def __init__(self) -> None:
        self.is_uniform = False  # of the last block
        self._outlines: dict[int, int] = {}
        self._labels: dict[int, str] = {}  # by shape
        self._effort = _JUDGED_AT_FIRST

    def rare(self, block: Block, most: int) -> tuple[list[int], list[int]]:
        """The first lines whose outline no other has had so far, and those whose outline few have."""
        text = block.data.translate(None, _LOWER_CASE)
        outlines = text.split(b"\n")[:-1]
        if len(here := Counter(outlines)) * 2 > len(outlines):  # ids in mixed case
            outlines = text.translate(None, _UPPER_CASE).split(b"\n")[:-1]
            here = Counter(outlines)
        self.is_uniform = len(here) <= _FEW_OUTLINES
        if len(self._outlines) >= _MOST_REMEMBERED:
            self._outlines = {outline: n for outline, n in self._outlines.items() if n > _RARE}
        keys = list(map(hash, here))
        totals = list(map(add, here.values(), map(self._outlines.get, keys, repeat(0))))
        self._outlines.update(zip(keys, totals, strict=True))
        alone, rare = (set(compress(here, map(limit.__ge__, totals))) for limit in (1, _RARE))
        numbers = list(compress(count(block.first), map(rare.__contains__, outlines))) if rare else []
        firsts = (number for number in numbers if outlines[number - block.first] in alone)
        return list(islice(firsts, most)), numbers

    def errors(self, block: Block) -> tuple[list[int], dict[str, list[int]]]:
        """The first error of each new shape, and by label all the lines with a sign of one."""
        numbers = block.numbers(alarms(block.data, _SIGNS))
        shapes = [shape_of(block.line(number)) for number in numbers]
        firsts = dict(zip(reversed(shapes), reversed(numbers), strict=True))
        self._effort += _JUDGED_PER_BLOCK
        new = [shape for shape in dict.fromkeys(shapes) if shape not in self._labels][: self._effort]
        self._effort -= len(new)
        labels = labels_of([block.line(firsts[shape]) for shape in new])
        self._labels.update({shape: labels.get(index, "") for index, shape in enumerate(new)})
        by_label: dict[str, list[int]] = {}
        for number, shape in zip(numbers, shapes, strict=True):
            if label := self._labels.get(shape, POSSIBLE_ERRORS):
                by_label.setdefault(label, []).append(number)
        return [firsts[new[index]] for index in sorted(labels)], by_label
