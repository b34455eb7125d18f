"""What a question asks of records besides its words: a date, a limit, or the most of something."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.shared.records.cells import ABSENT, BLANKS, HOLLOW
from sift_cli.formats.shared.records.column import Column
from sift_cli.formats.shared.records.notable import CATEGORIES, Finding, is_id
from sift_cli.formats.shared.records.quantities import Notation

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = lazy(
    r"(?i)\b(?:(\d\d?)(?:st|nd|rd|th)?\.? )?(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
    r"(?: (\d\d?)(?:st|nd|rd|th)?)?,? (\d{4})\b"
)
_ADJECTIVE = lazy(r"\b[A-Z][a-z]{2,}(?:an|ese)\b")
_ISO_DATE = lazy(r"\d{4}([-/])\d\d")
_LIMIT = lazy(
    r"(?i)(?:\b(over|above|exceed\w*|at least|(?:more|greater|higher|larger|bigger|longer|slower|older) than)"
    r"|>=?|\b(under|below|at most|(?:less|fewer|lower|smaller|shorter|faster|younger) than)|(<=?)) ?"
    r"([-$€£]?\d(?:[\d.,]*\d)?(?: ?(?:[kKMGT]i?B?|ms|s)\b|%)?)"
)
_MOST = lazy(
    r"(?i)\b(?:(?!interest|request|manifest|latest|forest|digest|suggest)\w{3,}est"
    r"|most|top|max\w*|peak|worst|best)\b"
)
_LEAST = lazy(
    r"(?i)\b(?:(?:low|small|short|cheap|cold|few|young|light|fast|earli|old|dri)est|least|min(?:imum)?|bottom|worst)\b"
)
_WHEN = lazy(r"(?i)\b(?:latest|newest|recent(?:ly)?|oldest|earliest|first|last)\b")
_NOT = lazy(r"(?i)\b(?:not|non|other than|except|besides|outside|neither|without)\b|n't\b|!=")
_MISSING = lazy(r"(?i)\b(?:missing|lacks?|lacking|without|empty|blank|null|nan|unknown|no)\b")
_MOST_GUESSES = 6  # columns
_RANKED, _GUESSED = 10, 3  # rows at one end of a column that the query names, and of any other


def as_records_write(query: Query, sample: str) -> Query:
    """Without its limits, which no record spells, and with `2009-03` or `Africa` if that is what they say."""
    text = _LIMIT.sub(" ", query.text)
    if (iso := _ISO_DATE.search(sample)) and _DATE.search(text):
        text = _DATE.sub(lambda date: _iso(date.groups(""), iso[1]), text)
    text = _ADJECTIVE.sub(lambda word: _noun(word[0], sample), text)
    return query if text == query.text else Query(text)


def _noun(adjective: str, sample: str) -> str:
    nouns = [adjective[:end] for end in (None, -1, -2, -3)]
    return next((noun for noun in nouns if re.search(rf"\b{noun}\b", sample)), adjective)


def _iso(parts: Sequence[str], separator: str) -> str:
    day, month = parts[0] or parts[2], _MONTHS.index(parts[1][:3].lower()) + 1
    return separator.join(filter(None, [parts[3], f"{month:02}", day and day.zfill(2)]))


def answers(columns: Sequence[Column], query: Query) -> Iterator[Finding]:
    """Rows that may answer a question about figures, times or blanks."""
    asked = [column for column in columns if column.is_asked(query)]
    for column in asked if _MISSING.search(query.text) else ():
        yield from _blanks(column)
    if negation := _NOT.search(query.text):
        denied = set(terms(query.text[negation.end() :]))
        yield from chain.from_iterable([_others(column, denied) for column in columns])
    for column in columns if _WHEN.search(query.text) else ():
        yield from ((row, 0.5, f"the first or last {column.name}") for row in column.date_rows)
    measures = [column for column in columns if column.highest and not (column.is_sequence or is_id(column))]
    named = [column for column in measures if column in asked]
    for column in named or measures[:_MOST_GUESSES]:
        yield from _past_limits(column, query, bool(named))
        yield from _extremes(column, query, _RANKED if named or len(measures) == 1 else _GUESSED)


def _others(column: Column, denied: set[str]) -> Iterator[Finding]:
    """For `not Running`, the rows of the other categories."""
    tally = column.values
    cells = (
        [cell for cell in tally.counts if isinstance(cell, str)] if len(tally.counts) <= CATEGORIES else []
    )
    named = [cell for cell in cells if (words := terms(cell)) and denied.issuperset(words)]
    for cell, rows in tally.rows.items() if named else ():
        yield from ((row, 0.8, f"another {column.name}") for row in rows if cell not in named)


def _blanks(column: Column) -> Iterator[Finding]:
    tally = column.kinds if column.values.overflowed else column.values
    for cell, rows in tally.rows.items():
        if cell in ("", None, ABSENT, HOLLOW) or cell in BLANKS:
            yield from ((row, 1, f"no {column.name}") for row in rows)


def _extremes(column: Column, query: Query, count: int) -> Iterator[Finding]:
    for words, extremes in ((_MOST, column.highest), (_LEAST, column.lowest)):
        for rank, (_, row, _) in enumerate(extremes[:count] if words.search(query.text) else ()):
            yield row, 1 / (2 + rank), f"an extreme {column.name}"


def _past_limits(column: Column, query: Query, is_named: bool) -> Iterator[Finding]:
    for _, below, less, written in _LIMIT.findall(query.text):
        limit = Notation().size(written)
        if limit is not None:
            sign, extremes = (-1, column.lowest) if below or less else (1, column.highest)
            rows = [row for size, row, _ in extremes if sign * size >= sign * limit]
            # A column that is mostly past the limit is hardly the one meant.
            yield from (
                (row, 0.6, f"{column.name} past the limit")
                for row in rows
                if is_named or len(rows) < len(extremes)
            )
