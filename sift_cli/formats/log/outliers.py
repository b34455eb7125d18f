"""Lines that look routine but for a number: one `exit=1` among thousands of `exit=0`."""

from __future__ import annotations

from collections import Counter

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import Reading

_MIN_CROWD = 20
# Times, versions and addresses stay in one piece, and units make a number a measurement.
_KEPT = b"0123456789.:\n"
_NUMBERS_ONLY = bytes(byte if byte in _KEPT else 32 for byte in range(256))
_UNITS = ("ms", "s", " ms", "m", "%", " kB", " MB", " B", "K")


def outliers(log: Reading) -> list[int]:
    groups: dict[object, list[int]] = {}
    for row, crowd in enumerate(log.crowd):
        if crowd >= _MIN_CROWD and log.kinds[row] in (k.PLAIN, k.SUMMARY):
            groups.setdefault(log.templates[row], []).append(row)
    return [row for rows in groups.values() if len(rows) >= _MIN_CROWD for row in _odd_rows(log, rows)]


def _odd_rows(log: Reading, rows: list[int]) -> list[int]:
    text = "\n".join([log.bodies[row] for row in rows]).encode("utf-8", "replace")
    # From the end of the line, since ids near its start split into a varying count of numbers.
    numbers = [line.split()[::-1] for line in text.translate(_NUMBERS_ONLY).split(b"\n")]
    odd = []
    for column in zip(*numbers, strict=False):
        if len(set(column[:_MIN_CROWD])) > 4:
            continue
        counts = Counter(column)
        rare = [value for value, count in counts.items() if count <= max(1, len(rows) // 30) and value.strip(b":").isdigit()]
        for value in rare if len(counts) <= 6 else ():
            at = column.index(value)
            # A value at either end is a counter or a clock moving on.
            if at and column[-1] != value and not any(value.decode() + unit + " " in log.bodies[rows[at]] + " " for unit in _UNITS):
                odd += [row for row, other in zip(rows, column, strict=True) if other == value][:3]
    return odd
