"""Tell CSV and its relatives from other text with commas, and find the header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sift_cli.formats.table.shape import (
    LONGEST_TITLE,
    NOT_A_NAME,
    SUFFIXES,
    Shape,
    csv_records,
    is_figure,
    share,
)


def delimited(lines: Sequence[str], suffix: str) -> Shape | None:
    found = []
    middle = lines[len(lines) // 2 :][:12]
    for delimiter in "\t;|,":
        if sum([delimiter in line for line in middle]) * 4 >= len(middle):
            shape, agreement = _with_delimiter(lines, delimiter, suffix in SUFFIXES)
            if shape:
                # Decimal commas split evenly too, but leave the header with fewer cells.
                found.append((round(agreement, 1), shape.headed, -shape.body, shape))
    return max(found, key=lambda entry: entry[:3])[3] if found else None


def _with_delimiter(lines: Sequence[str], delimiter: str, named: bool) -> tuple[Shape | None, float]:
    records = list(csv_records(lines, delimiter))
    if len(records) < (2 if named else 3):
        return None, 0
    [(width, _)] = Counter([len(cells) for _, _, cells in records[-100:]]).most_common(1)
    first = _past_titles([cells for _, _, cells in records], width)
    if width < 2 or first >= min(LONGEST_TITLE, len(records)):
        return None, 0
    (header, body, names), rows = records[first], [cells for _, _, cells in records[first + 1 :]]
    agreement = sum([len(cells) == width for cells in rows]) / max(1, len(rows))
    headed = _are_names(names, rows)
    if len(rows) < (1 if named else 2) or agreement < (
        0.5 if named else 0.75 if headed and width > 2 else 0.9
    ):
        return None, 0
    if not named and not _looks_like_data(names, rows, delimiter, headed, lines):
        return None, 0
    if headed:
        return Shape(body, names, delimiter), agreement
    return Shape(header, [f"column {at + 1}" for at in range(width)], delimiter, headed=False), agreement


def _past_titles(rows: list[list[str]], width: int) -> int:
    """A spreadsheet pads its title with empty cells, and a row may lack the header's empty ones."""
    filled = [sum(map(bool, cells)) for cells in rows]
    enough = min(sorted(filled)[len(filled) // 2], max(2, width * 0.6))
    return next(
        (at for at, cells in enumerate(rows) if filled[at] >= enough and len(cells) >= width), len(rows)
    )


def _are_names(cells: list[str], rows: list[list[str]]) -> bool:
    figures = sum(map(is_figure, cells))
    years = all(map(_is_year, filter(is_figure, cells)))
    # One or two years are names only above figures that are no years.
    below = [cell for row in rows[:20] for name, cell in zip(cells, row, strict=False) if is_figure(name)]
    years = years and (figures > 2 or (figures < len(cells) and not any(map(_is_year, below))))
    repeated = any(
        cell and len(row) > at and row[at] == cell for row in rows[:3] for at, cell in enumerate(cells)
    )
    return (not figures or years) and not repeated and max(map(len, cells)) <= 120


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.startswith(("19", "20"))


def _looks_like_data(
    names: list[str], rows: list[list[str]], delimiter: str, headed: bool, lines: Sequence[str]
) -> bool:
    """Code, prose and messages have commas and tabs too."""
    if share(NOT_A_NAME.search, names) > 1 / 3:
        return False
    if headed and sum(map(bool, names)) < max(2, len(names) * 0.6):
        return False
    usual = rows[len(rows) // 2]
    columns = list(zip(*[row for row in rows if len(row) == len(usual)], strict=True))
    if sum(map(any, columns)) < 2:
        return False
    figures = sum([share(is_figure, column) > 0.8 for column in columns])
    spaced = delimiter != "\t" and share(lambda line: delimiter + " " in _unquoted(line), lines) > 0.5
    if not headed:
        return _is_regular(rows, columns[0]) and figures > 0 and (not spaced or figures == len(columns))
    terse = all(name.count(" ") < 4 for name in names)
    return (terse and figures > 0) or (not spaced and (terse or len(columns) > 2))


def _unquoted(line: str) -> str:
    return '"'.join(line.split('"')[::2])


def _is_regular(rows: list[list[str]], first_cells: Sequence[str]) -> bool:
    padded = any(cell != cell.strip() or "  " in cell for cell in rows[len(rows) // 2])
    return len(rows) >= 8 and len(first_cells) >= len(rows) * 0.98 and all(first_cells) and not padded
