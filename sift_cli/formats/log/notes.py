"""What a gap in a log says about the lines in it."""

from __future__ import annotations

from collections import Counter

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.reading import Reading

MOST_PLACES = 24


class Notes:
    def __init__(self, log: Reading, holes: set[int], in_focus: list[bool], in_blocks: set[int]) -> None:
        self._in_blocks = in_blocks
        self._in_focus = in_focus
        self._log = log
        self._holes = holes
        self.repeats: dict[int, str] = {}  # the head of each repeated error, and its place
        self.errors: dict[int, str] = {}  # likewise for each distinct error
        self.warnings: dict[int, str] = {}  # and for each warning, where its place is worth giving
        self.suspects: set[int] = set()  # look-alikes of a line that may be an error, and is shown
        self.failing: dict[int, str] = {}  # a row that names a failing test, and its file

    def describe(self, start: int, end: int, briefly: bool = False) -> str:
        at = (lambda places: "") if briefly else _places
        rows = range(start, end)
        # Lines that were only skimmed aren't counted, so a count beside them is a lower bound.
        least = "" if self._holes.isdisjoint(rows) else "at least "
        parts = []
        if failing := Counter([self.failing[row] for row in rows if row in self.failing]):
            files = [f"{count} in {name}" for name, count in failing.most_common(6) if name]
            parts.append(f"{least}{failing.total()} failing" + (f" ({', '.join(files)})" if files else ""))
        if errors := [self.errors[row] for row in rows if row in self.errors]:
            parts.append(least + _counted(len(errors), "other error") + at(errors))
        if repeats := [self.repeats[row] for row in rows if row in self.repeats]:
            parts.append(least + _counted(len(repeats), "repeated error") + at(repeats))
        if warnings := [self.warnings[row] for row in rows if row in self.warnings]:
            parts.append(least + _counted(len(warnings), "warning") + at(warnings))
        if suspects := sum(map(self.suspects.__contains__, rows)) if self.suspects else 0:
            parts.append(least + _counted(suspects, "possible error"))
        if not least and not parts[1:] and not repeats and (end - start > 30 or self._in_focus[start]):
            parts += self._routine(rows, may_quote=not parts)
        return ", ".join(parts)

    def _routine(self, rows: range, may_quote: bool) -> list[str]:
        log = self._log
        counts = Counter(log.kinds[rows.start : rows.stop])
        size = len(rows) - counts[k.BLANK] - counts[k.STARTED]
        named = [
            f"{count} {kind}"
            for kind, count in counts.most_common(4)
            if kind in k.ROUTINE and kind != k.STARTED and count >= max(2, size / 5)
        ]
        if counts[k.FRAME] >= max(2, size / 3) and not self._in_blocks.isdisjoint(rows):
            return [f"{counts[k.FRAME]} frames"]
        is_activity = bool(named) and counts.most_common(1)[0][0] in k.ACTIVITIES
        can_quote = may_quote and size >= 10
        return (
            self._quoted(rows, size, named[:2], can_quote)
            if is_activity or (can_quote and not named)
            else named[:2]
        )

    def _quoted(self, rows: range, size: int, named: list[str], can_quote: bool) -> list[str]:
        log = self._log
        template, count = Counter(log.templates[rows.start : rows.stop]).most_common(1)[0]
        if not isinstance(template, tuple):
            return named
        # `Processing job 7` is no install, so such lines are quoted instead of named.
        if named and (count < size * 0.9 or v.VAGUE_VERBS.isdisjoint(template)):
            return named
        if not can_quote or count < size * 0.45:
            return []
        example = set(log.bodies[log.templates.index(template, rows.start)].replace(":", " ").split())
        words = [word for word in template[1:] if word.isalpha() and word in example]
        shapes = Counter(log.shapes[rows.start : rows.stop]).items()
        count = sum([times for shape, times in shapes if all(map(log.words[shape].__contains__, words[:5]))])
        return [f'{count} like "{" ".join(words[:5])}"'] if words else []


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _places(places: list[str]) -> str:
    """Every place while they are few, and then the first in each file."""
    distinct = list(dict.fromkeys(filter(None, places)))
    shown = distinct
    if len(distinct) > MOST_PLACES // 2:
        first_in_file = {place.replace("(", ":").split(":")[0]: place for place in reversed(distinct)}
        firsts = set(first_in_file.values())
        shown = [place for place in distinct if place in firsts][:MOST_PLACES]
    more = f" and {len(distinct) - len(shown)} more" if len(shown) < len(distinct) else ""
    # A long folder is said once.
    folders = [place.rpartition("/")[0] for place in shown]
    for at in range(1, len(shown)):
        if len(folders[at]) > 30 and folders[at] == folders[at - 1]:
            shown[at] = shown[at].rpartition("/")[2]
    return f" at {' '.join(shown)}{more}" if shown else ""
