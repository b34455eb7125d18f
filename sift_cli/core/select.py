"""Fit units to a budget."""

from __future__ import annotations

from collections.abc import Container, Iterable

from sift_cli.core.pins import KEEP
from sift_cli.core.plan import BODY, CONTROL, EXTRA, PIN, Plan, Span, Unit

GAP_TOKENS = 9
CLIP_TOKENS = 7
_ENDING_TOKENS = 200  # that even `--keep` leaves for the ending
_MOST_REFUSALS = 500  # in a row; then the room is taken to be used up


class Choice:
    """The rows of one plan that are shown."""

    def __init__(self, plan: Plan, tokens_per_char: float) -> None:
        self.plan = plan
        self.tokens_per_char = tokens_per_char
        self.why: dict[int, str] = {}  # every shown row
        self.spans: dict[int, list[Span]] = {}  # those shown only in part
        self.pins_over_budget: set[int] = set()

    def take(self, unit: Unit, room: float) -> float | None:
        """Show `unit` if it costs at most `room` tokens, and return that cost."""
        plan, shown = self.plan, self.why
        chars = markers = 0
        added: dict[int, list[Span] | None] = {}
        for row in unit.rows:
            if row in plan.holes or (row in shown and row not in self.spans):
                continue
            old = self.spans.get(row, ())
            if spans := self._wanted_spans(unit, row):
                spans = _merged([*old, *spans]) if len(old) < 400 or len(spans) > 400 else [*old, *spans]
                chars += _length(spans) - _length(old)
                markers += CLIP_TOKENS * (len(spans) - len(old))
            else:
                chars += len(plan.rows[row]) + 1 - (_length(old) if old else 0)
            if row not in shown:
                markers += GAP_TOKENS * (1 - self._shown_neighbours(row, added))
            added[row] = spans
        cost = chars * self.tokens_per_char + markers
        if cost > room:
            return None
        for row, spans in added.items():
            shown.setdefault(row, unit.why)
            if spans:
                self.spans[row] = spans
            else:
                self.spans.pop(row, None)
        return cost

    def _wanted_spans(self, unit: Unit, row: int) -> list[Span] | None:
        """The parts of a row that a unit asks for, or None for all of it."""
        plan = self.plan
        if row in plan.source.excerpts:
            return None
        if unit.spans and row == unit.rows[-1]:
            return unit.spans
        size, width = len(plan.rows[row]), plan.width
        return [(0, width * 3 // 4), (size - width // 4, size)] if width and size > width + 40 else None

    def _shown_neighbours(self, row: int, added: Container[int]) -> int:
        """A single blank line between two shown ones needs no marker."""
        rows, shown = self.plan.rows, self.why
        before = row - 2 if row and not rows[row - 1] else row - 1
        after = row + 2 if row + 1 < len(rows) and not rows[row + 1] else row + 1
        return (before in shown or before in added or row - 1 in added) + (after in shown)

    def take_start(self, unit: Unit, room: float) -> float | None:
        """Show as much of a single long row as half of `room` allows."""
        chars = int(min(room / 2 - GAP_TOKENS - CLIP_TOKENS, 400) / self.tokens_per_char)
        if len(unit.rows) != 1 or chars < 40 or unit.rows[0] in self.why:
            return None
        start = unit.spans[0][0] if unit.spans else 0
        end = min(start + chars, len(self.plan.rows[unit.rows[0]]))
        return self.take(Unit(unit.rows, unit.tier, unit.why, spans=[(start, end)]), room)

    def parts(self, row: int) -> list[Span]:
        return _merged(self.spans[row])


def _length(spans: Iterable[Span]) -> int:
    return sum([end - start for start, end in spans])


def _merged(spans: list[Span]) -> list[Span]:
    """Join spans that overlap or lie closer together than a marker is long."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 20:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def choose(plans: list[Plan], room: float, tokens_per_char: float, pin_room: float) -> list[Choice]:
    """Take units by tier and score while `room` tokens last. Pins but `--keep` get `pin_room` of them."""
    choices = [Choice(plan, tokens_per_char) for plan in plans]
    allowance = {choice: choice.plan.allowance for choice in choices}
    queue = [(choice, unit) for choice in choices for unit in choice.plan.units]
    queue.sort(key=lambda entry: (entry[1].tier, entry[1].why != KEEP, -entry[1].score))
    ending_room = min(room / 4, _ENDING_TOKENS)
    refusals = 0
    for choice, unit in queue:
        if unit.tier == CONTROL:
            choice.take(unit, float("inf"))
            continue
        if unit.tier == PIN:
            cost = choice.take(unit, min(room - ending_room, room if unit.why == KEEP else pin_room))
            if cost is None:
                choice.pins_over_budget.update(unit.rows)
            elif unit.why != KEEP:
                pin_room -= cost
        elif unit.tier == EXTRA:
            cost = choice.take(unit, min(room, allowance[choice]))
            allowance[choice] -= cost or 0
        else:
            cost = choice.take(unit, room)
            if cost is None and unit.tier <= BODY and room > 60:
                cost = choice.take_start(unit, room)
        room -= cost or 0
        refusals = 0 if cost or unit.tier == PIN else refusals + (cost is None)
        if refusals > _MOST_REFUSALS:
            break
    return choices
