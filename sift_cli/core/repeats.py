"""Stretches of rows that an earlier text holds letter for letter, and the notes that point there."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ahocorasick_rs import BytesAhoCorasick, Implementation

from sift_cli.core.earlier import Earlier, leave_out
from sift_cli.core.gutters import Numbered, without_number
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, ENDING, NAME, Plan, Unit

CONTEXT = 2  # repeated lines that stay beside a new one
_LEAST_CHARS = 200  # of a stretch; a shorter one is cheaper to read than to look up
_PROBE_ROWS, _PROBE_CHARS, _MOST_PROBES = 4, 24, 400
_MOST_HOLDERS = 10
_MOST_PLACES = 8  # at which a pair of lines is tried
_MOST_ROWS = 50_000
_LEAST_HITS = 10  # a few are quicker to read than to look up
_HIT = lazy(r"(\d{1,8}):")
_DIFF_SIGNS = ("\n@@", "*** Add File: ", "*** Update File: ")
_SIGNED = {"+": "added lines", "-": "removed lines", " ": "context lines"}


class _Reading:
    """One way to take a text's lines: as they are, or as a diff's without their signs."""

    def __init__(self, lines: list[str], signed: bool = False, earlier: Earlier | None = None) -> None:
        self.earlier = earlier
        self.signed = signed
        self.scattered = False  # hits, of which a note gives every number
        self.lines = lines
        if signed:
            self.bodies = [line[1:] if line[:1] in _SIGNED else f"\0{line}" for line in lines]
            self.numbers: Sequence[int | None] = [None] * len(lines)
            # A note can tell of one sign only. What an earlier patch left is its context and additions.
            self.joined = [bool(earlier) or line[:1] == lines[at - 1][:1] for at, line in enumerate(lines)]
            self.hits: set[int] = set()
        else:
            numbered = Numbered(lines)
            self.bodies, self.numbers = numbered.bodies, numbered.numbers
            self.joined, self.hits = numbered.joined, numbered.hits


class Repeat:
    """Rows `start` up to `end` are the lines of `old` from `old_start` on."""

    def __init__(self, new: _Reading, start: int, end: int, old: _Reading, old_start: int) -> None:
        self.new, self.start, self.end = new, start, end
        self.old, self.old_start = old, old_start

    def note(self, start: int, end: int) -> str:
        assert self.old.earlier
        if self.new.scattered:
            numbers = ", ".join(map(str, self.new.numbers[start:end]))
            return f"lines {numbers}, same as in {self.old.earlier.name}"
        shift = self.old_start - self.start
        here, there = _range(self.new, start, end), _range(self.old, start + shift, end + shift)
        if self.new.signed:
            here = f"{end - start} {_SIGNED[self.new.lines[start][0]]}"
        if here == there:
            here, there = "" if self.new.numbers[start] == start + 1 else here, ""
        same = f"same as {there} of" if there else "same as in"
        return f"{here}{', ' if here else ''}{same} {self.old.earlier.name}"


def _range(reading: _Reading, start: int, end: int) -> str:
    first = reading.numbers[start]
    return "" if first is None else f"lines {first}-{reading.numbers[end - 1]}"


def point_at(plan: Plan, texts: Sequence[Earlier]) -> None:
    """Leave out what the reader has in `texts`, but for the first line of each stretch and some context."""
    stretches = _stretches(plan, texts) if len(plan.rows) <= _MOST_ROWS else []
    if not stretches:
        return
    starts = [span.start for span, _ in stretches]

    def note(start: int, end: int) -> str | None:
        span, repeat = stretches[bisect_right(starts, start) - 1]
        return repeat.note(start, end) if start in span and end <= span.stop else None

    hidden = {row for span, _ in stretches for row in span}
    edges = [row for span, _ in stretches for row in (span.start, span.stop)]
    # In a log, the names of failures and the ending are news each time.
    leave_out(plan, hidden, note, BODY if plan.by_product else ENDING, edges)
    plan.units += [Unit((start - 1,), NAME, "starts a repeat") for start in starts if not plan.by_product]
    plan.points_at += [repeat.old.earlier for _, repeat in stretches if repeat.old.earlier]


def _stretches(plan: Plan, texts: Sequence[Earlier]) -> list[tuple[range, Repeat]]:
    # A failure is pointed at whole or not at all.
    barriers = plan.holes.union(*[failure.rows for failure in plan.failures])
    # Of a log's rows that would go anyway, its format's note says more.
    wanted = {row for unit in plan.units if plan.by_product and unit.tier == BODY for row in unit.rows}
    if plan.by_product and _size(plan, wanted - barriers) < _LEAST_CHARS:
        return []
    found = _inner_spans(find(plan.rows, holders(plan.rows, texts), barriers), len(plan.rows))
    return [
        (span, repeat)
        for span, repeat in found
        if not plan.by_product or _size(plan, wanted.intersection(span)) >= _LEAST_CHARS
    ]


def _size(plan: Plan, rows: set[int]) -> int:
    return sum([len(plan.rows[row]) for row in rows])


def _inner_spans(repeats: list[Repeat], count: int) -> Iterator[tuple[range, Repeat]]:
    starts, ends = {count, *(repeat.start for repeat in repeats)}, {0, *(repeat.end for repeat in repeats)}
    for repeat in repeats:
        start = repeat.start + (1 if repeat.start in ends else CONTEXT)
        end = repeat.end - (1 if repeat.end in starts else CONTEXT)
        while start < end and not repeat.new.bodies[start - 1].strip(" \t{}()[],;"):
            start += 1  # the line before the gap tells where to look
        hits = sorted(repeat.new.hits.intersection(range(start, end)))
        # Among context lines, a search's hits are its answer.
        cuts = hits if len(hits) < end - start else []
        for first, last in zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True):
            if first < last and _chars(repeat.new, first, last) >= _LEAST_CHARS:
                yield range(first, last), repeat


def _chars(reading: _Reading, start: int, end: int) -> int:
    return sum(map(len, reading.lines[start:end])) + 4 * (end - start)


def holders(rows: list[str], texts: Sequence[Earlier]) -> list[Earlier]:
    """The few texts that hold most of these rows. Probing spares splitting a whole conversation."""
    step = max(_PROBE_ROWS, len(rows) // _MOST_PROBES)
    longest = [max(rows[at : at + step], key=len).rstrip() for at in range(0, len(rows), step)]
    bodies = [without_number(row)[1].lstrip("+- \t") for row in longest]
    probes = {_bytes(body[-2 * _PROBE_CHARS :][:_PROBE_CHARS]) for body in bodies if len(body) >= 12}
    if not probes:
        return []
    automaton = BytesAhoCorasick(sorted(probes), implementation=Implementation.ContiguousNFA)
    found = [{match[0] for match in automaton.find_matches_as_indexes(_bytes(each.text))} for each in texts]
    ranked = sorted(range(len(texts)), key=lambda index: (-len(found[index]), -index))
    return [texts[index] for index in sorted(ranked[:_MOST_HOLDERS]) if found[index]]


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def find(rows: list[str], texts: Sequence[Earlier], barriers: set[int]) -> list[Repeat]:
    """From the top, always the longest stretch; of equal ones, that of the newest text."""
    if not texts:
        return []
    readings = [_Reading(rows), *([_Reading(rows, signed=True)] if _is_diff("\n".join(rows)) else [])]
    places: dict[tuple[str, str], list[tuple[_Reading, int]]] = {
        pair: [] for new in readings for pair in zip(new.bodies, new.bodies[1:], strict=False)
    }
    olds = [reading for earlier in texts for reading in _readings(earlier)]
    for old in olds:
        for at, pair in enumerate(zip(old.bodies, old.bodies[1:], strict=False)):
            if pair in places:
                places[pair].append((old, at))
    hits = _Hits(rows, olds)
    repeats, row = [], 0
    while row < len(rows) - 1:
        tried = [
            _extended(new, row, old, at, barriers)
            for new in readings
            for old, at in reversed(places[new.bodies[row], new.bodies[row + 1]][-_MOST_PLACES:])
        ]
        best = max([*tried, *hits.from_row(row, barriers)], key=lambda repeat: repeat.end, default=None)
        if best and _chars(best.new, row, best.end) >= _LEAST_CHARS:
            repeats.append(best)
            row = best.end
        else:
            row += 1
    return repeats


class _Hits:
    """Single lines of a file under their numbers, which an earlier text has under the same numbers."""

    def __init__(self, rows: list[str], olds: list[_Reading]) -> None:
        self._new = _Reading([])
        self._olds: list[tuple[_Reading, dict[int | None, str]]] = []
        found = [_HIT.match(row) for row in rows]
        if sum(map(bool, found)) >= _LEAST_HITS:
            self._new.lines, self._new.scattered = rows, True
            self._new.numbers = [int(hit[1]) if hit else None for hit in found]
            self._new.bodies = [
                row[hit.end() :] if hit else row for row, hit in zip(rows, found, strict=True)
            ]
            self._olds = [(old, dict(zip(old.numbers, old.bodies, strict=True))) for old in reversed(olds)]

    def from_row(self, start: int, barriers: set[int]) -> Iterator[Repeat]:
        new = self._new
        for old, by_number in self._olds:
            end = start
            while end < len(new.lines) and new.numbers[end] and end not in barriers:
                if by_number.get(new.numbers[end]) != new.bodies[end]:
                    break
                end += 1
            if end - start >= _LEAST_HITS:
                yield Repeat(new, start, end, old, start)


def _readings(earlier: Earlier) -> Iterator[_Reading]:
    lines = earlier.text.replace("\r\n", "\n").split("\n")
    yield _Reading(lines, earlier=earlier)
    if _is_diff(earlier.text):
        yield _Reading([line for line in lines if line[:1] != "-"], signed=True, earlier=earlier)


def _is_diff(text: str) -> bool:
    return any(map(text.__contains__, _DIFF_SIGNS))


def _extended(new: _Reading, start: int, old: _Reading, old_start: int, barriers: set[int]) -> Repeat:
    end, at = start, old_start
    while (
        end < len(new.bodies)
        and at < len(old.bodies)
        and new.bodies[end] == old.bodies[at]
        and (end == start or (new.joined[end] and old.joined[at]))
        and end not in barriers
        and not (new.signed and new.bodies[end][:1] == "\0")
    ):
        end, at = end + 1, at + 1
    return Repeat(new, start, end, old, old_start)
