"""Where a run fails for its coverage, the files that fall short are the failure."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log.reading import Reading

_TOO_LOW = lazy(
    r"Coverage failure|FAIL Required test coverage|coverage threshold for |does not meet \w* ?threshold"
)
_HEADER = " Stmts "  # in coverage.py's table and in Istanbul's
_SHORT = lazy(r"\s*\S+\.\w+ (?:[ \d]+ \d?\d(?:\.\d+)?%|\s*(?:\|\s*100 )*\|\s*\d?\d(?:\.\d+)? \|)")


def files_short_of_coverage(log: Reading) -> list[int]:
    if not _TOO_LOW.search(log.text):
        return []
    return [row for row, body in enumerate(log.bodies) if _HEADER in body or _SHORT.match(body[:300])]
