"""Choose among the children of an array or an object, and share the room out between them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from sift_cli.core import tokens
from sift_cli.core.plan import PIN
from sift_cli.core.ranking import Query
from sift_cli.formats.json.pinned import Pinned
from sift_cli.formats.json.pointer import below
from sift_cli.formats.json.sheet import Items
from sift_cli.formats.json.values import Value, dump, searchable, size
from sift_cli.formats.shared.records.choose import PINNED, SMALL, TINY, WANTED, Reason, choose
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.matching import matches

CHARS_PER_TOKEN = 3.3
_MOST_NAME_TOKENS = 2500
_EASY_TO_READ = 1200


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
        """A child ranks just under its parent, unless it is wanted in its own right."""
        pinned = self.pinned.get(position) if self.pinned else None
        own = Reason(WANTED + 1, "beside a pin") if self.reason.tier == PIN else self.reason
        if pinned is not None:
            reason = PINNED
        elif reason is None or own.score <= reason.score < WANTED:
            reason = Reason(own.score - 0.02, own.why)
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

    def __init__(self, items: Sequence[Value], steps: Sequence[str] | range, place: Place, query: Query):
        self.items = items
        self.steps = steps
        self.keyed = not isinstance(steps, range)
        self.place = place
        self.query = query
        self._matched: dict[int, float] | None = None

    @property
    def matched(self) -> dict[int, float]:
        if self._matched is None:
            named = self.keyed and self.query
            items = list(zip(self.steps, self.items, strict=True)) if named else self.items
            self._matched = matches(items, self.query, searchable)
        return self._matched

    def every(self, rows: Sequence[int]) -> dict[int, Place]:
        """All of `rows`. If they don't fit, the large ones get equal room, and matches more."""
        place = self.place
        level = place.room
        if level != float("inf"):
            level = _water_level([_need(self.items[row], level) for row in rows], level)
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
        return size_in_tokens <= min(self.place.room, SMALL if self.place.reason.score >= WANTED else TINY)

    def some(self, rows: Sequence[int], columns: Sequence[Column], row_tokens: float) -> dict[int, Place]:
        """Those of `rows` that are worth showing."""
        place = self.place
        if self.is_small(len(rows) * row_tokens):
            return self.every(rows)
        among = rows if isinstance(rows, range) else set(rows)
        matched = {row: score for row, score in self.matched.items() if row in among}
        room = min(place.room, 1e9)
        chosen = choose(rows, columns, self.query, matched, min(row_tokens, TINY), room, keyed=self.keyed)
        chosen.update({row: PINNED for row in place.pinned or () if row in among})
        wanted = sum([reason.score >= WANTED for reason in chosen.values()])
        least = min(TINY, room / 2)
        ordinary = max(least, min(room, SMALL / 2 if self.matched else SMALL * 2) / len(chosen))
        places = {}
        for row in sorted(chosen):
            if chosen[row].score < WANTED:
                share, chars = ordinary, ordinary * (0.6 if self.matched else 1.5)
            else:
                share = max(ordinary, room / wanted)
                chars = share * 2 if row in matched else min(share * 2, _EASY_TO_READ)
            places[row] = place.child(self.steps[row], row, chosen[row], share, chars)
        return places

    def key_names(self, rows: Sequence[int], row_tokens: float) -> list[str]:
        """The keys of `rows`, if gaps can afford to list them."""
        if not self.keyed or len(rows) > _MOST_NAME_TOKENS or self.matched:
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


def _water_level(sizes: list[float], room: float) -> float:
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
