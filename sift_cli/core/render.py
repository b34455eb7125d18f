"""Turn a choice of rows into pieces that cover the input once, and pieces into the view."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sift_cli.core.plan import Plan, Span
from sift_cli.core.select import Choice
from sift_cli.core.tokens import estimate

KEEP, GAP, REWRITE = "keep", "gap", "rewrite"
_LEAST_SAVING = 2.2  # times its marker that a gap must hide: twice, and a margin for the estimate
_RULER = " \t\r-=_*~#+─━═⎯"


class Piece:
    """Input lines `start` up to `end`, 0-based, and the lines that the view shows for them."""

    __slots__ = ("end", "kind", "lines", "lossy", "start", "why")

    def __init__(self, kind: str, start: int, end: int, lines: list[str], why: str, lossy: bool) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.lines = lines
        self.why = why
        self.lossy = lossy


def clipped(text: str, spans: list[Span]) -> str:
    """The `spans` of a line, with a marker at each cut."""
    parts = []
    at = 0
    for start, end in [*spans, (len(text), len(text))]:
        cut = text[at:start]
        parts += [clip_marker(len(cut)) if len(cut) > 20 else cut, text[start:end]]
        at = end
    return "".join(parts)


def clip_marker(count: int) -> str:
    return f"[... {count} chars]"


def pieces(choice: Choice, hint_file: str | None) -> list[Piece]:
    plan = choice.plan
    found = list(_row_pieces(choice, hint_file))
    if not plan.free:
        return found
    lines = [line for piece in found for line in piece.lines]
    lossy = plan.lossy or any(piece.lossy for piece in found)
    why = "laid out anew, in part" if lossy else "laid out anew"
    return [Piece(REWRITE, plan.source.starts[0], plan.source.starts[-1], lines, why, lossy)]


def _row_pieces(choice: Choice, hint_file: str | None) -> Iterator[Piece]:
    plan = choice.plan
    at = 0
    for row in [*sorted(choice.why), len(plan.rows)]:
        if at < row:
            cuts = [index for index in range(at + 1, row) if index in plan.breaks] if plan.breaks else []
            for start, end in zip([at, *cuts], [*cuts, row], strict=True):
                yield from _omitted(choice, start, end, hint_file)
        if row < len(plan.rows):
            yield _shown(choice, row, choice.why[row])
        at = row + 1


def _lines_of(plan: Plan, start: int, end: int) -> Span:
    return (start, end) if plan.free else (plan.starts[start], plan.starts[end])


def _shown(choice: Choice, row: int, why: str) -> Piece:
    plan = choice.plan
    whole = plan.rows[row]
    text = clipped(whole, choice.parts(row)) if row in choice.spans else whole
    kind = KEEP if plan.line_for_line else REWRITE
    lossy = plan.lossy or text != whole or row in plan.source.excerpts
    return Piece(kind, *_lines_of(plan, row, row + 1), [text], why, lossy)


def _omitted(choice: Choice, start: int, end: int, hint_file: str | None) -> Iterator[Piece]:
    plan = choice.plan
    first, last = _lines_of(plan, start, end)
    if first == last:
        return
    rows = range(start, end)
    own = [row for row in rows if row not in plan.moved] if plan.moved else rows
    loaded = len(own) <= 40 and plan.holes.isdisjoint(own)
    visible = [row for row in own if not plan.squeeze or plan.rows[row].strip(_RULER)] if loaded else own
    if visible:
        start, end = own[0], own[-1] + 1
        notes = [plan.describe(start, end), *_unloaded(plan, rows)]
        if pins := len(choice.pins_over_budget.intersection(rows)) if choice.pins_over_budget else 0:
            notes.append(f"{pins} pinned, over the budget")
        why = ", ".join(filter(None, notes))
        marker = _marker(plan, start, end, why, hint_file)
        if not (loaded and _is_cheaper("\n".join([plan.rows[row] for row in visible]), marker)):
            yield Piece(GAP, first, last, [marker], why or "not needed", True)
            return
    for row in rows:
        if row in visible:
            yield _shown(choice, row, "cheaper than a gap")
        else:
            yield Piece(GAP, *_lines_of(plan, row, row + 1), [], "blank or a ruler", True)


def _unloaded(plan: Plan, rows: range) -> list[str]:
    """What a skim counted in the lines that it didn't load."""
    if not (plan.source.unloaded and plan.line_for_line):
        return []
    counts: Counter[str] = Counter()
    for row in plan.source.unloaded.keys() & rows:
        counts.update(plan.source.unloaded[row])
    return [f"{n} more {name.removesuffix('s') if n == 1 else name}" for name, n in sorted(counts.items())]


def _is_cheaper(text: str, marker: str) -> bool:
    if len(text) > 8 * _LEAST_SAVING * len(marker):
        return False
    return len(text) < 12 or estimate(text) < _LEAST_SAVING * estimate(marker)


def _marker(plan: Plan, start: int, end: int, note: str, hint_file: str | None) -> str:
    first, last = _lines_of(plan, start, end)
    if plan.free:
        first = plan.source.starts[0]
        text = note or "more omitted"
    else:
        text = f"{first + 1}:{last} omitted" + (f": {note}" if note else "")
    if hint_file:
        text += f"; in {hint_file} from line {first + 1}"
    if plan.comment is None:
        return f"[... {text}]"
    line = next((plan.rows[row] for row in range(start, end) if plan.rows[row].strip()), "")
    opening, closing = plan.comment
    return f"{line[: len(line) - len(line.lstrip())]}{opening} [... {text}] {closing}".rstrip()


def view(all_pieces: list[Piece]) -> str:
    lines = [line for piece in all_pieces for line in piece.lines]
    return "\n".join(lines) + "\n" if lines else ""
