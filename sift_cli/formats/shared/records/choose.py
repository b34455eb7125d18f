"""Rank records: pins, errors, query matches, the first and the last, then what stands out."""

from __future__ import annotations

from collections.abc import Container, Sequence
from operator import itemgetter

from sift_cli.core.plan import BODY, FILL, NAME, PIN
from sift_cli.core.ranking import Query
from sift_cli.core.select import GAP_TOKENS
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.notable import (
    distinct_remarks,
    findings,
    first_of_each_rule,
    is_id,
    minorities,
)
from sift_cli.formats.shared.records.questions import answers

WANTED = 3.0  # matches and errors score at least this
SMALL = 1200  # tokens that aren't worth thinning when the reader's aim is unknown
TINY = 300  # and those that never are
_INVENTORY = 3000
_LEAD = 0.2
_FEW_ROWS = 10
FEW_MATCHES = 25
_ALWAYS_ERRORS, _DETAILED_ERRORS, _DETAIL_OF_A_REPEAT = 25, 3, 0.5
_PRINTED, _LONGEST_REPORT = ("output",), 14  # the name of such a column, and rows


class Reason:
    __slots__ = ("score", "tier", "why")

    def __init__(self, score: float, why: str, tier: int | None = None) -> None:
        self.score = score
        self.why = why
        self.tier = (NAME if score >= WANTED else BODY) if tier is None else tier

    def for_child(self, own: Reason | None) -> Reason:
        """A child ranks just under its parent, unless it is wanted in its own right."""
        if self.why == _ERROR_AGAIN:  # its details must not crowd out the other rows
            return Reason(_DETAIL_OF_A_REPEAT, self.why)
        if own is None or self.score <= own.score < WANTED:
            return Reason(self.score - 0.02, self.why, FILL if self.tier == FILL else None)
        if own.tier == self.tier == NAME and own.score < self.score + _LEAD:  # or its siblings would pass it
            return Reason(self.score + _LEAD + own.score / 100, own.why)
        return own


AN_ERROR, _ERROR_AGAIN = "an error", "the same error again"
_FIRST_OF_A_RULE = Reason(WANTED + 0.15, "the first of its kind")  # ahead of an error's later repeats
PINNED = Reason(9, "pinned", PIN)


class Chooser:
    """Ranks `rows` of about `row_tokens` each. Matches and errors may pass `room`."""

    def __init__(
        self, rows: Sequence[int], columns: Sequence[Column], row_tokens: float, room: float, *, keyed: bool
    ) -> None:
        self.rows = rows
        self.columns = columns
        self.row_tokens = row_tokens
        self.room = room
        self.keyed = keyed

    def choose(self, query: Query, matched: dict[int, float]) -> dict[int, Reason]:
        rows, row_tokens = self.rows, self.row_tokens
        answered = 0 < len(matched) <= FEW_MATCHES  # more is a category, whose outliers may be the answer
        notable = _standing_out(self.columns, query)
        chosen = self._ordinary(query, bool(matched), answered, notable)
        ends = {rows[-1]: Reason(1.5, "the last row"), rows[0]: Reason(1.6, "the first row")}
        chosen |= {row: reason for row, reason in ends.items() if chosen.get(row) is not _FIRST_OF_A_RULE}
        errors = _errors(self.columns, row_tokens, answered)
        if any(column.name.lower() in _PRINTED for column in self.columns):
            errors = dict.fromkeys(_before(errors, rows), Reason(WANTED, "before an error")) | errors
        asked = _asked(self.columns, query) if query and self.room >= TINY else {}
        matching = _matching(matched, notable, row_tokens, self.room)
        for wanted in (errors, asked, matching):
            for row in _ranked(wanted)[: int(max(20, 2 * self.room / row_tokens))]:
                if row not in chosen or chosen[row].score < wanted[row].score:
                    chosen[row] = wanted[row]
        return chosen

    def _ordinary(
        self, query: Query, matched: bool, answered: bool, notable: dict[int, Reason]
    ) -> dict[int, Reason]:
        """All the rows if they are few, and otherwise the ends and those that stand out."""
        rows, row_tokens, room = self.rows, self.row_tokens, self.room
        inventory = not query and _is_inventory(self.columns, self.keyed)
        if inventory:
            small = room if self.keyed else _INVENTORY
        else:
            small = TINY if answered else SMALL / 2 if query else SMALL
        whole = len(rows) * row_tokens
        if whole <= min(room, small) or (len(rows) <= _FEW_ROWS and room >= TINY and not matched):
            return dict.fromkeys(rows, Reason(0, "one of few")) | notable
        ends = min(small / 2, room) / row_tokens / 1.5 if inventory else min(60 / row_tokens, 4)
        more = 0 if matched else int(ends)
        chosen = dict.fromkeys([*rows[: more + 1], *rows[-1 - more // 2 :]], Reason(0.4, "near an end"))
        chosen |= _affordable(notable, whole, row_tokens, room, answered)
        if query and not matched:  # it may name a category in other words: `women` for `F`
            chosen = (
                dict.fromkeys(
                    minorities(self.columns)[: int(SMALL / 2 / row_tokens)], Reason(0.7, "a minority")
                )
                | chosen
            )
        if not matched and room >= TINY:
            chosen |= dict.fromkeys(first_of_each_rule(self.columns), _FIRST_OF_A_RULE)
            if len(remarks := distinct_remarks(self.columns)) * row_tokens <= min(room, _INVENTORY):
                chosen = dict.fromkeys(remarks, Reason(1.0, "has a text of its own")) | chosen
        return chosen


def leading(columns: Sequence[Column], query: Query, score: float) -> dict[int, Reason]:
    """The rows that stand out among some matches, given the `columns` of those alone."""
    notable = _standing_out(columns, query)
    found = {row: notable[row] for row in _ranked(notable)[:_FEW_ROWS]} | _asked(columns, query)
    return {
        row: Reason(WANTED + 0.6 + score + reason.score / 16, f"{reason.why} among the matches")
        for row, reason in found.items()
    }


def _asked(columns: Sequence[Column], query: Query) -> dict[int, Reason]:
    found = sorted(answers(columns, query), key=itemgetter(1))
    return {row: Reason(WANTED + score / 2, why) for row, score, why in found}


def _affordable(
    notable: dict[int, Reason], whole: float, row_tokens: float, room: float, answered: bool
) -> dict[int, Reason]:
    """The most notable rows, for a share of the `whole` tokens of all the rows."""
    allowance = min(max(150, whole * 0.04), 400) if answered else min(max(600, whole * 0.15), 2400)
    most = min(allowance, room) / (row_tokens + GAP_TOKENS)
    sure = 0 if room < TINY else 3 if answered else 8
    ranked = enumerate(_ranked(notable))
    return {
        row: notable[row]
        for rank, row in ranked
        if rank < most or (rank < sure and notable[row].score > 0.75)
    }


def _ranked(reasons: dict[int, Reason]) -> list[int]:
    return sorted(reasons, key=lambda row: (-reasons[row].score, row))


def _is_inventory(columns: Sequence[Column], keyed: bool) -> bool:
    """Whether the rows are little but names, so that no sample or range can speak for the others."""
    measured = any(column.dates or (column.numeric and not is_id(column)) for column in columns)
    varied = any(column.kinds.overflowed or len(column.kinds.counts) > column.count / 2 for column in columns)
    return not measured and len(columns) <= 6 and (keyed or varied)


def _matching(
    matched: dict[int, float], notable: dict[int, Reason], row_tokens: float, room: float
) -> dict[int, Reason]:
    """All the matches if they leave room for the rest. Otherwise a sample, led by those that stand out."""
    found = {
        row: Reason(
            WANTED + 0.5 + score + (notable[row].score / 8 if row in notable else 0), "matches the query"
        )
        for row, score in matched.items()
    }
    if len(found) * (row_tokens + GAP_TOKENS) <= room * 0.75:
        return found
    return {row: found[row] for row in _ranked(found)[: int(max(FEW_MATCHES, room / 5 / row_tokens))]}


def _standing_out(columns: Sequence[Column], query: Query) -> dict[int, Reason]:
    best: dict[int, Reason] = {}
    for column in columns:
        bonus = 0.4 if column.is_asked(query) else 0
        for row, score, why in findings(column):
            new = Reason(score + bonus, why)
            low, high = sorted([best.get(row, Reason(0, "")), new], key=lambda reason: reason.score)
            # Standing out twice counts a little more than once.
            best[row] = Reason(min(1.45, high.score + low.score / 20), high.why)
    return best


def _errors(columns: Sequence[Column], row_tokens: float, answered: bool) -> dict[int, Reason]:
    """Every kind of failure first, and then its repeats while they are few."""
    found: dict[int, Reason] = {}
    repeats = 300 / row_tokens if answered else max(_ALWAYS_ERRORS, 1500 / row_tokens)
    for column in columns:
        failures = column.failures
        total = sum(failures.counts.values())
        if total > column.count * 0.9 and not column.inner:
            continue  # the subject of the table, and no exception in it
        each = total if total <= repeats else min(5, max(1, int(repeats / 2 / len(failures.rows))))
        for order, rows in enumerate(failures.rows.values()):
            for rank, row in enumerate(rows[:each] if order < 2 * repeats else ()):
                score = WANTED + (0.4 / rank if rank else 2.6 if order < 3 else 0.45)
                if row not in found or found[row].score < score:
                    found[row] = Reason(score, AN_ERROR if rank < _DETAILED_ERRORS else _ERROR_AGAIN)
    return found


def _before(errors: Container[int], rows: Sequence[int]) -> list[int]:
    """Where each record is a printed line, a failure's details stand before its verdict."""
    places = [at for at, row in enumerate(rows) if row in errors]
    return [row for at in places for row in rows[max(0, at - _LONGEST_REPORT) : at]]
