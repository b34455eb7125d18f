"""The log engine's eye for errors and query matches, for any format that is made of lines."""

from __future__ import annotations

from sift_cli.core.patterns import lazy, lowered, positions, with_line_numbers
from sift_cli.core.pins import around
from sift_cli.core.plan import BODY, NAME, Span, Unit
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.classify import trouble_at
from sift_cli.formats.log.reading import Reading

_MOST_EXACT = 200
_MOST_LOOSE = 20
# A linker names the section of a C++ function after it, and spells that function out above.
_MANGLED, _SECTION = "._Z", lazy(r":\(\.[a-z.]+\._Z([^\s)]{40,})\)")
# Go gives the arguments of each call in a trace as words of memory.
_ADDRESSES, _RAW_ARGUMENTS = ", {0x", lazy(r"\(([{}0-9a-fx?,._ ]{40,})\)$")


def error_rows(lines: list[str]) -> list[int]:
    """The lines that declare an error."""
    flat = [line.replace("\n", " ") for line in lines]
    return Reading(flat).rows_of(k.ERROR, k.TITLE) if lines else []


def may_be_opaque(line: str) -> bool:
    return _MANGLED in line or (_ADDRESSES in line and line.endswith(")"))


def focus(line: str, width: int = 500, at: int | None = None) -> list[Span] | None:
    """The parts of a long line that matter: its start, its error or the offset `at`, and its end."""
    size = len(line)
    if at is None and (section := _MANGLED in line and _SECTION.search(line, 0, 2000)):
        return [(0, min(section.start(1), width // 4)), (section.end(1), min(size, section.end(1) + width))]
    if at is None and (arguments := _ADDRESSES in line and _RAW_ARGUMENTS.search(line, 0, width)):
        return [(0, arguments.start(1)), (arguments.end(1), size)]
    if size <= width + 60:
        return None
    at = trouble_at(line) if at is None else at
    if at < width // 3:
        return [(0, width * 5 // 6), (size - width // 6, size)]
    return [(0, width // 4), around((at, at + width // 2), size, width // 8)]


def query_units(lines: list[str], query: Query) -> list[Unit]:
    """Exact matches, and the lines with the query's rarest words. BM25's import would triple a run."""
    if not query:
        return []
    text = "\n".join(lines)
    lower = lowered(text)
    units: list[Unit] = []

    def matches(needle: str, most: int) -> dict[int, int]:
        """Each matching row and an offset in it. A word that is on most lines selects nothing."""
        offsets = positions(lower, needle) if lower.count(needle) <= 3 * most else []
        if len(needle) <= 4 and needle.isascii():
            offsets = [at for at in offsets if not lower[at - 1 : at].isalnum() or text[at].isupper()]
        found = {row: at - lower.rfind("\n", 0, at) - 1 for row, at in with_line_numbers(lower, offsets)}
        return found if len(found) <= most else {}

    for needle in query.exact:
        for row, at in matches(needle, max(_MOST_EXACT, len(lines) // 5)).items():
            if needle in query.exact_matches(lines[row]) and len(units) < _MOST_EXACT:
                units.append(Unit((row,), NAME, "matches the query", 1, focus(lines[row], at=at)))
    if len(units) > max(_MOST_LOOSE, len(lines) // 5):
        del units[3:]
    weights: dict[int, float] = {}
    offsets: dict[int, int] = {}
    # The parts of an id that was found would only pull in its neighbours.
    found_whole = set(terms(" ".join(query.exact))) if units else set()
    for term in [term for term in query.terms if term not in found_whole]:
        found = matches(term, max(_MOST_LOOSE, len(lines) // 10)) if len(term) > 1 else {}
        offsets = found | offsets
        for row in found:
            weights[row] = weights.get(row, 0) + 1 + 1 / len(found)
    best = sorted(weights, key=lambda row: -weights[row])[:_MOST_LOOSE]
    for row in best:
        if weights[row] * 2 > weights[best[0]]:
            units.append(Unit((row,), BODY, "matches the query", 1, focus(lines[row], at=offsets[row])))
    return units
