"""What one cell may hold."""

from __future__ import annotations

from sift_cli.core.patterns import lazy


class Mark:
    """Stands for a cell that has no text of its own."""

    def __init__(self, name: str) -> None:
        self.name = name


ABSENT = Mark("absent")
HOLLOW = Mark("empty")
NESTED = Mark("not empty")
NUMBER = Mark("numbers")

# A JSON number is bytes, so that it stays as written and never equals a string or a boolean.
Cell = str | bytes | bool | Mark | None

BLANKS = frozenset(["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "-", "?", "<none>", "#N/A"])
_TOTAL = lazy(
    r"(?i)\W*(?:(?:grand |sub[ -]?)?total(?:s|e|es|t)?|sum(?:me|a|ma)?|(?:zwischen|gesamt)summe|gesamt"
    r"|average|mean|合計|合计|总计|итого)(?: \(.*\))?\W*"
)


def is_total_label(cell: object) -> bool:
    """Whether a row with this name sums up the others, and so is none of them."""
    return isinstance(cell, str) and len(cell) < 40 and bool(_TOTAL.fullmatch(cell))
