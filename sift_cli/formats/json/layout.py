"""Write values as rows of minified JSON, with tables for like records."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from sift_cli.core.plan import PIN, Job
from sift_cli.formats.json import fields, strings
from sift_cli.formats.json.collection import CHARS_PER_TOKEN, Collection, Place, mean_tokens
from sift_cli.formats.json.pointer import printable
from sift_cli.formats.json.sheet import Items, Notes, Sheet, note
from sift_cli.formats.json.tables import Table, cell_text
from sift_cli.formats.json.values import CONTAINERS, Parser, Value, children, dump, quoted, size
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import Reason
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.summary import summary

ROW_CHARS = strings.LONG
_DEEPEST = 24
_LEAST_ROOM = 20
_FEW_MEMBERS, _MOST_MEMBERS = 12, 60
_ENVELOPE = Reason(6, "a short top-level member")  # a status, a total, the next page


class Layout:
    """With `every_item`, nothing goes but the strings' characters past `longest_string`, and blobs."""

    def __init__(self, parser: Parser, job: Job, *, every_item: bool, longest_string: float = inf) -> None:
        self.parser = parser
        self.job = job
        self.every_item = every_item
        self.longest_string = longest_string
        self.long_strings: dict[str, str] = {}  # with the pointer of each one's first place
        self.aim = Aim(job)
        self.sheet = Sheet()

    def inline(self, value: Value, place: Place) -> str | None:
        """The value on one line, unless it needs rows of its own."""
        if type(value) is str:
            if (inner := self._opened(value, place)) is not None:
                text = self.inline(inner, place)
                return None if text is None else f"stringified({text})"
            return quoted(value) if len(value) <= strings.LONG else self._long_string(value, place)
        if type(value) not in CONTAINERS or size(value, ROW_CHARS) <= ROW_CHARS:
            return dump(value)
        if place.depth <= _DEEPEST and (place.room >= _LEAST_ROOM or place.pinned is not None):
            return None
        most = place.room * CHARS_PER_TOKEN
        if place.pinned is not None or size(value, most) <= most:
            return dump(value)
        self.sheet.clipped = True
        keyed = type(value) is tuple
        hidden = note(Items(len(value) - keyed, "key" if keyed else "item", place.pointer), "in")
        return f"{{[... {hidden}]}}" if keyed else f"[[... {hidden}]]"

    def _long_string(self, text: str, place: Place) -> str | None:
        if not self.every_item:
            return self._preview(text, place) or quoted(text)
        if (first := self.long_strings.setdefault(text, place.pointer)) != place.pointer:
            return f"(same as {printable(first)})"
        return self._preview(text, place) or (None if strings.as_block(text) else quoted(text))

    def _preview(self, text: str, place: Place) -> str | None:
        chars = place.chars
        if self.every_item and (self.job.lossless or not self.job.careful or not strings.is_blob(text)):
            chars = self.longest_string
            if len(text) <= chars:
                return None
        keep = None if place.pinned is None else self.job.keep
        # Careful output may be all that the reader wants, even a long token or a line of minified code.
        is_opaque = strings.is_blob(text) if self.aim.fill else strings.is_opaque(text)
        shown = strings.preview(text, place.pointer, 0 if is_opaque else max(1, chars), self.job.query, keep)
        self.sheet.clipped |= shown is not None
        return shown

    def _opened(self, text: str, place: Place) -> Value:
        # A pin that only the escaped form holds would be lost by opening it.
        return None if place.pinned == {} or place.depth > _DEEPEST else self.parser.opened(text)

    def value(self, before: str, value: Value, after: str, place: Place, items: Items) -> None:
        text = self.inline(value, place)
        if text is not None:
            self.sheet.add(before + text + after, items, place.reason)
            return
        if type(value) is str and self._opened(value, place) is None:
            opening, *lines, closing = strings.as_block(value)
            self.sheet.open(before + opening, items, place.reason)
            for line in lines:
                self.sheet.frame(line)
            self.sheet.close(closing + after)
            return
        if type(value) is str:
            before, value, after = before + "stringified(", self._opened(value, place), ")" + after
        keyed = type(value) is tuple
        collection = Collection(children(value), value[0] if keyed else range(len(value)), place, self.aim)
        self.container(before, collection, "{}" if keyed else "[]", after, items)

    def container(self, before: str, collection: Collection, brackets: str, after: str, items: Items) -> None:
        """Without `brackets`, the collection is values that follow one another."""
        count = len(collection.items)
        groups, rest = fields.groups(collection.items)
        # An object's members have an order and a meaning of their own, unless nearly all are alike.
        unlike = len(rest) * 4 > count or (len(groups) > 1 and count <= _MOST_MEMBERS)
        if collection.keyed and (unlike or len(set(collection.steps)) < count):
            groups, rest = [], range(count)
        opening, closing = before + brackets[:1], brackets[1:] + after
        noun = "member" if collection.keyed else "item" if brackets else "JSON value"
        sheet, reason = self.sheet, collection.place.reason
        if not groups:
            sheet.open(opening, items, reason)
            self._entries(collection, rest, "," if brackets else "", indexed=False)
        elif len(groups) == 1 and not rest:
            title = opening + counted(count, noun if not brackets or collection.keyed else "object")
            Table(self, collection, groups[0], not brackets).write(title, items, indexed=False)
        else:
            sheet.open(f"{opening}{counted(count, noun)}, grouped by shape:", items, reason)
            for rows in groups:
                first = collection.place.child(collection.steps[rows[0]], -1).pointer
                Table(self, collection, rows, not brackets).write(
                    counted(len(rows), "object"), Items(len(rows), "row", first), indexed=True
                )
                sheet.close()
            if rest:
                sheet.frame(f"{counted(len(rest), 'other')}:")
                self._entries(collection, rest, "", indexed=True)
        sheet.close(closing)

    def _entries(self, collection: Collection, rows: Sequence[int], comma: str, *, indexed: bool) -> None:
        """Children as JSON. Short neighbours share a row."""
        sheet = self.sheet
        noun = "key" if collection.keyed else "item"
        places, notes = self._choose(collection, rows, noun)
        envelope = collection.keyed and not collection.place.depth and len(rows) <= _MOST_MEMBERS
        shared: tuple[Items, Place] | None = None
        for index, items in collection.runs(rows, places, noun, notes.names):
            if index < 0:
                sheet.hide(items)
                shared = None
                continue
            row = rows[index]
            step, place, value = collection.steps[row], places[row], collection.items[row]
            before = f"{quoted(step)}:" if isinstance(step, str) else f"#{step}: " if indexed else ""
            after = comma if index < len(rows) - 1 else ""
            text = self.inline(value, place)
            if text is None:
                self.value(before, value, after, place, items)
                shared = None
            elif shared and comma and _alike(shared[1], place) and len(sheet.rows[-1] + text) < ROW_CHARS:
                sheet.rows[-1] += before + text + after
                shared[0].count += 1
                shared[0].names = ()
            else:
                brief = envelope and len(text) < 80 and place.pinned is None
                sheet.add(before + text + after, items, _ENVELOPE if brief else place.reason)
                shared = items, place
        sheet.summarise(notes, collection.place.reason)

    def _choose(
        self, collection: Collection, rows: Sequence[int], noun: str
    ) -> tuple[dict[int, Place], Notes]:
        room = collection.place.room
        if self.every_item or len(rows) < fields.FEWEST_ROWS:
            return collection.every(rows), Notes()
        cells = collection.items if isinstance(rows, range) else [collection.items[row] for row in rows]
        kinds = set(map(type, cells))
        row_tokens = mean_tokens(cells) + (mean_tokens(collection.steps) if collection.keyed else 0)
        if collection.keyed and _are_settings(collection, len(rows), kinds, row_tokens):
            return collection.every(rows), Notes()
        if collection.is_small(len(rows) * row_tokens):
            return collection.every(rows), Notes()

        def columns_of(some: Sequence[int]) -> list[Column]:
            own = cells if some is rows else [collection.items[row] for row in some]
            return fields.columns([fields.Field((), own, kinds)], some, self.parser)

        columns = columns_of(rows)
        places, counts = collection.some(rows, columns, columns_of, row_tokens, cell_text)
        if len(places) == len(rows) and len(rows) * row_tokens <= room:
            return places, Notes()
        names = list(map(cell_text, collection.key_names(rows, row_tokens)))
        return places, Notes(
            names, counts, summary(columns, counted(len(rows), noun), cell_text, self.job.query)
        )


def _are_settings(collection: Collection, count: int, kinds: set[type], row_tokens: float) -> bool:
    """Members that each mean something else, so that none speaks for another."""
    room, is_mixed = collection.place.room, len(kinds - {type(None)}) > 1
    if not collection.is_narrowed:
        return count <= _MOST_MEMBERS or (is_mixed and count * 4 < room)
    if is_mixed:
        return count <= _MOST_MEMBERS or count * 16 < room
    return count <= _FEW_MEMBERS or (count <= _MOST_MEMBERS and count * row_tokens < room)


def _alike(first: Place, second: Place) -> bool:
    return first.reason.tier == second.reason.tier != PIN
