"""What is usual in one column, and where the rest is. Cells come in batches, to bound memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress, islice
from operator import le

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.shared.records import failures
from sift_cli.formats.shared.records.cells import BLANKS, NUMBER, Cell
from sift_cli.formats.shared.records.quantities import Notation

BATCH = 8192
MOST_RARE = 24  # a value that is more frequent is never rare
EXTREMES = 25
FEW_VALUES = 12
_MOST_DISTINCT = 1000
_DATE = lazy(r"\d{4}[-/]\d\d[-/]\d\d")
_ZONE = lazy(r":\d\d(?:\.\d+)? ?[-+]\d\d(?::?\d\d)?$")
_VERSION = lazy(r"(?i)(?:version|release|latest|wanted|\btag|\bver)s?$")  # 1.10 comes after 1.9
_DIGIT = lazy("[0-9]")
_NO_DIGITS = dict.fromkeys(b"0123456789")

Extreme = tuple[float, int, Cell]  # size, row, and the cell as written


class Tally:
    """Each value's count and first rows, until there are too many values."""

    def __init__(self) -> None:
        self.most = _MOST_DISTINCT
        self.counts: Counter[Cell] = Counter()
        self.rows: dict[Cell, list[int]] = {}
        self.overflowed = False

    def add(self, values: Sequence[Cell], rows: Sequence[int]) -> Collection[Cell]:
        """Returns the distinct `values`, in order."""
        if self.overflowed:
            return dict.fromkeys(values)
        batch = Counter(values)
        if len(batch) > self.most or len(self.counts.keys() | batch.keys()) > self.most:
            self.overflowed, self.counts, self.rows = True, Counter(), {}
            return batch
        self.counts.update(batch)
        rare = {value for value in batch if self.counts[value] <= MOST_RARE}
        if rare:
            for value, row in compress(zip(values, rows, strict=True), map(rare.__contains__, values)):
                self.rows.setdefault(value, []).append(row)
        for value in batch:
            if value not in self.rows:
                self.rows[value] = [rows[values.index(value)]]
        return batch


class Column:
    """An `inner` column holds what is nested in the rows, so a row may have any number of its cells."""

    def __init__(self, name: str, *, inner: bool = False) -> None:
        self.name = name
        self.inner = inner
        self.count = 0
        self.values = Tally()
        self.kinds = Tally()  # text without its digits, and all numbers as one
        self.failures = failures.Failures(name)
        self.numeric = False
        self.ascending = True
        self.lowest: list[Extreme] = []
        self.highest: list[Extreme] = []
        self.sample: list[float] = []
        self.dates: list[str] = []  # the earliest and the latest
        self.date_rows: list[int] = []  # where those are
        self.numbers = 0  # how many cells have a size
        self.notation = Notation()

    def add(self, cells: Sequence[Cell], rows: Sequence[int]) -> None:
        for at in range(0, len(cells), BATCH):
            self._add(cells[at : at + BATCH], rows[at : at + BATCH])

    @property
    def is_sequence(self) -> bool:
        """It counts the rows or tells their time, as opposed to a measure that they are sorted by."""
        if not self.ascending or not self.sample:
            return self.ascending
        middle = self.sample[len(self.sample) // 2]
        return self.highest[0][0] - middle <= 4 * (middle - self.lowest[0][0])

    def is_asked(self, query: Query) -> bool:
        return bool(query) and not set(terms(self.name.rpartition(".")[2])).isdisjoint(query.terms)

    def _add(self, cells: Sequence[Cell], rows: Sequence[int]) -> None:
        if not self.count:
            self._classify(cells)
        self.count += len(cells)
        distinct = self.values.add(cells, rows)
        self.failures.add(cells, distinct, rows)
        if self.numeric:
            self._add_numbers(cells, distinct, rows)
        else:
            self._add_texts(cells, distinct, rows)

    def _classify(self, cells: Sequence[Cell]) -> None:
        filled = (cell for cell in cells if cell and isinstance(cell, str | bytes) and cell not in BLANKS)
        sample = list(islice(filled, 200))
        trial = Notation(sample)
        numbers = sum([trial.size(cell) is not None for cell in sample[:60]])
        self.numeric = numbers > len(sample[:60]) * 0.8 and not _VERSION.search(self.name)
        if self.numeric:
            self.notation = trial if trial.plain_sizes(sample) else Notation(dict.fromkeys(cells))
            self.values.most = FEW_VALUES  # more than that are measures, not codes
        if sample and all(isinstance(cell, str) and _DATE.match(cell) for cell in sample):
            self.dates = [str(sample[0])]

    def _add_texts(self, cells: Sequence[Cell], distinct: Collection[Cell], rows: Sequence[int]) -> None:
        if self.dates:
            dates = [cell for cell in distinct if isinstance(cell, str) and cell[:1].isdigit()]
            known = dict(zip(self.dates, self.date_rows, strict=False))
            dates += self.dates
            self.dates = [min(dates), max(dates)] if _sort_as_text(dates) else []
            self.date_rows = [
                known[date] if date in known else rows[cells.index(date)] for date in self.dates
            ]
        if not self.kinds.overflowed:
            self.kinds.add(_without_digits(cells, distinct), rows)

    def _add_numbers(self, cells: Sequence[Cell], values: Collection[Cell], rows: Sequence[int]) -> None:
        distinct = list(values)
        sizes = self.notation.plain_sizes(values)
        if sizes is None:
            found = {cell: self.notation.size(cell) for cell in distinct}
            distinct = [cell for cell, size in found.items() if size is not None]
            sizes = [size for size in found.values() if size is not None]
            kinds = {cell: cell if size is None else NUMBER for cell, size in found.items()}
            each = list(map(kinds.__getitem__, cells))
            self.numbers += each.count(NUMBER)
            self.kinds.add(each, rows)
        else:
            self.numbers += len(cells)
            self.kinds.counts[NUMBER] += len(cells)
        if not sizes:
            return
        self.ascending = self.ascending and len(sizes) > len(cells) / 2 and all(map(le, sizes, sizes[1:]))
        spread = 200 if self.count == len(cells) else 30
        sampled = [self.notation.size(cell) for cell in cells[:: len(cells) // spread + 1]]
        self.sample += [size for size in sampled if size is not None]
        ordered = sorted(sizes)

        def extremes(old: list[Extreme], new: list[float], sign: int) -> list[Extreme]:
            known = {size for size, _, _ in old}
            for size in sorted(known.union(new), reverse=sign > 0)[:EXTREMES]:
                if size not in known:
                    cell = distinct[sizes.index(size)]
                    old.append((size, rows[cells.index(cell)], cell))
            return sorted(old, key=lambda extreme: -sign * extreme[0])[:EXTREMES]

        most = 1 if self.ascending and len(cells) == BATCH else EXTREMES
        self.lowest = extremes(self.lowest, ordered[:most], -1)
        self.highest = extremes(self.highest, ordered[-most:], 1)


def _sort_as_text(dates: list[str]) -> bool:
    """Not with two ways of writing them, or in two time zones."""
    if len({date[4:5] for date in dates}) > 1:
        return False
    if _ZONE.search(dates[0]) or _ZONE.search(dates[-1]):
        return len({date[-5:] if date[-5:-4] in "+-" else date[-6:] for date in dates}) == 1
    return not dates[0].upper().endswith(("AM", "PM"))


def _without_digits(cells: Sequence[Cell], distinct: Collection[Cell]) -> Sequence[Cell]:
    if set(map(type, distinct)) == {str}:
        text = "\0".join(distinct)  # type: ignore[arg-type]
        if not _DIGIT.search(text):
            return cells
        if len(distinct) * 4 > len(cells):
            kinds = "\0".join(cells).translate(_NO_DIGITS).split("\0")  # type: ignore[arg-type]
            if len(kinds) == len(cells):
                return kinds
    kind_of = {cell: _kind(cell) for cell in distinct}
    return list(map(kind_of.__getitem__, cells))


def _kind(cell: Cell) -> Cell:
    if isinstance(cell, bytes):
        return NUMBER
    return cell.translate(_NO_DIGITS) if isinstance(cell, str) else cell
