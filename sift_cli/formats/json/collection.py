"""Choose among the children of an array or an object, and share the room out between them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from sift_cli.core import tokens
from sift_cli.core.plan import PIN
from sift_cli.formats.json.pinned import Pinned
from sift_cli.formats.json.pointer import below
from sift_cli.formats.json.sheet import Items
from sift_cli.formats.json.values import Value, dump, searchable, size
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.records.choose import PINNED, SMALL, TINY, WANTED, Reason
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.matching import matches
from sift_cli.formats.shared.records.selection import Records, select
from sift_cli.formats.shared.records.summary import Show

CHARS_PER_TOKEN = 3.3
_MOST_NAME_TOKENS = 2500
_EASY_TO_READ = 1200
_FEW_KEYS, _LARGE_MAP = 60, 200


class Place:
    """Where a value stands, and how much it may take: `room` in tokens, and `chars` for each long string."""

    __slots__ = ("chars", "depth", "pinned", "pointer", "reason", "room")

    def __init__(
        self, pointer: str, room: float, chars: float, reason: Reason, pinned: Pinned | None, depth: int = 0
    ) -> None:
        self.pointer = pointer
        self.room = room
        self.chars = min(chars, room * CHARS_PER_TOKEN)
        self.reason = reason
        self.pinned = pinned
        self.depth = depth

    def child(
        self,
        step: str | int,
        position: int,
        reason: Reason | None = None,
        room: float | None = None,
        chars: float | None = None,
    ) -> Place:
        pinned = self.pinned.get(position) if self.pinned else None
        own = Reason(WANTED + 1, "beside a pin") if self.reason.tier == PIN else self.reason
        reason = own.for_child(reason) if pinned is None else PINNED
        return Place(
            below(self.pointer, step),
            self.room if room is None else room,
            self.chars if chars is None else chars,
            reason,
            pinned,
            self.depth + 1,
        )


class Collection:
    """The `items` of one container. `steps` are their keys, or their indexes."""

    def __init__(self, items: Sequence[Value], steps: Sequence[str] | range, place: Place, aim: Aim):
        self.items = items
        self.steps = steps
        self.keyed = not isinstance(steps, range)
        self.place = place
        self.aim = aim
        self._matched: dict[int, float] | None = None

    @property
    def matched(self) -> dict[int, float]:
        if self._matched is None:
            named = self.keyed and self.aim.query
            items = list(zip(self.steps, self.items, strict=True)) if named else self.items
            # In a large map, a word that many values hold may still be in few keys.
            by_key = matches(self.steps, self.aim.query) if named and len(items) > _LARGE_MAP else {}
            self._matched = by_key | matches(items, self.aim.query, searchable)
        return self._matched

    @property
    def is_narrowed(self) -> bool:
        return self.aim.narrows and bool(self.matched)

    def text(self, row: int) -> str:
        return searchable((self.steps[row], self.items[row]) if self.keyed else self.items[row])

    def every(self, rows: Sequence[int]) -> dict[int, Place]:
        """All of `rows`. If they don't fit, the large ones get equal room, and matches more."""
        place = self.place
        level = place.room
        if level != float("inf"):
            level = water_level([_need(self.items[row], level) for row in rows], level)
        matched = self.matched if level < place.room else {}
        places = {}
        for row in rows:
            reason, room = None, level
            if row in matched:
                reason = Reason(WANTED + matched[row] / 4, "matches the query")
                room = max(level, place.room * 0.8 * matched[row] / sum(matched.values()))
            places[row] = place.child(self.steps[row], row, reason, room)
        return places

    def is_small(self, size_in_tokens: float) -> bool:
        """The details of a wanted record are what the reader came for."""
        room = self.place.room
        usual = SMALL if self.place.reason.score >= WANTED else TINY
        return size_in_tokens <= min(room, max(usual, room * self.aim.fill / 2))

    def some(
        self,
        rows: Sequence[int],
        columns: Sequence[Column],
        columns_of: Callable[[list[int]], Sequence[Column]],
        row_tokens: float,
        show: Show,
    ) -> tuple[dict[int, Place], list[str]]:
        """Those of `rows` that are worth showing, and notes that count the query's matches."""
        place = self.place
        if self.is_small(len(rows) * row_tokens):
            return self.every(rows), []
        among = rows if isinstance(rows, range) else set(rows)
        matched = {row: score for row, score in self.matched.items() if row in among}
        records = Records(rows, columns, min(row_tokens, TINY), self.text, columns_of, keyed=self.keyed)
        chosen, counts = select(records, self.aim, matched, min(place.room, 1e9), show)
        chosen.update({row: PINNED for row in place.pinned or () if row in among})
        return self._placed(chosen), counts

    def _placed(self, chosen: dict[int, Reason]) -> dict[int, Place]:
        room = min(self.place.room, 1e9)
        wanted = sum([reason.score >= WANTED for reason in chosen.values()])
        shared = max(min(room, SMALL / 2 if self.is_narrowed else SMALL * 2), room * self.aim.fill)
        ordinary = max(min(TINY, room / 2), shared / len(chosen))
        brevity = 0.6 if self.is_narrowed else CHARS_PER_TOKEN if self.aim.fill else 1.5
        places = {}
        for row in sorted(chosen):
            share, chars = ordinary, ordinary * brevity
            if chosen[row].score >= WANTED:
                share = max(ordinary, room / wanted)
                chars = share * 2 if row in self.matched else max(chars, min(share * 2, _EASY_TO_READ))
            places[row] = self.place.child(self.steps[row], row, chosen[row], share, chars)
        return places

    def key_names(self, rows: Sequence[int], row_tokens: float) -> list[str]:
        """The keys of `rows`, if gaps can afford to list them."""
        if not self.keyed or len(rows) > (_FEW_KEYS if self.is_narrowed else _MOST_NAME_TOKENS):
            return []
        names = [str(self.steps[row]) for row in rows]
        most = min(_MOST_NAME_TOKENS, self.place.room / 2, len(rows) * row_tokens * 0.25)
        return names if tokens.estimate(", ".join(names)) <= most else []

    def runs(
        self, rows: Sequence[int], places: dict[int, Place], noun: str, names: Sequence[str]
    ) -> Iterator[tuple[int, Items]]:
        """Each shown item's index within `rows`, and -1 for each run of hidden ones."""
        at = 0
        for index in [*[bisect_left(rows, row) for row in places], len(rows)]:
            for start, end in ((at, index), (index, min(index + 1, len(rows)))):
                if start < end:
                    pointer = below(self.place.pointer, self.steps[rows[start]])
                    yield (
                        (index if start == index else -1),
                        Items(end - start, noun, pointer, names[start:end]),
                    )
            at = index + 1


def _need(value: Value, room: float) -> float:
    """A long array will be thinned, so it needs less than its size."""
    most = min(room, SMALL * 2) if type(value) is list and len(value) > 20 else room * 1.01
    return min(most, size(value, most * CHARS_PER_TOKEN) / CHARS_PER_TOKEN)


def water_level(sizes: Sequence[float], room: float) -> float:
    """The cap on each size that makes them add up to `room`, or `room` if they already fit."""
    left = room
    for done, least in enumerate(sorted(sizes)):
        if least * (len(sizes) - done) > left:
            return max(left, room / 4) / (len(sizes) - done)
        left -= least
    return room


def mean_tokens(cells: Sequence[Value]) -> float:
    """From a sample. A large value is only measured roughly, and only up to a point."""
    sample = cells[:: len(cells) // 24 + 1]
    sizes = [min(size(cell, 3000), 3000) for cell in sample]
    small = [dump(cell) for cell, chars in zip(sample, sizes, strict=True) if chars <= 300]
    large = sum([chars for chars in sizes if chars > 300]) / CHARS_PER_TOKEN
    return (tokens.estimate(",".join(small) + ",") + large) / len(sample)
