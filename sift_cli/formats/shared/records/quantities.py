"""How people write numbers. A size only orders cells, and is never shown."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sift_cli.core.patterns import lazy
from sift_cli.formats.shared.records.cells import Cell

_EXACT_FLOATS = 2.0**53
_LONGEST = 40
_QUANTITY = lazy(
    r"\s*(\(|[-+−]?)\s?([$€£¥]?)\s?(-?)(\d[\d.,'\u00a0\u202f ]{0,30}?|[.,]\d+)"
    r"\s?([kKMGTP]i?B?|B|bytes|%|[$€£¥]|m|[nµum]?s|min|[hdwy])?\)?\s*"
)
_DURATION = lazy(r"(?:\d+(?:\.\d+)?(?:ms|[ywdhms]) ?){2,4}")
_DURATION_PART = lazy(r"([\d.]+)([a-z]+)")
_DECIMAL_COMMA = lazy(r",(?:\d{1,2}|\d{4,})(?!\d)|\.\d{3},|(?<![\d.,])0,")
_GROUPED_BY_DOTS = lazy(r"\D{0,3}[1-9]\d{0,2}(?:\.\d{3})+\D{0,3}")
_GROUPING = dict.fromkeys(map(ord, "'\u00a0\u202f "))
_SECONDS = {
    "ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400,
    "w": 604800, "y": 31536000,
}  # fmt: skip
_TIME, _BYTES = "time", "bytes"
# Each unit's size, and what it measures. A bare `M` may be megabytes or millions, and a bare `B` billions.
_UNITS: dict[str, tuple[float, str]] = {
    **{unit: (seconds, _TIME) for unit, seconds in _SECONDS.items()},
    **{
        prefix + ending: (base ** ("KMGTP".index(prefix.upper()) + 1), _BYTES if ending else "multiples")
        for prefix in "kKMGTP"
        for ending, base in (("", 1000.0), ("B", 1000.0), ("i", 1024.0), ("iB", 1024.0))
    },
    "B": (1, _BYTES),
    "bytes": (1, _BYTES),
    "m": (1e-3, "thousandths"),
}


class Notation:
    """The way that one column writes its numbers. `1,234` or `5m` alone could mean two things."""

    def __init__(self, cells: Collection[Cell] = ()) -> None:
        texts = [cell for cell in cells if isinstance(cell, str) and len(cell) < _LONGEST]
        self.decimal_comma = _has_decimal_comma(texts[:400])
        timed = [text for text in texts if text.endswith(("s", "h", "d", "w", "y"))][:400]
        self._minutes = any(text[-2:-1].isdigit() for text in timed)
        # `1.10` beside `1.9`: a writer of decimals would have put `1.1`, or `1.90`.
        ends = {text.partition(".")[2] for text in texts[:400] if text[:1].isdigit()}
        self._are_versions = "10" in ends and not ends.isdisjoint("123456789")
        self._measures: set[str] = set()
        self._bare = False

    def size(self, cell: Cell) -> float | None:
        """Of `12.5`, `1.234,5`, `$3`, `45%`, `1.2G` or `3d4h`."""
        if not isinstance(cell, str | bytes):
            return None
        try:
            if self.decimal_comma and isinstance(cell, str):
                raise ValueError
            size = float(cell)
        except ValueError:
            return self._quantity(cell) if isinstance(cell, str) and len(cell) < _LONGEST else None
        self._bare |= size != 0
        return size if size - size == 0 else None

    def plain_sizes(self, cells: Collection[Cell]) -> list[float] | None:
        """All at once, if none has a unit."""
        if self.decimal_comma or True in cells or False in cells:
            return None
        try:
            sizes = list(map(float, cells))  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return None
        self._bare |= any(sizes)
        total = sum(sizes)
        return sizes if total - total == 0 else None

    def is_comparable(self) -> bool:
        """Whether all the sizes so far are of one thing: not dollars and euros, or seconds and a count."""
        is_mixed = len(self._measures) > 1 or (self._bare and self._measures & {_TIME, "%"})
        return not (is_mixed or self._are_versions)

    def _quantity(self, cell: str) -> float | None:
        match = _QUANTITY.fullmatch(cell)
        if not match:
            if not _DURATION.fullmatch(cell):
                return None
            self._measures.add(_TIME)
            return sum([float(count) * _SECONDS[unit] for count, unit in _DURATION_PART.findall(cell)])
        opening, currency, minus, digits, unit = match.groups("")
        digits = digits.translate(_GROUPING)
        digits = digits.replace(".", "").replace(",", ".") if self.decimal_comma else digits.replace(",", "")
        if digits.count(".") > 1:
            return None
        scale, measure = (60, _TIME) if unit == "m" and self._minutes else _UNITS.get(unit, (1, unit))
        if currency:
            scale, measure = {"B": 1e9, "m": 1e6}.get(unit, scale), currency
        size = float(digits) * scale
        if size and measure:
            self._measures.add(measure)
        self._bare |= bool(size) and not measure
        return -size if opening not in "+" or minus else size


def _has_decimal_comma(texts: Sequence[str]) -> bool:
    signed = [text for text in texts if ("," in text or "." in text) and _QUANTITY.fullmatch(text)]
    if any("," in text for text in signed):
        return any(map(_DECIMAL_COMMA.search, signed))
    # Whole numbers, with `1.234` beside `987`: a writer of three decimals would have put `987.000`.
    undotted = any(text.isdigit() and text.strip("0") for text in texts)
    return undotted and len(signed) >= 5 and all(map(_GROUPED_BY_DOTS.fullmatch, signed))


def orders_exactly(size: float) -> bool:
    """Longer integers, such as ids, may be equal as floats, and their range would then be false."""
    return abs(size) < _EXACT_FLOATS
