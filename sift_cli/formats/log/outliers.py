"""Lines that look routine but for a number: one `exit=1` among thousands of `exit=0`."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import CROWD, Reading

_DIGITS = b"0123456789"
_MIN_CROWD = 20
_ONE_IN = 12  # or fewer make a value odd
_MOST_TOWERING, _TOWER = 10, 10
# Times, versions and numbers with units stay in one piece.
_TO_SPACES = bytes.maketrans(b'=,;"()[]{}', b" " * 10)


def outliers(log: Reading) -> list[int]:
    groups: dict[object, list[int]] = {}
    for row in log.rows_of(k.PLAIN, k.SUMMARY, k.BUILD_STEP):
        if log.own_kinds[row] == k.BUILD_STEP:
            continue  # a bundler's list of sizes is one only by its context
        if log.crowd[row] >= _MIN_CROWD:
            groups.setdefault(log.templates[row], []).append(row)
        elif log.crowd[row] >= CROWD:
            words = log.words_of(row)
            # Small crowds are often one large one with a name that recurs.
            groups.setdefault((len(words), *words[:1], *words[-1:]), []).append(row)
    return [row for rows in groups.values() if len(rows) >= _MIN_CROWD for row in _odd_rows(log, rows)]


def _odd_rows(log: Reading, rows: list[int]) -> list[int]:
    text = "\n".join([log.bodies[row] for row in rows]).encode("utf-8", "replace")
    fields = map(bytes.split, text.translate(_TO_SPACES).split(b"\n"))
    odd = []
    for column in zip(*fields, strict=False):
        if column[0].translate(None, _DIGITS) == column[0] or column[0].count(b":") > 1:
            continue
        if len(set(column[:_MIN_CROWD])) > 4:
            odd += [rows[at] for at in _towering(column)]
            continue
        counts = Counter(column)
        rare = {value for value, count in counts.items() if count * _ONE_IN <= len(rows)}
        for value in sorted(rare) if len(counts) <= 6 else ():
            odd += [row for row, other in zip(rows, column, strict=True) if other == value][:3]
    return odd


def _towering(column: tuple[bytes, ...]) -> list[int]:
    """The few largest measurements, if they are ten times all others."""
    try:
        values = list(map(float, column))
    except ValueError:
        return []
    top = sorted(values, reverse=True)[: min(_MOST_TOWERING, len(values) // _ONE_IN) + 1]
    least = min([high for high, low in pairwise(top) if high > _TOWER * low > 0], default=None)
    return [] if least is None else [at for at, value in enumerate(values) if value >= least]
