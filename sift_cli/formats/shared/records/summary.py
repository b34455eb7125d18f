"""What a view says of the rows that it hides: true counts, ranges and names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from sift_cli.core.ranking import Query
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.cells import NUMBER, Cell, Mark
from sift_cli.formats.shared.records.column import FEW_VALUES, Column
from sift_cli.formats.shared.records.notable import CATEGORIES, is_id
from sift_cli.formats.shared.records.quantities import orders_exactly

Show = Callable[[str], str]

_FEW_NAMES = 100
_LONGEST_LIST = 400
_LONGEST_VALUE = 70
_LONGEST_SUMMARY = 1200
_UNITS = ("unit", "units", "uom", "currency", "ccy", "einheit", "währung", "unité", "devise", "moneda")
_NAMING = "name names title label path filepath file filename key command package".split()


def summary(columns: Sequence[Column], rows: str, show: Show, query: Query) -> str:
    """One line about all the `rows`, shown or not. It is empty if there is nothing to say."""
    text = figures(columns, show, query)
    return f"[in all {rows}: {text}]" if text else ""


def figures(columns: Sequence[Column], show: Show, query: Query) -> str:
    own = [column for column in columns if not column.inner]
    endings = Counter([column.name.rpartition(".")[2] for column in own])
    left = _LONGEST_SUMMARY // (2 if query else 1)
    parts = {}
    for column in sorted(_comparable(own), key=lambda column: not column.is_asked(query)):
        ending = column.name.rpartition(".")[2]
        name = ending if endings[ending] == 1 and len(ending) > 4 and '"' not in ending else column.name
        if (part := _describe(column, show)) and len(name + part) < left:
            parts[column] = f"{name} {part}".lstrip()
            left -= len(parts[column])
    return "; ".join([parts[column] for column in own if column in parts])


def _comparable(columns: list[Column]) -> list[Column]:
    """Without the figures whose unit stands in a column beside them, and differs from row to row."""
    units = [
        at
        for at, column in enumerate(columns)
        if column.name.lower().endswith(_UNITS) and not column.numeric and len(column.values.counts) > 1
    ]
    beside = {at + side for at in units for side in (-1, 1)}
    return [column for at, column in enumerate(columns) if not (column.numeric and at in beside)]


def plain(text: str) -> str:
    """A cell in a note, where commas and semicolons part one from the next."""
    return text if text.isprintable() and "; " not in text and ", " not in text else repr(text)


def _text(value: Cell, show: Show) -> str:
    if isinstance(value, str):
        return show(value) if value else '""'
    if isinstance(value, Mark):
        return f"({value.name})"
    return value.decode() if isinstance(value, bytes) else "null" if value is None else str(value).lower()


def _listed(counts: Sequence[tuple[Cell, int]], show: Show) -> list[str]:
    texts = [(_text(value, show), count) for value, count in counts]
    return [f"{text} ×{count}" for text, count in texts if len(text) <= _LONGEST_VALUE]


def _describe(column: Column, show: Show) -> str:
    counts = column.values.counts.most_common()
    if counts and all(isinstance(value, Mark) for value, _ in counts):
        return ""
    repeated = 0 < len(counts) * 2 <= column.count
    few = len(counts) <= (5 if column.numeric or column.dates else FEW_VALUES)
    if repeated and few and len(every := _listed(counts, show)) == len(counts):
        return ", ".join(every)
    if column.highest:
        return _range(column, show)
    if column.dates:
        return " to ".join(map(show, column.dates))
    return _categories(counts, column.count, show) if repeated else ""


def _range(column: Column, show: Show) -> str:
    (low, _, lowest), (high, _, highest) = column.lowest[0], column.highest[0]
    is_true = orders_exactly(low) and orders_exactly(high) and column.notation.is_comparable()
    if not is_true or (is_id(column) and column.count < 50):
        return ""
    others = [entry for entry in column.kinds.counts.most_common(4) if entry[0] is not NUMBER]
    others = [entry for entry in others if _listed([entry], show)]
    rest = column.count - column.numbers - sum([count for _, count in others])
    parts = [f"{_text(lowest, show)} to {_text(highest, show)}", *_listed(others, show)]
    return ", ".join([*parts, counted(rest, "other")] if rest else parts)


def _categories(counts: Sequence[tuple[Cell, int]], total: int, show: Show) -> str:
    named = len(counts) <= CATEGORIES and not _text(counts[0][0], show)[:1].isdigit()
    every = _listed(counts, show) if named else []
    if len(every) == len(counts) and len(", ".join(every)) <= _LONGEST_LIST:
        return ", ".join(every)
    common = [top for top in counts[:3] if top[1] * 10 > total]
    return ", ".join([f"{len(counts)} distinct", *_listed(common, show)])


def naming_column(columns: Sequence[Column], row_tokens: float, room: float) -> Column | None:
    """The column that names the rows, where a gap can list its names far more cheaply than its rows."""

    def rank(column: Column) -> tuple[int, int]:
        ending = column.name.rpartition(".")[2].rpartition(" ")[2].lower()
        chars = sum([(len(str(value)) + 2) * count for value, count in column.values.counts.items()])
        return _NAMING.index(ending) if ending in _NAMING else len(_NAMING), chars

    for column in sorted(columns, key=rank):
        counts = column.values.counts
        place, chars = rank(column)
        fewest = column.count * (0.5 if place < len(_NAMING) else 0.7)  # a file may be in two records
        if column.inner or column.numeric or column.dates or len(counts) < fewest:
            continue
        whole = row_tokens * column.count
        most = min(900, whole * 0.4) if column.count <= _FEW_NAMES else 0
        if place < len(_NAMING) and len(column.kinds.counts) * 2 > column.count:  # not just numbered
            most = max(most, whole * 0.15)
        if chars / 3.5 <= min(most, room / 2) and all(isinstance(value, str) for value in counts):
            return column
    return None
