"""What a gap in a log says about the lines in it. A count of routine lines never stands for any others."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cached_property

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.anatomy import Anatomy
from sift_cli.formats.log.reading import Reading

_MOST_PLACES = 24
# What a block is counted as, in the order of a note.
FAILING, FAILED, ERROR, REPEAT = "failing", "failed", "other error", "repeated error"
WARNING, REFUSED, SUSPECT, PROBE = "warning", "refused request", "possible error", "failed probe"
SAME_PLACE = "same place"
_LABELS = (SAME_PLACE, FAILING, FAILED, ERROR, REPEAT, WARNING, REFUSED, SUSPECT, PROBE)
_MOST_QUOTED_CAUSES, _QUOTED_WORDS = 3, 5
_FEWEST_QUOTED, _FEWEST_IN_PASSED_STEP = 10, 30  # rows of a gap that make these worth saying
_NAMED = k.ROUTINE - {k.STARTED, k.STEP}
_SILENT = k.ROUTINE | {k.BLANK}
_ALARMING = frozenset({k.ERROR, k.TITLE, k.TROUBLE, k.WARNING})


class Notes:
    def __init__(self, log: Reading, holes: set[int], in_focus: list[bool], in_blocks: set[int]) -> None:
        self._in_blocks = in_blocks
        self._in_focus = in_focus
        self._log = log
        self._holes = holes
        self._counted: dict[int, tuple[str, str]] = {}  # each block's label, and its place or file
        self.causes: dict[int, str] = {}  # of each error
        self.first_reports: dict[str, Anatomy] = {}  # of each cause

    def count(self, row: int, label: str, place: str = "") -> None:
        self._counted[row] = label, place

    @cached_property
    def _rows(self) -> list[int]:
        return sorted(self._counted)

    @cached_property
    def _first_errors(self) -> list[int]:
        return sorted([row for row in self.causes if self._counted.get(row, ("",))[0] != REPEAT])

    def describe(self, start: int, end: int, briefly: bool = False) -> str:
        rows = range(start, end)
        # Lines that were only skimmed aren't counted, so a count beside them is a lower bound.
        least = "at least " if self._holes and not self._holes.isdisjoint(rows) else ""
        heads: dict[str, list[int]] = {}
        for row in self._rows[bisect_left(self._rows, start) : bisect_left(self._rows, end)]:
            heads.setdefault(self._counted[row][0], []).append(row)
        parts = [
            least + self._blocks(label, heads[label], start, briefly) for label in _LABELS if label in heads
        ]
        is_worth_it = end - start > _FEWEST_IN_PASSED_STEP or self._in_focus[start]
        if is_worth_it and not least and len(heads.keys() - {FAILED}) < 2 and REPEAT not in heads:
            routine, others = self._routine(rows, is_alone=not parts)
            parts = routine + parts + ([f"{others} other"] if routine and others > 0 else [])
        return ", ".join(parts)

    def _blocks(self, label: str, heads: list[int], start: int, briefly: bool) -> str:
        places = [self._counted[row][1] for row in heads]
        if label in (FAILING, FAILED):
            files = [f"{count} in {name}" for name, count in Counter(places).most_common(6) if name]
            return f"{len(heads)} {label}" + (f" ({', '.join(files)})" if files else "")
        if label == SAME_PLACE:
            return label
        if label == REPEAT:
            return self._repeats(heads, start, briefly)
        return _counted(len(heads), label) + ("" if briefly else _places(places))

    def _repeats(self, heads: list[int], start: int, briefly: bool) -> str:
        """They are said to be repeated only below the error that they repeat. Elsewhere it is quoted."""
        groups: dict[str, list[str]] = {}
        for row in heads:
            groups.setdefault(self.causes[row], []).append("" if briefly else self._counted[row][1])
        at = bisect_left(self._first_errors, start)
        if at and list(groups) == [self.causes[self._first_errors[at - 1]]]:
            return _counted(len(heads), REPEAT) + _places(*groups.values())
        are_few = len(groups) <= (1 if briefly else _MOST_QUOTED_CAUSES)
        quotes = [self.first_reports[cause].quote for cause in groups] if are_few else [""]
        if not all(quotes) or len(set(quotes)) < len(quotes):
            places = [place for group in groups.values() for place in group]
            return f"{_counted(len(heads), 'repeat')} of earlier errors{_places(places)}"
        return ", ".join(
            f'{_counted(len(places), "repeat")} of "{gist}"{_places(places)}'
            for gist, places in zip(quotes, groups.values(), strict=True)
        )

    def _routine(self, rows: range, is_alone: bool) -> tuple[list[str], int]:
        """The counts of routine lines, and the number of lines that neither they nor a block account for."""
        kinds = self._log.kinds[rows.start : rows.stop]
        if len(kinds) < _FEWEST_QUOTED and _NAMED.isdisjoint(kinds) and k.FRAME not in kinds:
            return [], 0
        counts = Counter(kinds)
        size = len(rows) - counts[k.BLANK] - counts[k.STARTED]
        if not is_alone:
            size -= sum(
                [kinds[row - rows.start] not in _SILENT for row in self._in_blocks.intersection(rows)]
            )
        named = {
            kind: count
            for kind, count in counts.most_common()
            if kind in _NAMED and (count >= max(2, size / 10) or kind == k.SKIPPED)
        }
        if named and sum(named.values()) >= size / 2:
            return [f"{count} {kind}" for kind, count in named.items()], size - sum(named.values())
        if not is_alone:
            return [], 0
        if (
            counts[k.FRAME] >= max(2, size / 3)
            and _ALARMING.isdisjoint(counts)
            and rows.start in self._in_blocks
        ):
            outside = set(rows) - self._in_blocks  # a frame's source is in its block
            others = [row for row in outside if self._log.kinds[row] not in (k.BLANK, k.FRAME)]
            return [f"{counts[k.FRAME]} frames"], len(others)
        return self._quoted(rows, size) if size >= _FEWEST_QUOTED else ([], 0)

    def _quoted(self, rows: range, size: int) -> tuple[list[str], int]:
        log = self._log
        template, count = Counter(log.templates[rows.start : rows.stop]).most_common(1)[0]
        constant = log.constant_words(template)
        if not constant or count < size / 2:
            return [], 0
        example = set(log.bodies[log.templates.index(template, rows.start)].replace(":", " ").split())
        words = [word for word in constant if word.isalpha() and word in example][:_QUOTED_WORDS]
        return [f'{count} like "{" ".join(words)}"'] if words else [], size - count


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _places(places: list[str]) -> str:
    """The first places, and then the first in each file."""
    distinct = list(dict.fromkeys(filter(None, places)))
    shown = distinct
    if len(distinct) > _MOST_PLACES // 2:
        first_in_file = {place.replace("(", ":").split(":")[0]: place for place in reversed(distinct)}
        firsts = set(first_in_file.values())
        firsts.update(distinct[: max(0, _MOST_PLACES // 2 + 1 - len(firsts))])
        shown = [place for place in distinct if place in firsts][:_MOST_PLACES]
    more = f" and {len(distinct) - len(shown)} more" if len(shown) < len(distinct) else ""
    # A long folder is said once.
    folders = [place.rpartition("/")[0] for place in shown]
    for at in range(1, len(shown)):
        if len(folders[at]) > 30 and folders[at] == folders[at - 1]:
            shown[at] = shown[at].rpartition("/")[2]
    return f" at {' '.join(shown)}{more}" if shown else ""
