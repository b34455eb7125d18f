"""The rows to show of one set of like records, and the notes that speak for the others."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from sift_cli.core.plan import FILL
from sift_cli.core.ranking import Query
from sift_cli.core.select import GAP_TOKENS
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import FEW_MATCHES, WANTED, Chooser, Reason, leading
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.matching import holders, query_words
from sift_cli.formats.shared.records.questions import as_records_write
from sift_cli.formats.shared.records.summary import Show, figures

COUNT_OF_MATCHES = Reason(WANTED + 3, "how many match")
_LEAST_GAP = 22  # tokens
_MOST_COUNTS = 3
_MANY_ROWS = 50
_SAMPLED, _GOLDEN_RATIO = 60, 1.618033988749895


class Records:
    """Like records, known by their numbers in `rows`. `keyed` ones have names outside the columns."""

    def __init__(
        self,
        rows: Sequence[int],
        columns: Sequence[Column],
        row_tokens: float,
        text_of: Callable[[int], str],
        columns_of: Callable[[list[int]], Sequence[Column]],
        *,
        keyed: bool = False,
    ) -> None:
        self.rows = rows
        self.columns = columns
        self.row_tokens = row_tokens
        self.text_of = text_of
        self.columns_of = columns_of
        self.keyed = keyed
        self.has_figures = True  # the columns are sure enough for a note to speak of them


def select(
    records: Records, aim: Aim, matched: dict[int, float], room: float, show: Show
) -> tuple[dict[int, Reason], list[str]]:
    """The rows worth `room` tokens, and if they are a sample of the query's matches, counts of those."""
    chooser = Chooser(records.rows, records.columns, records.row_tokens, room, keyed=records.keyed)
    chosen = chooser.choose(aim.query, matched)
    notes = []
    # A word that most rows hold tells none apart, but those shown are still only a sample of them.
    is_too_common = aim.narrows and not matched and len(records.rows) > _MANY_ROWS
    is_tight = len(matched) * (records.row_tokens + GAP_TOKENS) > room * 0.6
    if aim.query and not aim.narrows:
        chosen = chooser.choose(Query(""), {}) | chosen
    elif len(matched) > FEW_MATCHES or is_tight or is_too_common:
        for words, rows in _kinds_of_match(records, aim.query, matched):
            columns = records.columns_of(rows)
            chosen |= leading(columns, aim.query, max([matched.get(row, 0) for row in rows]))
            if is_tight or not chosen.keys() >= set(rows):
                notes.append(_count(words, rows, columns if records.has_figures else (), show, aim.query))
    if aim.fill:
        _fill(chosen, records, room * aim.fill)
    _bridge(chosen, records)
    return chosen, notes


def _kinds_of_match(
    records: Records, query: Query, matched: dict[int, float]
) -> list[tuple[Sequence[str], list[int]]]:
    """The sets of the query's words that matches hold, each with all the rows that hold it."""
    rows, text_of = records.rows, records.text_of
    query = as_records_write(query, text_of(rows[0])[:2000])
    others = [set(query_words(text_of(row), query)) for row in _spread(rows)]
    everywhere = set.intersection(*others)  # such as the names of keys
    sample = _spread(list(matched) or rows)
    held = [tuple([w for w in query_words(text_of(row), query) if w not in everywhere]) for row in sample]
    common = Counter(filter(None, held)).most_common(_MOST_COUNTS)
    kinds = {
        " ".join(words).lower(): words
        for words, count in common
        if count > (1 if matched else len(sample) / 2)
    }
    found = [(words, holders(rows, words, text_of)) for words in kinds.values()]
    return [(words, holding) for words, holding in found if len(holding) > 1]


def _spread(rows: Sequence[int]) -> list[int]:
    """A sample at uneven steps, since rows often repeat in a cycle."""
    if len(rows) <= _SAMPLED:
        return list(rows)
    return [rows[int(step * _GOLDEN_RATIO % 1 * len(rows))] for step in range(_SAMPLED)]


def _count(words: Sequence[str], rows: list[int], columns: Sequence[Column], show: Show, query: Query) -> str:
    varying = [column for column in columns if len(column.values.counts) != 1]
    about = figures(varying, show, query)
    count = f"{counted(len(rows), 'row')} match {' and '.join(map(show, words))}"
    return f"[{count}; in those: {about}]" if about else f"[{count}]"


def _bridge(chosen: dict[int, Reason], records: Records) -> None:
    """A gap must hide a few times what its marker costs."""
    most = int(_LEAST_GAP / records.row_tokens)
    for before, after in pairwise(sorted(chosen)) if most else ():
        first, end = bisect_right(records.rows, before), bisect_left(records.rows, after)
        if end - first <= most:
            reason = Reason(min(chosen[before].score, chosen[after].score, 0.3), "cheaper than a gap")
            chosen |= dict.fromkeys(records.rows[first:end], reason)


def _fill(chosen: dict[int, Reason], records: Records, room: float) -> None:
    """Rows from the start, as the reader would have met them."""
    most = int(room * 1.2 / records.row_tokens)
    for rank, row in enumerate(records.rows[:most]):
        chosen.setdefault(row, Reason(0.2 - 0.1 * rank / most, "there is room", FILL))
