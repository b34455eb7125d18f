"""Findings that a tool prints as a table under each file's name, with long messages wrapped."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

# A file's heading, a finding's first row (line, column, level or rule, message), and its further rows.
_TABLES = (
    (  # PHP_CodeSniffer
        lazy(r"FILE: (\S.*)"),
        lazy(r" *(\d+)() \| (ERROR|WARNING) *\| (\S.*)"),
        lazy(r" +\| +\| +(\S.*)"),
    ),
    (  # SQLFluff
        lazy(r"== \[(.+)\] FAIL"),
        lazy(r"L: *(\d+) \| P: *(\d+) \| +(\w+) \| (\S.*)"),
        lazy(r" +\| (\S.*)"),
    ),
    (  # PHPStan
        lazy(r" +Line {2,}(\S+\.\w+) *$"),
        lazy(r" {1,3}:?(\d+)()() {2,}(\S.*)"),
        lazy(r" {8,}(\S.*)"),
    ),
)
_HEADING_ROWS, _FRAMES_KEPT = 4, 2
_FRAME = lazy(r"[ -]*$|FOUND \d+ (?:ERROR|WARNING)|PHPCBF CAN FIX THE \d+ MARKED")


class Tables:
    """Reads one log's tables from the top down."""

    def __init__(self, rows: list[str]) -> None:
        self._rows = rows
        self._path, self._end = "", -1  # of the last finding
        self._frames = 0

    def only_frame(self, rows: range) -> bool:
        """Whether these only close one file's table and open the next. The first few keep their counts."""
        self._frames += bool(rows)
        patterns = [_FRAME, *[heading for heading, _, _ in _TABLES]]
        return self._frames > _FRAMES_KEPT and all(
            any(pattern.match(self._rows[row]) for pattern in patterns) for row in rows
        )

    def finding_at(self, row: int) -> tuple[str, str, str, int] | None:
        """Its path, position and message, and the row after it."""
        rows = self._rows
        for heading, first, further in _TABLES:
            if not (match := first.match(rows[row])):
                continue
            if row != self._end:
                above = map(heading.match, reversed(rows[max(0, row - _HEADING_ROWS) : row]))
                self._path = next((found[1] for found in above if found), "")
            if not self._path:
                return None
            line, column, label, text = match.groups()
            parts, self._end = [f"{label}:" if label else "", text], row + 1
            while more := further.match(rows[self._end]):
                parts.append(more[1])
                self._end += 1
            position = f":{line}:{column}" if column else f":{line}"
            return self._path, position, " ".join(" ".join(parts).split()), self._end
        return None
