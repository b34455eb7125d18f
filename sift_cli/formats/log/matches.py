"""How many of a log's lines match a query, and when: the lines that a view shows may be only a sample."""

from __future__ import annotations

from sift_cli.core.patterns import lazy, lowered, positions, with_line_numbers
from sift_cli.core.plan import BODY, NAME, Plan
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.log.picker import Picker

_TIME = lazy(
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d/[A-Z][a-z]{2}/\d{4}[: ]|[A-Z][a-z]{2} +\d\d? )?(?<!\d)\d\d:\d\d:\d\d"
)
_MOST_COUNTS = 3
_ALL_SHOWN, _MOST_KINDS = 60, 30
_SHORT_WORD = 4  # this short a word counts only at the start of one


def count_matches(picker: Picker, query: Query) -> None:
    plan, templates = picker.plan, picker.log.templates
    for words, rows, unloaded in _matches(plan, query)[:_MOST_COUNTS]:
        count = len(rows) + unloaded
        said = f'{count} lines match "{words}"' if count > 1 else f'1 line matches "{words}"'
        first, last = _when(plan, rows[0]), _when(plan, rows[-1])
        plan.remarks.append(f"[... {said}: " + (f"first {first}, last {last}]" if count > 1 else f"{first}]"))
        picker.add((rows[0], rows[-1]), NAME, "the first or last match")
        kinds = sorted({templates[row]: row for row in reversed(rows)}.values())
        for row in rows if count <= _ALL_SHOWN else kinds[:_MOST_KINDS]:
            picker.add((row,), BODY, "matches the query", 1)


def _matches(plan: Plan, query: Query) -> list[tuple[str, list[int], int]]:
    """The words, the rows and the number of unloaded lines: for each id, or else for all the words."""
    lower = lowered("\n".join(plan.rows))
    unloaded = plan.source.unloaded_matches
    found = []
    for needle in query.exact:
        rows = [row for row in _rows_with(lower, needle) if needle in query.exact_matches(plan.rows[row])]
        found.append((needle, rows, unloaded.get(needle, 0)))
    if query.exact:
        return [match for match in found if match[1]]
    spelled = {term: word.strip("?.,!") for word in query.text.split() for term in terms(word)}
    found = [
        (spelled.get(term, term), _rows_with(lower, term), unloaded.get(term, 0)) for term in query.terms
    ]
    found = [match for match in found if match[1]]
    if len(found) > 1 and not any(count for _, _, count in found):
        together = set(found[0][1]).intersection(*[rows for _, rows, _ in found])
        if together:
            return [(" ".join(dict.fromkeys(word for word, _, _ in found)), sorted(together), 0)]
    return sorted(found, key=lambda match: len(match[1]) + match[2])


def _rows_with(lower: str, needle: str) -> list[int]:
    offsets = positions(lower, needle)
    if len(needle) <= _SHORT_WORD and needle.isascii():
        offsets = [at for at in offsets if not lower[at - 1 : at].isalnum()]
    return list(dict(with_line_numbers(lower, offsets)))


def _when(plan: Plan, row: int) -> str:
    """The line's time, which may be the runner's and so not in its row, and its number."""
    time = _TIME.search((plan.rows if plan.free else plan.source.lines)[row][:200])
    if plan.free:
        return f"at {time[0]}" if time else f"record {row + 1}"
    line = plan.starts[row] + 1
    return f"at {time[0]} (line {line})" if time else f"line {line}"
