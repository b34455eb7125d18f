"""JSON beside an earlier version: the records and values that changed, each at its pointer."""

from __future__ import annotations

from collections import Counter

from sift_cli.core import pins
from sift_cli.core.earlier import Earlier, no_longer_appear
from sift_cli.core.plan import BODY, NAME, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.json.document import Document
from sift_cli.formats.json.values import Value, dump, size

_NAMING_KEYS = ("id", "name", "key", "uid", "uuid", "path", "number", "Id", "ID", "Name", "metadata")
_SMALL_RECORD = 400  # characters; it is shown whole
_BRIEF = 120
_MOST_CHANGED = 0.7  # of the input's size


def plan(source: Source, earlier: Earlier, room: float) -> Plan | None:
    new, old = Document(source.text), Document(earlier.text)
    if not (new.values and old.values):
        return None
    changes = _Changes()
    if len(new.values) == len(old.values) == 1:
        changes.compare(new.values[0], old.values[0], "", "")
    else:
        changes.compare(new.values, old.values, "", "")
    rows = [line for text in new.texts.values() for line in text.split("\n")] + changes.rows
    if sum(map(len, rows)) > _MOST_CHANGED * len(source.text):
        return None
    kept = [source.text[start:end] for start, end, _ in pins.of(source)]
    if not all(any(text in row for row in rows) or text in earlier.text for text in kept):
        return None
    view = Plan(source, rows, free=True)
    view.lossy = view.extracted = True
    view.selector = "--pointer P"
    view.units = [
        Unit((row,), BODY if len(rows[row]) > _SMALL_RECORD else NAME, "changed") for row in range(len(rows))
    ]
    view.describe = lambda start, end: f"{end - start} more changes"
    rest = f"all else as in {earlier.name}: {changes.unchanged} unchanged"
    view.remarks.append(
        f"[... {rest if changes.rows or changes.gone else f'the same JSON as in {earlier.name}'}]"
    )
    view.remarks += no_longer_appear(changes.gone, earlier, room)
    return view


class _Changes:
    def __init__(self) -> None:
        self.rows: list[str] = []
        self.gone: list[str] = []
        self.unchanged = 0

    def compare(self, new: Value, old: Value, pointer: str, record: str) -> None:
        """`record` names the nearest record around the values."""
        if new == old:
            self.unchanged += 1
        elif type(new) is type(old) is tuple:
            self._objects(_members(new), _members(old), pointer, record)
        elif type(new) is type(old) is list:
            self._arrays(new, old, pointer, record)
        else:
            self._show(pointer, record, new, f"was {_brief(old)}")

    def _show(self, pointer: str, record: str, value: Value, remark: str) -> None:
        self.rows.append(f"{dump(pointer)[1:-1]}{record and f' in {record}'}: {dump(value)} ({remark})")

    def _objects(self, new: dict[str, Value], old: dict[str, Value], pointer: str, record: str) -> None:
        for key, value in new.items():
            if key in old:
                self.compare(value, old[key], _under(pointer, key), record)
            else:
                self._show(_under(pointer, key), record, value, "new")
        where = record and f" in {record}"
        self.gone += [dump(_under(pointer, key))[1:-1] + where for key in old if key not in new]

    def _arrays(self, new: list[Value], old: list[Value], pointer: str, record: str) -> None:
        spare = Counter(map(repr, old))
        differing = [index for index, item in enumerate(new) if not _take(spare, repr(item))]
        left = [item for item in old if _take(spare, repr(item))]
        self.unchanged += len(new) - len(differing)
        if not (differing or left):
            return self._show(pointer, record, new, "in another order")
        names = Counter(map(_name, old))
        by_name = {name: item for item in left if (name := _name(item)) and names[name] == 1}
        for index in differing:
            item, name = new[index], _name(new[index])
            before = by_name.pop(name, None)
            if before is None:
                self._show(f"{pointer}/{index}", record, item, "new")
            elif size(item, _SMALL_RECORD) <= _SMALL_RECORD:
                members = _members(item)
                was = [
                    f"{dump(key)}:{_brief(value)}"
                    for key, value in _members(before).items()
                    if members.get(key, ()) != value
                ]
                self._show(
                    f"{pointer}/{index}", record, item, f"was {','.join(was)}" if was else "has more members"
                )
            else:
                self.compare(item, before, f"{pointer}/{index}", name)
        self.gone += [*by_name, *(_brief(item) for item in left if not _name(item) or names[_name(item)] > 1)]
        return None


def _take(spare: Counter[str], item: str) -> bool:
    if spare[item] <= 0:
        return False
    spare[item] -= 1
    return True


def _members(value: Value) -> dict[str, Value]:
    return dict(zip(value[0], value[1:], strict=True))


def _name(value: Value) -> str:
    """What tells a record from its neighbours, as in `name="web-1"`, or nothing."""
    members = _members(value) if type(value) is tuple else {}
    key = next((key for key in (*_NAMING_KEYS, *members) if key in members), None)
    if key is None or type(members[key]) is list:
        return ""
    if type(members[key]) is tuple:
        inner = _members(members[key])
        return f"name={dump(inner['name'])}" if "name" in inner else _name(members[key])
    return f"{dump(key)[1:-1]}={_brief(members[key])}"


def _under(pointer: str, key: str) -> str:
    return f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"


def _brief(value: Value) -> str:
    text = dump(value)
    return text if len(text) <= _BRIEF else f"{text[:_BRIEF]}[... {len(text) - _BRIEF} chars]"
