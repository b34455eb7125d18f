"""Lines that differ from an earlier one in nothing but counters, times and hashes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import eq

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import CROWD, Reading

_TIME_OR_HASH = lazy(
    r"\b(?:\d{4}-\d\d-\d\dT?|\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d+(?:\.\d+)? ?(?:[mµun]?s|secs?)\b"
    r"|(?=\d*[a-f])[0-9a-f]{7,}(?:-[0-9a-f]{4,12}){0,4}\b|0x[0-9a-f]{8,})"
)
_NUMBER = lazy(r"(\d{1,18})")
# A number of things, as in `rows=12` or `12 rows`.
_COUNT_BEFORE, _COUNT_AFTER = lazy(r"[a-z][b-rtv-z]s[=:] ?$"), lazy(r" [a-z]+[b-rtv-z]s\b")
_REPETITIONS = 3  # of each of its lines make a run repetitive
_STEADY = 5  # a value that changes at most once in this many lines is a setting
_LONGEST = 1000


def masked(line: str) -> str:
    return _TIME_OR_HASH.sub("\0", line)


def counted_repeats(log: Reading) -> set[int]:
    """Only within a run of them, so that records which share most of their lines stay whole."""
    groups: dict[tuple[str, ...], list[tuple[int, list[str]]]] = {}
    for row, body in enumerate(log.rows):
        if log.crowd[row] >= CROWD and len(body) < _LONGEST and log.kinds[row] != k.BLANK:
            parts = _NUMBER.split(masked(body))
            groups.setdefault(tuple(parts[::2]), []).append((row, parts[1::2]))
    group_of = {row: words for words, lines in groups.items() for row in _repeats(words, lines)}
    blank = set(log.rows_of(k.BLANK))
    found = set()
    for is_repeat, run in groupby(range(len(log.rows)), lambda row: row in group_of or row in blank):
        rows = [row for row in run if row not in blank]
        if is_repeat and len(rows) >= _REPETITIONS * len({group_of[row] for row in rows}):
            found.update(rows)
    return found


def _repeats(words: tuple[str, ...], lines: list[tuple[int, list[str]]]) -> list[int]:
    """Those of a group's rows that say nothing new. If any of its numbers is data, there are none."""
    if len(lines) < CROWD:
        return []
    news = {0}
    columns = [list(map(int, column)) for column in zip(*[numbers for _, numbers in lines], strict=True)]
    has_counter = any(map(_is_counter, columns)) or "\0" in "".join(words)
    for index, column in enumerate(columns):
        changes = [at for at in range(1, len(column)) if column[at] != column[at - 1]]
        is_count = has_counter and (
            _COUNT_BEFORE.search(words[index]) or _COUNT_AFTER.match(words[index + 1])
        )
        if len(changes) * _STEADY <= len(column):
            news.update(changes)
        elif not (is_count or _is_counter(column)):
            return []
    return [row for at, (row, _) in enumerate(lines) if at not in news]


def _is_counter(values: Sequence[int]) -> bool:
    """It goes up in even steps, but for a few, and may start again."""
    steps = [after - before for before, after in pairwise(values)]
    step = sorted(steps)[len(steps) // 2]
    if step > 0 and steps.count(step) >= len(steps) * 0.8:
        return True
    period = values.index(values[0], 1) if values[0] in values[1:] else 0
    return step == 1 and 1 < period <= len(values) / _REPETITIONS and all(map(eq, values, values[period:]))
