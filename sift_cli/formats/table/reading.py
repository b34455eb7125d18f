"""Read a table's records into column statistics, a batch of lines at a time."""

from __future__ import annotations

import csv
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import add

from sift_cli.core.patterns import positions, with_line_numbers
from sift_cli.core.source import Source
from sift_cli.formats.shared.records.cells import is_total_label
from sift_cli.formats.shared.records.column import BATCH, Column
from sift_cli.formats.table.shape import Shape, is_ruler

_BATCH_CELLS = 400_000
_MOST_TOTALS = 0.2  # of the rows. More often than that, the word is a category
_LAST_LINES = 6


class Table:
    """A record is known by its first line. `strays` have another number of cells. `totals` are no `rows`."""

    def __init__(self, source: Source, shape: Shape) -> None:
        self.lines = source.lines
        self.shape = shape
        self.totals = self._labelled_totals(source.text)
        self._read()
        if sums := [self.rows[at] for at in (0, -1) if len(self.rows) >= 5 and self._is_a_sum(self.rows[at])]:
            self.totals += sums
            self._read()

    def end(self, row: int) -> int:
        return self.ends.get(row, row + 1)

    def owner(self, line: int) -> int:
        """The record that holds a line, or else that line."""
        row = self.rows[bisect_right(self.rows, line) - 1]
        return row if row <= line < self.end(row) else line

    def heading(self, row: int) -> list[int]:
        """The line that a row belongs under: a title among the rows, or the last row that names its group."""
        above = bisect_left(self._headings, row)
        return [] if self._names_a_group(row) else self._headings[above - 1 : above]

    @cached_property
    def _is_grouped(self) -> bool:
        """As with merged cells, the first column is filled only where it changes."""
        first = self.columns[0]
        return bool(self.cells(self.rows[0])[0]) and first.kinds.counts[""] * 2 > first.count

    def _names_a_group(self, row: int) -> bool:
        return self._is_grouped and bool(self.cells(row)[0])

    @cached_property
    def _headings(self) -> list[int]:
        groups = list(filter(self._names_a_group, self.rows)) if self._is_grouped else []
        return sorted(groups + [row for row in self.strays if sum(map(bool, self.cells(row))) == 1])

    def text(self, row: int) -> str:
        return "\n".join(self.lines[row : self.ends[row]]) if row in self.ends else self.lines[row]

    def cells(self, row: int) -> list[str]:
        line, delimiter = self.lines[row], self.shape.delimiter
        is_plain = delimiter and '"' not in line and delimiter + " " not in line
        return self._padded(line.split(delimiter) if is_plain else next(self._split(row))[1])

    def columns_of(self, rows: Sequence[int]) -> list[Column]:
        columns = self._new_columns()
        for start in range(0, len(rows), self._batch):
            batch = rows[start : start + self._batch]
            for column, cells in zip(columns, zip(*map(self.cells, batch), strict=True), strict=True):
                column.add(cells, batch)
        return columns

    def _new_columns(self) -> list[Column]:
        return [Column(name or f"column {at + 1}") for at, name in enumerate(self.shape.names)]

    def _padded(self, cells: list[str]) -> list[str]:
        width = len(self.shape.names)
        return cells if len(cells) == width else (cells + [""] * width)[:width]

    def _labelled_totals(self, text: str) -> list[int]:
        """Subtotals may stand anywhere. Other words for a total are only looked for at the ends."""
        body, lines = self.shape.body, self.lines
        hits = sorted(positions(text, "otal") + positions(text, "OTAL"))
        is_rare = len(hits) <= len(lines) * _MOST_TOTALS
        likely = {line for line, _ in with_line_numbers(text, hits if is_rare else []) if line >= body}
        rows = range(body, len(lines))
        likely.update(rows[:1], rows[-_LAST_LINES:] if is_rare else rows[-2:])
        totals = [line for line in sorted(likely) if _is_total(self.shape.cells(lines[line]))]
        if totals and len(rows) > 5 * _LAST_LINES and totals[0] in rows[-_LAST_LINES:]:
            # Below the only total stand a count, an average or a tax, in whatever words.
            return [line for line in range(totals[0], len(lines)) if not is_ruler(lines[line])]
        return totals

    def _is_a_sum(self, row: int) -> bool:
        """In any language, a row whose figure is the sum of all the others is a total."""
        for at, column in enumerate(self.columns):
            if len(column.highest) < 2 or column.highest[0][1] != row:
                continue
            figure, size = column.highest[0][0], column.notation.size
            if 0 < column.highest[1][0] * 1.2 < figure:
                total = sum([size(self.cells(other)[at]) or 0 for other in self.rows if other != row])
                # Figures may be rounded, and a row with an empty label may sum up more rows than these.
                is_far = figure > column.highest[1][0] * 10
                slack = (0.5 if "" in self.cells(row) else 0.05) if is_far else 0.002
                if abs(total - figure) <= figure * slack:
                    return True
        return False

    def _read(self) -> None:
        self.columns = self._new_columns()
        self.rows = array("q")
        self.strays: list[int] = []
        self.ends: dict[int, int] = {}  # the line after each record that has several
        self._batch = max(100, min(BATCH, _BATCH_CELLS // len(self.columns)))
        self.totals.sort()
        at = self.shape.body
        while at < len(self.lines):
            at = self._read_plain(at) or self._read_any(at)

    def _read_plain(self, start: int) -> int:
        """A batch without quotes or odd lines splits in one call. Returns its end, or 0 for any other."""
        delimiter, width = self.shape.delimiter, len(self.columns)
        batch = self.lines[start : start + self._batch]
        text = delimiter.join(batch)
        if not delimiter or '"' in text or delimiter + " " in text or delimiter * (width - 1) in batch:
            return 0
        has_totals = bisect_left(self.totals, start) < bisect_left(self.totals, start + len(batch))
        if has_totals or set(map(str.count, batch, repeat(delimiter))) != {width - 1}:
            return 0
        cells = text.split(delimiter)
        self._add([cells[at::width] for at in range(width)], range(start, start + len(batch)))
        return start + len(batch)

    def _read_any(self, start: int) -> int:
        width, totals = len(self.columns), set(self.totals)
        rows, records = [], []
        row = start
        for end, cells in self._split(start):
            if end > row + 1:
                self.ends[row] = end
            if row in totals:
                pass
            elif len(cells) == width and any(cells) and cells != self.shape.names:
                rows.append(row)
                records.append(cells)
            elif any(map(str.strip, cells)):
                if self._fits(cells):
                    rows.append(row)
                    records.append(self._padded(cells))
                elif cells != self.shape.names:
                    self.strays.append(row)
            row = end
            if row >= start + self._batch:
                break
        if rows:
            self._add(list(zip(*records, strict=True)), rows)
        return row

    def _fits(self, cells: list[str]) -> bool:
        """Some writers leave out a row's last empty cells, and some add more."""
        width, named = len(self.columns), sum(map(bool, self.shape.names))
        is_ragged = len(cells) != width and bool(self.shape.delimiter)
        return is_ragged and len(cells) > max(1, named / 2) and not any(cells[width:])

    def _split(self, start: int) -> Iterator[tuple[int, list[str]]]:
        """The end and the cells of each record from line `start` on."""
        lines, delimiter = self.lines, self.shape.delimiter
        while start < len(lines):
            if not delimiter:
                yield start + 1, [] if is_ruler(lines[start]) else self.shape.split(lines[start])
                start += 1
                continue
            first = start
            rest = map(add, map(lines.__getitem__, range(start, len(lines))), repeat("\n"))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
            try:
                for cells in reader:
                    start = first + reader.line_num
                    yield start, cells
            except csv.Error:  # a quote that is only a quote, and must not swallow the lines after it
                start += 1
                yield start, lines[start - 1].split(delimiter)

    def _add(self, cells: Sequence[Sequence[str]], rows: Sequence[int]) -> None:
        self.rows.extend(rows)
        for column, values in zip(self.columns, cells, strict=True):
            column.add(values, rows)


def _is_total(cells: list[str]) -> bool:
    """`Total`, or `North total` with the cells that would name a record left empty."""
    cells = [cell.strip() for cell in cells]
    if any(map(is_total_label, [*cells[:3], *cells[-1:]])):
        return True
    words = next(filter(None, cells), "").split()
    return "" in cells and any(map(is_total_label, words[:1] + words[-1:]))
