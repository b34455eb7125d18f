"""Read a table's records into column statistics, a batch of lines at a time."""

from __future__ import annotations

import csv
from array import array
from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import add

from sift_cli.formats.shared.records.column import BATCH, Column
from sift_cli.formats.table.shape import Shape, is_ruler

_BATCH_CELLS = 400_000


class Records:
    """A record is known by its first line. `strays` are those with another number of cells."""

    def __init__(self, lines: list[str], shape: Shape) -> None:
        self.lines = lines
        self.shape = shape
        self.columns = [Column(name or f"column {at + 1}") for at, name in enumerate(shape.names)]
        self.rows = array("q")
        self.strays: list[int] = []
        self.ends: dict[int, int] = {}  # the line after each record that has several
        self._batch = max(100, min(BATCH, _BATCH_CELLS // len(self.columns)))
        at = shape.body
        while at < len(lines):
            at = self._read_plain(at) or self._read_any(at)

    def end(self, row: int) -> int:
        return self.ends.get(row, row + 1)

    def cells(self, row: int) -> list[str]:
        return next(self._split(row))[1]

    def _read_plain(self, start: int) -> int:
        """A batch without quotes or odd lines splits in one call. Returns its end, or 0 for any other."""
        delimiter, width = self.shape.delimiter, len(self.columns)
        batch = self.lines[start : start + self._batch]
        text = delimiter.join(batch)
        if not delimiter or '"' in text or delimiter + " " in text or delimiter * (width - 1) in batch:
            return 0
        if set(map(str.count, batch, repeat(delimiter))) != {width - 1}:
            return 0
        cells = text.split(delimiter)
        self._add([cells[at::width] for at in range(width)], range(start, start + len(batch)))
        return start + len(batch)

    def _read_any(self, start: int) -> int:
        width = len(self.columns)
        rows, records = [], []
        row = start
        for end, cells in self._split(start):
            if end > row + 1:
                self.ends[row] = end
            if len(cells) == width and any(cells):
                rows.append(row)
                records.append(cells)
            elif any(map(str.strip, cells)):
                if self._fits(cells):
                    rows.append(row)
                    records.append((cells + [""] * width)[:width])
                else:
                    self.strays.append(row)
            row = end
            if row >= start + self._batch:
                break
        if rows:
            self._add(list(zip(*records, strict=True)), rows)
        return row

    def _fits(self, cells: list[str]) -> bool:
        """Some writers leave out a row's last empty cells, and some add more."""
        width = len(self.columns)
        return len(cells) > max(1, width / 2) and not any(cells[width:]) and bool(self.shape.delimiter)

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
