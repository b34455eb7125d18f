"""One group of like objects as a table: what they share, a header, and a row for each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain, groupby

from sift_cli.core.patterns import lazy
from sift_cli.formats.json import fields
from sift_cli.formats.json.collection import Collection, Place, mean_tokens
from sift_cli.formats.json.fields import Field, Path, path_name, step_name
from sift_cli.formats.json.sheet import Items, Notes
from sift_cli.formats.json.strings import LONG
from sift_cli.formats.json.values import Value, dump, quoted, size
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.cells import ABSENT, NESTED, is_total_label
from sift_cli.formats.shared.records.choose import AN_ERROR, WANTED, Reason
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.summary import naming_column, summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.formats.json.layout import Layout

_BARE = lazy(r'[^\s"\\,;{}\[(][^"\\,;{}]*(?<!\s)')
_OTHER_TYPE = lazy(r"true|false|null|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|stringified\(.*")
_LONGEST_SHARED = 256
_LONGEST_FRAME = 400
_USUAL = 0.8
_MOST_SPELLED_OUT = 2


def cell_text(text: str) -> str:
    """A string needs quotes only if it could be read as anything else."""
    bare = _BARE.fullmatch(text) and text.isprintable() and not _OTHER_TYPE.fullmatch(text)
    return text if bare else quoted(text)


class Table:
    def __init__(self, layout: Layout, collection: Collection, rows: Sequence[int], is_stream: bool) -> None:
        self.layout = layout
        self.collection = collection
        self.rows = rows
        self._to_spell_out = _MOST_SPELLED_OUT if is_stream and not layout.every_item else 0
        records = collection.items if isinstance(rows, range) else [collection.items[row] for row in rows]
        self.constant: list[Field] = []
        self.varying: list[Field] = []
        self.usual: dict[Field, Value] = {}  # a row names these fields only where it differs
        for field in fields.fields(records, layout.parser):
            common, count = _commonest(field.cells)
            short = size(common, _LONGEST_SHARED) <= _LONGEST_SHARED
            if count == len(rows) and (short or (layout.every_item and type(common) is not str)):
                self.constant.append(field)
                continue
            self.varying.append(field)
            # An exception repeats the field's name, which must cost less than the cells that it saves.
            exceptions = (len(rows) - count) * (len(path_name(field.path)) + 2)
            if short and count >= len(rows) * _USUAL and exceptions < count * size(common, 99) * 2:
                self.usual[field] = common
        self.listed = [field for field in self.varying if field not in self.usual]

    def write(self, title: str, items: Items, *, indexed: bool) -> None:
        """Leaves the table's frame open."""
        collection, rows, sheet = self.collection, self.rows, self.layout.sheet
        places, notes = self._choose()
        indexed = (
            indexed or collection.keyed or len(places) < len(rows) or not self.listed or self._repeats_text()
        )
        sparse = any(ABSENT in field.cells for field in self.listed)
        title += ", shown as a table; an empty cell means no such key:" if sparse else ", shown as a table:"
        sheet.open(title, items, collection.place.reason)
        shared = _assignments({field: field.cells[0] for field in self.constant})
        if len(shared) > _LONGEST_FRAME and not collection.place.pinned:  # a wanted row goes first
            hidden = Items(len(self.constant), "shared field", None)
            sheet.remark(f"every row has: {shared}", collection.place.reason, hidden)
        elif shared:
            sheet.frame(f"every row has: {shared}")
        if usual := _assignments(self.usual):
            sheet.frame(f"unless a row says otherwise: {usual}")
        header = ["(key)" if collection.keyed else "#"] if indexed else []
        header += [_braced([(field.path, "") for field in self.listed])] if self.listed else []
        sheet.frame("columns: " + ",".join(header))
        for index, run in collection.runs(rows, places, "row", notes.names):
            if index < 0:
                sheet.hide(run)
            else:
                self._row(index, places[rows[index]], run, indexed)
        sheet.summarise(notes, collection.place.reason)

    def _repeats_text(self) -> bool:
        """Then a row points at an earlier one, by its index."""
        cells = chain.from_iterable([field.cells for field in self.listed] if self.layout.every_item else ())
        texts = [cell for cell in cells if type(cell) is str and len(cell) > LONG]
        return len(set(texts)) < len(texts)

    def _choose(self) -> tuple[dict[int, Place], Notes]:
        collection = self.collection
        if self.layout.every_item:
            return collection.every(self.rows), Notes()
        row_tokens = 2 + sum([mean_tokens(_present(field.cells)) for field in self.listed])
        row_tokens += mean_tokens(collection.steps) if collection.keyed else 0
        totals = [self.rows[at] for at in (0, -1) if self._is_total(at)]
        rows = [row for row in self.rows if row not in totals] if totals else self.rows
        columns = self._columns(rows)
        places, counts = collection.some(rows, columns, self._columns, row_tokens, cell_text)
        for row in totals:
            places[row] = collection.place.child(collection.steps[row], row, Reason(WANTED, "a total"))
        places = dict(sorted(places.items()))
        if len(places) == len(self.rows) and len(rows) * row_tokens <= collection.place.room:
            return places, Notes()
        told = counted(len(rows), "row") + (", without totals" if totals else "")
        about = summary(columns, told, cell_text, collection.aim.query)
        return places, Notes(list(map(cell_text, self._names(columns, row_tokens))), counts, about)

    def _is_total(self, index: int) -> bool:
        labels = [
            self.collection.steps[self.rows[index]],
            *[field.cells[index] for field in self.varying[:2]],
        ]
        others = [field.cells[1] for field in self.varying[:2]]
        return any(map(is_total_label, labels)) and not any(map(is_total_label, others))

    def _columns(self, rows: Sequence[int]) -> list[Column]:
        spread = self.varying
        if rows is not self.rows:
            indexes = [bisect_left(self.rows, row) for row in rows]
            parts = [list(map(field.cells.__getitem__, indexes)) for field in spread]
            spread = [
                Field(old.path, new, set(map(type, new))) for old, new in zip(spread, parts, strict=True)
            ]
        return fields.columns(spread, rows, self.layout.parser)

    def _names(self, columns: list[Column], row_tokens: float) -> Sequence[str]:
        collection = self.collection
        if collection.keyed or collection.is_narrowed:
            return collection.key_names(self.rows, row_tokens)
        column = naming_column(columns, row_tokens, collection.place.room)
        named = [field for field in self.varying if column and path_name(field.path) == column.name]
        return list(map(str, named[0].cells)) if named else []

    def _row(self, index: int, place: Place, items: Items, indexed: bool) -> None:
        step = self.collection.steps[self.rows[index]]
        record = self.collection.items[self.rows[index]]
        cells = [cell_text(step) if isinstance(step, str) else str(step)] if indexed else []
        exceptions: list[tuple[Path, str]] = []
        blocks: list[tuple[Path, Value, Place]] = []
        for field in self.varying:
            value = field.cells[index]
            if field in self.usual and value == self.usual[field]:
                continue
            if size(value, 100) <= 100:
                text = "" if value is ABSENT else _text(value)
            else:
                inner = self._place(field.path, record, place)
                inline = self.layout.inline(value, inner)
                if inline is None:
                    blocks.append((field.path, value, inner))
                whole = type(value) is str and inline == quoted(value)
                text = cell_text(value) if whole else inline or "(below)"
            if field in self.usual:
                path = field.path if text else self._missing(field.path, record)
                if (path, "=(absent)") not in exceptions:
                    exceptions.append((path, "=" + (text or "(absent)")))
            else:
                cells.append(text)
        # A logged error that fits the columns so badly is easier to read with its keys.
        if exceptions and blocks and self._to_spell_out and place.reason.why == AN_ERROR:
            self._to_spell_out -= 1
            self.layout.value(f"#{step}: ", record, "", place, items)
            return
        text = ",".join(cells) + (f"; {_braced(exceptions)}" if exceptions else "")
        self.layout.sheet.open(text or "(absent)", items, place.reason)
        for path, value, inner in blocks:
            self.layout.value(f" {path_name(path)}=", value, "", inner, Items(1, "value", inner.pointer))
        self.layout.sheet.close()

    def _missing(self, path: Path, value: Value) -> Path:
        """The start of `path` up to the first key that a record lacks."""
        for depth, step in enumerate(path):
            if isinstance(step, str) and type(value) is tuple:
                if step not in value[0]:
                    return path[: depth + 1]
                value = value[value[0].index(step) + 1]
            elif step is None and type(value) is str:
                value = self.layout.parser.opened(value)
            elif isinstance(step, int) and type(value) is list and value:
                value = value[step]
            else:
                break
        return path

    def _place(self, path: Path, value: Value, place: Place) -> Place:
        for step in path:
            if step is None:
                value = self.layout.parser.opened(value)
            else:
                position = value[0].index(step) if isinstance(step, str) else step
                value, place = value[position + isinstance(step, str)], place.child(step, position)
        return place


def _assignments(values: dict[Field, Value]) -> str:
    return _braced(
        [(field.path, "=" + _text(value)) for field, value in values.items() if value not in (ABSENT, NESTED)]
    )


def _present(cells: Sequence[Value]) -> list[Value]:
    return [b"" if cell in (ABSENT, NESTED) else cell for cell in cells[:: len(cells) // 24 + 1]]


def _text(value: Value) -> str:
    if value is NESTED:
        return "{..}"
    return cell_text(value) if type(value) is str else dump(value)


def _commonest(cells: Sequence[Value]) -> tuple[Value, int]:
    """The value that most cells hold, if one does. Arrays can't be hashed, so a sample votes."""
    sample = cells[:: len(cells) // 15 + 1]
    common = max(sample, key=sample.count)
    return common, cells.count(common) if sample.count(common) * 2 > len(sample) else 0


def _braced(entries: Sequence[tuple[Path, str]], depth: int = 0) -> str:
    """Paths that start alike say that once: `req.{method,url}`."""
    parts = []
    for steps, group in groupby(entries, lambda entry: entry[0][depth : depth + 1]):
        same = list(group)
        first, last = same[0][0], same[-1][0]
        end = depth + len(steps)
        while end < min(len(first), len(last)) and first[end] == last[end]:
            end += 1
        name = "".join(map(step_name, first[depth:end])).removeprefix(".")
        if len(first) == end:  # a value of its own, before those that are spread
            parts.append(name + same.pop(0)[1])
        if len(same) == 1:
            parts.append("".join(map(step_name, same[0][0][depth:])).removeprefix(".") + same[0][1])
        elif same:
            parts.append(f"{name}.{{{_braced(same, end)}}}")
    return ",".join(parts)
