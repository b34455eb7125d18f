"""Like elements as columns, so that they are chosen in the same way as the rows of a table."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.formats.shared.records.cells import ABSENT, NESTED, Cell
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.xml.tree import Element

_DEEPEST = 4
_MOST_COLUMNS = 200

# By path: the cells, and the record that each is in.
Cells = dict[str, tuple[list[Cell], list[int]]]


def columns(elements: Sequence[Element], rows: Sequence[int]) -> list[Column]:
    cells: Cells = {}
    for row in rows:
        _collect(elements[row], "", row, cells, 0)
    found = []
    for path, (values, owners) in cells.items():
        own = dict(zip(owners, values, strict=True))
        column = Column(path, inner=len(own) < len(values))
        if column.inner or len(own) == len(rows):
            column.add(values, owners)
        else:
            column.add([own.get(row, ABSENT) for row in rows], rows)
        found.append(column)
    return found


def _collect(element: Element, path: str, row: int, cells: Cells, depth: int) -> None:
    for name, value in _own_cells(element, path):
        if name in cells or len(cells) < _MOST_COLUMNS:
            values, owners = cells.get(name) or cells.setdefault(name, ([], []))
            values.append(value)
            owners.append(row)
    for child in element.children if depth < _DEEPEST else ():
        name = f"{path}.{child.tag}" if path else child.tag
        if child.children or child.attributes or name not in cells:
            _collect(child, name, row, cells, depth + 1)
        else:  # most are plain values, and are spared the call
            values, owners = cells[name]
            values.append(child.text.strip())
            owners.append(row)


def _own_cells(element: Element, path: str) -> list[tuple[str, Cell]]:
    attributes, text = element.attributes, element.text.strip()
    if path and text and len(attributes) == 1 and (key := attributes.get("name") or attributes.get("key")):
        return [(path[: path.rfind(".") + 1] + key, text)]  # `<field name="id">7`
    found: list[tuple[str, Cell]] = [
        (f"{path}.{name}" if path else name, value) for name, value in attributes.items()
    ]
    if text or path:
        found.append((path, text or (NESTED if attributes or element.children else "")))
    return found


def name_of(element: Element, path: str) -> str:
    """A record's cell in one column."""
    cells: Cells = {}
    _collect(element, "", 0, cells, 0)
    value = cells[path][0][0] if path in cells else ""
    return value if isinstance(value, str) else ""
