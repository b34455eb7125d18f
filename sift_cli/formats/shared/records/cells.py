"""What one cell may hold, and how people write numbers."""

from __future__ import annotations

from collections.abc import Iterable

from sift_cli.core.patterns import lazy


class Mark:
    """Stands for a cell that has no text of its own."""

    def __init__(self, name: str) -> None:
        self.name = name


ABSENT = Mark("absent")
HOLLOW = Mark("empty")
NESTED = Mark("not empty")
NUMBER = Mark("numbers")

# A JSON number is bytes, so that it stays as written and never equals a string or a boolean.
Cell = str | bytes | bool | Mark | None

_EXACT_FLOATS = 2.0**53
_QUANTITY = lazy(
    r"\s*(\(|[-+−]?)\s?[$€£¥]?\s?(-?)(\d[\d.,'\u00a0\u202f ]{0,30}?|[.,]\d+)"
    r"\s?([kKMGTP]i?B?|B|%|[$€£¥]|m|[nµm]?s)?\)?\s*"
)
_DECIMAL_COMMA = lazy(r",(?:\d{1,2}|\d{4,})(?!\d)|\.\d{3}[,.]|(?<![\d.,])0,")
_GROUPING = dict.fromkeys(map(ord, "'\u00a0\u202f "))
_SCALES = {"m": 1e-3, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9} | {
    prefix + ending: (1024.0 if "i" in ending else 1000.0) ** "KMGTP".index(prefix.upper()) * 1000
    for prefix in "kKMGTP"
    for ending in ("", "B", "i", "iB")
}


def has_decimal_comma(cells: Iterable[Cell]) -> bool:
    """`1,234` alone could be either, so its column decides."""
    numbers = [cell for cell in cells if isinstance(cell, str) and "," in cell and _QUANTITY.fullmatch(cell)]
    return any(map(_DECIMAL_COMMA.search, numbers))


def number(cell: Cell, decimal_comma: bool) -> float | None:
    """The size of `12.5`, `1.234,5`, `$3`, `45%` or `1.2G`. It only orders cells, and is never shown."""
    if not isinstance(cell, str | bytes):
        return None
    try:
        if decimal_comma and isinstance(cell, str):
            raise ValueError
        size = float(cell)
    except ValueError:
        match = _QUANTITY.fullmatch(cell) if isinstance(cell, str) and len(cell) < 40 else None
        if not match:
            return None
        digits = match[3].translate(_GROUPING)
        digits = digits.replace(".", "").replace(",", ".") if decimal_comma else digits.replace(",", "")
        if digits.count(".") > 1:
            return None
        sign = -1 if match[1] not in "+" or match[2] else 1
        size = sign * float(digits) * _SCALES.get(match[4], 1)
    return size if size - size == 0 else None


def orders_exactly(size: float) -> bool:
    """Longer integers, such as ids, may be equal as floats, and their range would then be false."""
    return abs(size) < _EXACT_FLOATS
