"""Rows that should all be shown, as several units. Then a view that is a little too long loses little."""

from __future__ import annotations

_ROWS = 40


def stretches(start: int, end: int) -> list[range]:
    return [range(at, min(at + _ROWS, end)) for at in range(start, end, _ROWS)]
