"""Output that is no log, beside an earlier version: the lines that changed, and a count of the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from sift_cli.core.earlier import Earlier, no_longer_appear
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, NAME, Plan, Unit
from sift_cli.core.repeats import CONTEXT
from sift_cli.core.source import Source, indent

NUMBERS = "line numbers"
_MOST_CHANGED = 0.7  # of the lines; past that the ordinary view serves better
_FURTHEST_HEADING = 400  # rows
_FURTHEST_NAME = 8
_NAME = lazy(r"(?i)[\s\"-]*(?:name|id)\"?:")
_GONE_CHARS = 160
_NAMING_FIELDS = (slice(1), slice(2), slice(3), slice(-1, None))
_UNIQUE, _SAMPLED_RECORDS = 0.9, 200  # the share of them that a name must tell apart
_FURTHEST_HEADER = 8
_SEPARATORS = str.maketrans(",;|", "   ")


def plan(
    source: Source,
    earlier: Earlier,
    room: float,
    key: Callable[[str], str] | None,
    but_for: str = "",
    records: bool = False,
) -> Plan | None:
    """`key` gives a line without what may differ, named by `but_for`. `records` stand alone."""
    lines, old_lines = source.lines, Source.of(earlier.text).lines
    new, old = ([list(map(key, each)) for each in (lines, old_lines)]) if key else (lines, old_lines)
    partners = matched(new, old)
    changed = [row for row, partner in enumerate(partners) if partner is None]
    if source.holes or len(changed) > _MOST_CHANGED * len(lines):
        return None
    view = Plan(source)
    view.units = [Unit((0,), NAME, "the first line", 1)]
    if records:
        view.units += [Unit((_header(lines),), NAME, "the header", 1)]
        view.units += [Unit((row,), BODY, "changed") for row in changed]
    else:
        seams = [row for row in range(1, len(lines)) if _is_seam(partners[row - 1], partners[row])]
        view.units += [Unit((row,), NAME, "changed") for row in changed]
        view.units += [
            Unit(_surroundings(new if but_for == NUMBERS else lines, row), BODY, "beside a change")
            for row in changed + seams
        ]

    def describe(start: int, end: int) -> str:
        pairs = [(lines[row], at) for row in range(start, end) if (at := partners[row]) is not None]
        exact = all(line == old_lines[at] or line.split() == old_lines[at].split() for line, at in pairs)
        counts = {
            "changed": end - start - len(pairs),
            "unchanged" if exact else f"unchanged but for {but_for}": len(pairs),
        }
        return ", ".join([f"{count} {label}" for label, count in counts.items() if count])

    view.describe = describe
    gone = [old_lines[at] for at in sorted(set(range(len(old))).difference(partners))]
    gone = _not_shown_changed(gone, lines, changed) if records else gone
    gone = [" ".join(line.split())[:_GONE_CHARS] for line in gone if line.strip()]
    view.remarks = no_longer_appear(gone, earlier, room, " | ")
    return view


def _not_shown_changed(gone: list[str], lines: list[str], changed: list[int]) -> list[str]:
    """A record that has only changed is shown as it is now. Its first fields name it, or its last."""
    sample = list(map(_fields, lines[:_SAMPLED_RECORDS])) if gone and changed else []
    for part in _NAMING_FIELDS if sample else ():
        if len({fields[part] for fields in sample}) >= _UNIQUE * len(sample):
            times = Counter([_fields(line)[part] for line in lines])
            now = {name for row in changed if times[name := _fields(lines[row])[part]] == 1}
            return [line for line in gone if _fields(line)[part] not in now]
    return gone


def _header(lines: list[str]) -> int:
    """A title may stand above it. The header is the first line with a fair share of a row's fields."""
    widths = [len(_fields(line)) for line in lines[:_FURTHEST_HEADER]]
    return next(row for row, width in enumerate(widths) if 2 * width >= widths[-1])


def matched(new: list[str], old: list[str]) -> list[int | None]:
    """Each new line's place among the old ones, in linear time: from lines that occur once, outwards."""
    in_new, in_old = Counter(new), Counter(old)
    single = {line: at for at, line in enumerate(old) if in_old[line] == 1 == in_new[line]}
    partners = [single.get(line) for line in new]
    taken = set(single.values())
    for step, rows, at in ((1, range(len(new)), -1), (-1, range(len(new))[::-1], len(old))):
        last: int | None = at
        for row in rows:
            if partners[row] is None and last is not None:
                at = last + step
                if 0 <= at < len(old) and at not in taken and old[at] == new[row]:
                    partners[row] = at
                    taken.add(at)
            last = partners[row]
    return partners


def _is_seam(before: int | None, after: int | None) -> bool:
    """Lines were removed here, or moved."""
    return before is not None and after is not None and after != before + 1


def _surroundings(lines: list[str], row: int) -> list[int]:
    """A little context, and the lines that this one stands under."""
    rows = set(range(max(0, row - CONTEXT), min(len(lines), row + CONTEXT + 1)))
    depth, starts_passage = indent(lines[row]), False
    for above in range(row - 1, max(-1, row - _FURTHEST_HEADING), -1):
        if not lines[above].strip():
            starts_passage = starts_passage or depth == 0
            if starts_passage:
                rows.add(above + 1)
                break
        elif indent(lines[above]) < depth:
            rows.add(above)
            rows.update(_naming_row(lines, above, row))
            depth = indent(lines[above])
    return sorted(rows)


def _naming_row(lines: list[str], item: int, row: int) -> list[int]:
    """An item of a list starts with any of its fields, and its name may come a few lines down."""
    below = (
        range(item, min(row, item + _FURTHEST_NAME)) if lines[item].lstrip().startswith(("- ", "{")) else ()
    )
    return [at for at in below if _NAME.match(lines[at])][:1]


def _fields(line: str) -> tuple[str, ...]:
    return tuple(line.translate(_SEPARATORS).split())
