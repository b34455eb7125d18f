"""Records as columns: group them by shape, and spread nested values over columns of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, repeat
from operator import itemgetter

from sift_cli.core.patterns import lazy
from sift_cli.formats.json.values import CONTAINERS, Parser, Value, children, quoted
from sift_cli.formats.shared.error_words import FAULT_NAMES
from sift_cli.formats.shared.records.cells import ABSENT, HOLLOW, NESTED
from sift_cli.formats.shared.records.column import Column

Shape = tuple[str, ...]
# A key, an index, or None for the step into a string that holds JSON.
Path = tuple[str | int | None, ...]
Parts = Sequence[tuple[str | int | None, Sequence[Value]]]

FEWEST_ROWS = 3
_MOST_GROUPS = 12
_MOST_KEYS = 200
_MOST_FIELDS = 300
_DEEPEST = 8
_TELLING = frozenset([*FAULT_NAMES, "status", "statusCode", "status_code"])
_PLAIN_NAME = lazy(r"[\w$@/:+-]+")


class Field:
    """The values at one path, one for each record.

    ABSENT marks the records that have none, and NESTED those whose value is spread over other fields.
    """

    def __init__(self, path: Path, cells: Sequence[Value], kinds: set[type]) -> None:
        self.path = path
        self.cells = cells
        self.nested = not kinds.isdisjoint(CONTAINERS)


def step_name(step: str | int | None) -> str:
    if isinstance(step, str):
        return "." + (step if _PLAIN_NAME.fullmatch(step) else quoted(step))
    return "(stringified)" if step is None else f"[{step}]"


def path_name(path: Path) -> str:
    return "".join(map(step_name, path)).removeprefix(".")


def groups(items: Sequence[Value]) -> tuple[list[Sequence[int]], Sequence[int]]:
    """The positions of each group of like objects, and those of the items that are in none."""
    kinds = set(map(type, items))
    if tuple not in kinds or len(items) < FEWEST_ROWS:
        return [], range(len(items))
    if len(kinds) == 1:
        shapes = list(map(itemgetter(0), items))
    else:
        shapes = [item[0] if type(item) is tuple else () for item in items]
    leaders: list[tuple[set[str], set[str]]] = []  # a group's commonest keys, and all of its keys
    group_of: dict[Shape, int] = {}
    for shape, _ in Counter(shapes).most_common(5000):
        keys = set(shape)
        if not 0 < len(keys) == len(shape) <= _MOST_KEYS:
            continue
        for group, (usual, union) in enumerate(leaders):
            if len(keys & usual) * 2 > len(keys | usual) and len(keys | union) <= 3 * len(usual) + 8:
                union |= keys
                group_of[shape] = group
                break
        else:
            if len(leaders) < _MOST_GROUPS:
                group_of[shape] = len(leaders)
                leaders.append((keys, set(keys)))
    numbers = list(map(group_of.get, shapes))
    if numbers.count(0) == len(items):
        return [range(len(items))], []
    positions: dict[int | None, list[int]] = {}
    for position, number in enumerate(numbers):
        positions.setdefault(number, []).append(position)
    rest = positions.pop(None, [])
    rest += [position for group in positions.values() if len(group) < FEWEST_ROWS for position in group]
    return [group for group in positions.values() if len(group) >= FEWEST_ROWS], sorted(rest)


def fields(records: Sequence[Value], parser: Parser) -> list[Field]:
    """The columns of one group of objects."""
    top = _by_key(records, Counter(map(itemgetter(0), records)))
    spread: list[Field] = []
    for key, cells in top:
        found = list(_spread((key,), cells, parser))
        fits = len(found) == 1 or len(spread) + len(found) <= _MOST_FIELDS
        spread += found if fits else [Field((key,), cells, set(map(type, cells)))]
    return spread


def _by_key(cells: Sequence[Value], shapes: Counter[Shape]) -> list[tuple[str, Sequence[Value]]]:
    """Cells that aren't objects of these shapes count as objects without keys."""
    keys = list(dict.fromkeys(chain.from_iterable(shapes)))
    if len(shapes) == 1 and shapes.total() == len(cells):
        return [(key, list(map(itemgetter(at + 1), cells))) for at, key in enumerate(keys)]
    getters = {}
    for shape in shapes:
        places = {key: at + 1 for at, key in enumerate(shape)}
        getters[shape] = itemgetter(0, *[places.get(key, -1) for key in keys])
    nothing = (ABSENT,) * (len(keys) + 1)
    rows = [
        getters[cell[0]](cell + (ABSENT,)) if type(cell) is tuple and cell[0] else nothing for cell in cells
    ]
    return [(key, list(map(itemgetter(at + 1), rows))) for at, key in enumerate(keys)]


def _spread(path: Path, cells: Sequence[Value], parser: Parser) -> Iterator[Field]:
    kinds = set(map(type, cells))
    kind, parts = _parts(cells, kinds, parser) if len(path) < _DEEPEST else (type(None), [])
    if not parts:
        yield Field(path, cells, kinds)
        return
    # What wasn't spread stays: null, an empty object, a string that holds no JSON.
    if kind is str:
        rest = [cell if inner is ABSENT else NESTED for cell, inner in zip(cells, parts[0][1], strict=True)]
    elif len(kinds) > 1 or [] in cells or ((),) in cells:
        rest = [NESTED if type(cell) is kind and _stand_in(cell) is NESTED else cell for cell in cells]
    else:
        rest = []
    if rest.count(ABSENT) + rest.count(NESTED) < len(rest):
        yield Field(path, rest, set(map(type, rest)))
    for step, inner in parts:
        yield from _spread((*path, step), inner, parser)


def _parts(cells: Sequence[Value], kinds: set[type], parser: Parser) -> tuple[type, Parts]:
    """The kind of cell that is alike enough to be spread over columns, and those columns."""
    fewest = max(2, len(cells) / 5)
    if tuple in kinds:
        objects = cells if len(kinds) == 1 else [cell for cell in cells if type(cell) is tuple]
        shapes = Counter(map(itemgetter(0), objects))
        del shapes[()]
        return tuple, _by_key(cells, shapes) if shapes.total() >= fewest and _alike(shapes) else []
    if list in kinds:
        return list, _by_index(cells, fewest)
    return str, _opened(cells, parser) if str in kinds else []


def _by_index(cells: Sequence[Value], fewest: float) -> Parts:
    """Arrays that all hold the same small number of objects."""
    arrays = [cell for cell in cells if type(cell) is list and cell]
    lengths = set(map(len, arrays))
    regular = len(arrays) >= fewest and len(lengths) == 1 and max(lengths) <= 3
    if not regular or set(map(type, chain.from_iterable(arrays))) != {tuple}:
        return []
    indexes = range(max(lengths))
    return [(at, [cell[at] if type(cell) is list and cell else ABSENT for cell in cells]) for at in indexes]


def _opened(cells: Sequence[Value], parser: Parser) -> Parts:
    sample = [cell for cell in cells[:: len(cells) // 20 + 1] if type(cell) is str]
    if 2 * sum([parser.opened(cell) is not None for cell in sample]) <= len(sample):
        return []
    opened = [parser.opened(cell) if type(cell) is str else None for cell in cells]
    return [(None, [ABSENT if value is None else value for value in opened])]


def _alike(shapes: Counter[Shape]) -> bool:
    """Whether these are records with optional keys, and not maps, such as of dependencies."""
    union = len(set(chain.from_iterable(shapes)))
    if union > 64 or any(len(set(shape)) < len(shape) for shape in shapes):
        return False
    [(usual, count)] = shapes.most_common(1)
    mean = sum([len(shape) * times for shape, times in shapes.items()]) / shapes.total()
    return mean >= union * 0.4 or (count * 2 > shapes.total() and union <= 2 * len(usual) + 6)


def columns(spread: Sequence[Field], rows: Sequence[int], parser: Parser) -> list[Column]:
    """The statistics of each field, and of what is nested in its cells."""
    return [column for field in spread for column in _columns(field, rows, parser, 0, True)]


def _columns(field: Field, rows: Sequence[int], parser: Parser, depth: int, own: bool) -> Iterator[Column]:
    """`own` says that each record has exactly one of these cells."""
    column = Column(path_name(field.path), inner=not own)
    cells = field.cells
    column.add(list(map(_stand_in, cells)) if field.nested else cells, rows)
    yield column
    if not field.nested or depth > 3:
        return
    for kind in CONTAINERS:
        chosen = [type(cell) is kind for cell in cells]
        holders, owners = list(compress(cells, chosen)), list(compress(rows, chosen))
        if not holders:
            continue
        each = own and len(holders) == len(cells)
        shapes = Counter(map(itemgetter(0), holders) if kind is tuple else ())
        del shapes[()]
        if shapes and _alike(shapes):
            inner = [((*field.path, key), part) for key, part in _by_key(holders, shapes)]
        elif kind is list and len(lengths := set(map(len, holders))) == 1 and 1 < max(lengths) <= 32:
            inner = [((*field.path, at), list(map(itemgetter(at), holders))) for at in range(max(lengths))]
        else:
            each = False
            yield from _telling(field.path, holders, owners, shapes)
            contents = list(map(children, holders))
            owners = list(chain.from_iterable(map(repeat, owners, map(len, contents))))
            inner = [(field.path, list(chain.from_iterable(contents)))] if owners else []
        for path, part in inner:
            for found in _spread(path, part, parser):
                yield from _columns(found, owners, parser, depth + 1, each)


def _telling(path: Path, objects: list[Value], rows: list[int], shapes: Counter[Shape]) -> Iterator[Column]:
    """Unlike objects, such as a log's attributes, share no columns. A key such as `error` still gets one."""
    for key in sorted(_TELLING.intersection(chain.from_iterable(shapes))):
        held = [
            (row, cell[cell[0].index(key) + 1])
            for row, cell in zip(rows, objects, strict=True)
            if key in cell[0]
        ]
        column = Column(path_name((*path, key)), inner=True)
        column.add([_stand_in(cell) for _, cell in held], [row for row, _ in held])
        yield column


def _stand_in(cell: Value) -> Value:
    if type(cell) not in CONTAINERS:
        return cell
    return NESTED if len(cell) > (type(cell) is tuple) else HOLLOW
