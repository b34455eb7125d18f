"""Rows that stand out in a column: rare values and outliers. Scores run from 0 to 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sift_cli.core.ranking import terms
from sift_cli.formats.shared.records.cells import ABSENT, NUMBER
from sift_cli.formats.shared.records.column import FEW_VALUES, MOST_RARE, Column, Tally

Finding = tuple[int, float, str]  # row, score, why

CATEGORIES = 40
_MOST_OUTLIERS = 12
_KINDS = frozenset(terms("code rule type kind category event reason msg message status state level action"))
_RULES = [terms(name) for name in "code rule rule_id check_id test_id symbol".split()]
_MESSAGES = frozenset(terms("message msg text"))
_LINES = [terms(name) for name in "line line_number lineno start_line".split()]
_IDS = frozenset(terms("id pid ppid uid gid port zip line column offset index idx seq number"))


def findings(column: Column) -> Iterator[Finding]:
    few = 0 < len(column.values.counts) <= FEW_VALUES
    if few or not column.numeric:
        yield from _rare(column.values, column, 1)
    if not few:
        yield from _rare(column.kinds, column, 1 if column.numeric else 0.9)
    if 0 < column.values.counts[ABSENT] <= min(FEW_VALUES, column.count * 0.2) and not column.inner:
        # Records without a usual key are often about the whole, as a package's result is among its tests'.
        yield from ((row, 0.8, f"no {column.name}") for row in column.values.rows[ABSENT])
    if column.numeric and MOST_RARE < column.kinds.counts[""] <= column.count * 0.2:
        yield column.kinds.rows[""][0], 0.8, f"the first blank {column.name}"
    if column.sample and not column.is_sequence and not is_id(column):
        yield from _outliers(column)
    if not column.numeric and not column.dates:
        kind = not _KINDS.isdisjoint(terms(column.name)[-2:])
        tally = column.values if 0 < len(column.values.counts) <= CATEGORIES else column.kinds
        if len(tally.counts) <= min(CATEGORIES if kind else FEW_VALUES, column.count / 3) and (kind or few):
            yield from (
                (rows[0], 0.8 if kind else 0.2, "the first of its kind") for rows in tally.rows.values()
            )


def first_of_each_rule(columns: Sequence[Column]) -> list[int]:
    """In a checker's findings, which have a message and a rule, each rule is a distinct problem."""
    names = [terms(column.name.rpartition(".")[2]) for column in columns]
    if any(_MESSAGES.intersection(name[-1:]) for name in names):
        for name, column in zip(names, columns, strict=True):
            kinds = len(column.values.counts)
            if name in _RULES and not column.numeric and 1 < kinds <= min(CATEGORIES, column.count * 0.6):
                return [rows[0] for rows in column.values.rows.values()]
    return []


def distinct_remarks(columns: Sequence[Column]) -> list[int]:
    """Rows with a line number and a text are a checker's findings or a search's hits. Each text is news."""
    names = [terms(column.name.rpartition(".")[2]) for column in columns]
    if not any(name in _LINES and column.numeric for name, column in zip(names, columns, strict=True)):
        return []
    texts = [
        column.values
        for name, column in zip(names, columns, strict=True)
        if _MESSAGES.intersection(name[-1:]) and not (column.numeric or column.inner)
    ]
    most_varied = max(texts, key=lambda tally: len(tally.counts), default=Tally())
    return [rows[0] for rows in most_varied.rows.values()]


def minorities(columns: Sequence[Column]) -> list[int]:
    """The rows of each small category, the smallest first."""
    groups = [
        column.values.rows[value]
        for column in columns
        if not column.numeric and len(column.values.counts) <= FEW_VALUES
        for value, count in column.values.counts.items()
        if count <= min(MOST_RARE, column.count / 4)
    ]
    return [row for rows in sorted(groups, key=len) for row in rows]


def is_id(column: Column) -> bool:
    return not _IDS.isdisjoint(terms(column.name)[-1:])


def _rare(tally: Tally, column: Column, weight: float) -> Iterator[Finding]:
    """A value is rare only where nearly all the others are common."""
    total = column.count
    limit = min(MOST_RARE, max(1, total * 0.05, min(3, total * 0.15)))
    rare = {value: count for value, count in tally.counts.items() if count <= limit and value is not NUMBER}
    share = sum(rare.values()) / total
    if total < 5 or share > 0.25:
        return
    # Among many common values, one more means less.
    weight *= (1 - share) * (1 if len(tally.counts) - len(rare) <= FEW_VALUES else 0.6)
    if len(rare) > MOST_RARE:
        weight *= 0.6
    for value, count in rare.items():
        # Every blank and every rare category stays; of other text, a few examples do.
        free_text = (
            isinstance(value, str)
            and value
            and not column.numeric
            and len(column.values.counts) not in range(1, CATEGORIES)
        )
        for rank, row in enumerate(tally.rows[value][: 2 if free_text else None]):
            yield row, weight * (0.7 + 0.3 / count) * (0.85 if rank else 1), f"a rare {column.name}"


def _outliers(column: Column) -> Iterator[Finding]:
    sample = sorted(column.sample)
    low, high = sample[len(sample) // 4], sample[len(sample) * 3 // 4]
    spread = high - low or abs(high) / 4 or (column.highest[0][0] - column.lowest[0][0]) / 8
    if not spread:
        return
    for extremes, edge, end in ((column.highest, high, "high"), (column.lowest, low, "low")):
        for rank, (size, row, _) in enumerate(extremes[:_MOST_OUTLIERS]):
            distance = abs(size - edge) / spread if (size > edge) == (end == "high") else 0
            far = distance / (distance + 3)
            if not rank and distance:
                yield row, 0.45 + 0.55 * far, f"the {end}est {column.name}"
            elif distance >= 1.5:
                yield row, far * 0.95**rank, f"a {end} {column.name}"
            elif rank < 3 and distance and column.count > 100:
                yield row, 0.3 / rank, f"a {end} {column.name}"
