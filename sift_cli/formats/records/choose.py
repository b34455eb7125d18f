"""Rank records: pins, errors, query matches, the first and the last, then what stands out."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.plan import BODY, NAME, PIN
from sift_cli.core.ranking import Query
from sift_cli.formats.records.column import Column
from sift_cli.formats.records.notable import findings, is_id

WANTED = 3.0  # matches and errors score at least this
SMALL = 1200  # tokens that aren't worth thinning when the reader's aim is unknown
TINY = 300  # and those that never are
_INVENTORY = 3000
_FEW_ROWS = 10
_ALWAYS_ERRORS = 25


class Reason:
    __slots__ = ("score", "tier", "why")

    def __init__(self, score: float, why: str, tier: int | None = None) -> None:
        self.score = score
        self.why = why
        self.tier = (NAME if score >= WANTED else BODY) if tier is None else tier


PINNED = Reason(9, "pinned", PIN)


def choose(
    rows: Sequence[int],
    columns: Sequence[Column],
    query: Query,
    matched: dict[int, float],
    row_tokens: float,
    room: float,
    *,
    keyed: bool = False,
) -> dict[int, Reason]:
    """The `rows` to show, of about `row_tokens` each. Matches and errors may pass `room`.

    `keyed` rows each have a name of their own, outside the columns.
    """
    whole = len(rows) * row_tokens
    standing_out = _standing_out(columns, query)
    chosen = {row: Reason(score, why) for row, (score, why) in standing_out.items()}
    inventory = not query and _is_inventory(columns, keyed)
    small = (
        TINY if matched else SMALL / 2 if query else (room if keyed else _INVENTORY) if inventory else SMALL
    )
    if whole <= min(room, small) or (len(rows) <= _FEW_ROWS and room >= TINY and not matched):
        chosen = dict.fromkeys(rows, Reason(0, "one of few")) | chosen
    else:
        allowance = min(max(150, whole * 0.04), 400) if matched else min(max(600, whole * 0.15), 2400)
        limit = min(allowance, room) / (row_tokens + 12)
        ranked = sorted(chosen, key=lambda row: (-chosen[row].score, row))
        sure = 0 if room < TINY else 2 if matched else 8
        chosen = {
            row: chosen[row]
            for rank, row in enumerate(ranked)
            if rank < limit or (rank < sure and chosen[row].score > 0.75)
        }
        if not matched:
            more = int(min(small / 2, room) / row_tokens / 1.5 if inventory else min(60 / row_tokens, 4))
            chosen = (
                dict.fromkeys([*rows[: more + 1], *rows[-1 - more // 2 :]], Reason(0.4, "near an end"))
                | chosen
            )
    chosen[rows[-1]] = Reason(1.5, "the last row")
    chosen[rows[0]] = Reason(1.6, "the first row")
    most = max(20, 2 * room / row_tokens)
    for wanted in (_errors(columns, row_tokens, bool(matched)), _matching(matched)):
        for rank, row in enumerate(sorted(wanted, key=lambda row: (-wanted[row].score, row))):
            if rank < most and (row not in chosen or chosen[row].score < wanted[row].score):
                chosen[row] = wanted[row]
    return chosen


def _is_inventory(columns: Sequence[Column], keyed: bool) -> bool:
    """Whether the rows are little but names, so that no sample or range can speak for the others."""
    measured = any(column.dates or (column.numeric and not is_id(column)) for column in columns)
    varied = any(column.kinds.overflowed or len(column.kinds.counts) > column.count / 2 for column in columns)
    return not measured and len(columns) <= 6 and (keyed or varied)


def _matching(matched: dict[int, float]) -> dict[int, Reason]:
    return {row: Reason(WANTED + 0.5 + score, "matches the query") for row, score in matched.items()}


def _standing_out(columns: Sequence[Column], query: Query) -> dict[int, tuple[float, str]]:
    best: dict[int, tuple[float, str]] = {}
    for column in columns:
        asked = column.is_asked(query)
        for row, score, why in findings(column):
            score += 0.4 * asked
            old, old_why = best.get(row, (0, ""))
            # Standing out twice counts a little more than once.
            best[row] = min(1.45, max(old, score) + min(old, score) / 20), why if score > old else old_why
    return best


def _errors(columns: Sequence[Column], row_tokens: float, matched: bool) -> dict[int, Reason]:
    """Every kind of failure first, and then its repeats while they are few."""
    found: dict[int, Reason] = {}
    repeats = max(_ALWAYS_ERRORS, 1500 / row_tokens) if not matched else 300 / row_tokens
    for column in columns:
        failures = column.failures
        total = sum(failures.counts.values())
        if total > column.count * 0.9 and not column.inner:
            continue  # the subject of the table, and no exception in it
        each = total if total <= repeats else max(1, int(repeats / 2 / len(failures.rows)))
        for order, rows in enumerate(failures.rows.values()):
            for rank, row in enumerate(rows[:each] if order < 2 * repeats else ()):
                score = WANTED + (0.4 / rank if rank else 2.6 if order < 3 else 0.45)
                if row not in found or found[row].score < score:
                    found[row] = Reason(score, "an error")
    return found
