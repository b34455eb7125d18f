"""The log engine's eye for errors and query matches, for any format that is made of lines."""

from __future__ import annotations

from sift_cli.core.patterns import lowered
from sift_cli.core.pins import around
from sift_cli.core.plan import BODY, NAME, Span, Unit
from sift_cli.core.ranking import Query
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import Reading

_MOST_EXACT = 200
_MOST_LOOSE = 20


def error_rows(lines: list[str]) -> list[int]:
    """The lines that declare an error."""
    flat = [line.replace("\n", " ") for line in lines]
    return Reading(flat).rows_of(k.ERROR, k.TITLE) if lines else []


def focus(line: str, width: int = 500, at: int | None = None) -> list[Span] | None:
    """The parts of a long line that matter: its start, its error or the offset `at`, and its end."""
    size = len(line)
    if size <= width + 60:
        return None
    at = k.trouble_at(line) if at is None else at
    if at < width // 3:
        return [(0, width * 5 // 6), (size - width // 6, size)]
    return [(0, width // 4), around((at, at + width // 2), size, width // 8)]


def query_units(lines: list[str], query: Query) -> list[Unit]:
    """Exact matches, and the lines with the query's rarest words. BM25's import would triple a run."""
    if not query:
        return []
    lower = list(map(lowered, lines))
    units = []
    for needle in query.exact:
        rows = [row for row, line in enumerate(lower) if needle in line and needle in query.exact_matches(line)]
        # A name that is on most lines, as the tool's own often is, selects nothing.
        for row in rows[:_MOST_EXACT] if len(rows) <= max(_MOST_LOOSE, len(lines) // 5) else rows[:3]:
            units.append(Unit((row,), NAME, "matches the query", 1, focus(lines[row], at=lower[row].find(needle))))
    weights: dict[int, float] = {}
    offsets: dict[int, int] = {}
    for term in query.terms:
        rows = [row for row, line in enumerate(lower) if term in line and _starts_word(term, line, lines[row])]
        if len(term) > 1 and len(rows) <= max(_MOST_LOOSE, len(lines) // 10):
            for row in rows:
                weights[row] = weights.get(row, 0) + 1 + 1 / len(rows)
                offsets.setdefault(row, lower[row].find(term))
    best = sorted(weights, key=lambda row: -weights[row])[:_MOST_LOOSE]
    for row in best:
        if weights[row] * 2 > weights[best[0]]:
            units.append(Unit((row,), BODY, "matches the query", 1, focus(lines[row], at=offsets[row])))
    return units


def _starts_word(term: str, lower: str, line: str) -> bool:
    at = lower.find(term)
    return len(term) > 4 or not term.isascii() or not lower[at - 1 : at].isalnum() or line[at].isupper()
