"""A source file as the passages that a query may be about. Together they cover it."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.outline import FUNCTION, Part

_ATTRIBUTES = ("@", "#[", "[", "template")
_ASSIGNED = lazy(r"\s*(?:#\s*define (\w+)|(?:[\w<>\[\]*]+ +){0,5}[$@%*]?(\w+)(?:\[\w*\])?(?::[^=]+)? +=)")
_STATEMENT_ROWS = 12


class Passage:
    """A function or a literal with the comment above it, or a few other lines. `code` is without it."""

    __slots__ = ("code", "named", "names", "owner", "part", "rows", "score")

    def __init__(self, rows: range, names: list[str], part: Part | None = None) -> None:
        self.rows = rows
        self.names = names  # that it defines
        self.part = part
        self.code = range(part.first, rows.stop) if part else rows
        self.owner: Part | None = None  # the type that it belongs to
        self.score = 0.0
        self.named = False  # by the query

    @property
    def is_function(self) -> bool:
        return self.part is not None and self.part.role == FUNCTION


def passages_of(folding: Folding) -> list[Passage]:
    lines = folding.lines
    comments = {block.last: block for block in folding.comments}
    passages: list[Passage] = []
    at = 0
    for part in sorted([*folding.functions, *folding.data], key=lambda part: (part.first, -part.last)):
        if part.first < at or part in folding.wrappers:
            continue
        start = max(at, _start_of_comment(lines, part, comments))
        passages += _statements(folding, at, start)
        passages.append(Passage(range(start, part.last + 1), [part.name] if part.name else [], part))
        at = part.last + 1
    passages += _statements(folding, at, len(lines))
    owners: list[Part | None] = [None] * len(lines)
    for part in folding.types:
        owners[part.first : part.last + 1] = [part] * len(part)
    for passage in passages:
        passage.owner = owner = owners[passage.rows[-1]]
        if owner and owner.name and owner.first in passage.rows:
            passage.names.append(owner.name)
    return passages


def _start_of_comment(lines: list[str], part: Part, comments: dict[int, Part]) -> int:
    above = part.first - 1
    while above > max(0, part.first - 6) and lines[above].lstrip().startswith(_ATTRIBUTES):
        above -= 1
    if above > 0 and not lines[above].strip() and lines[above - 1].endswith("*/"):
        above -= 1
    # A class's docstring above its first method is not that method's.
    is_doc = above in comments and not lines[above].endswith(('"""', "'''"))
    return comments[above].first if is_doc else above + 1


def _statements(folding: Folding, start: int, end: int) -> list[Passage]:
    lines = folding.lines
    passages = []
    for rows in paragraphs(lines, range(start, end), _STATEMENT_ROWS):
        if rows[0] not in folding.licence:
            found = map(_ASSIGNED.match, [lines[row][:200] for row in rows])
            passages.append(Passage(rows, [match[1] or match[2] for match in found if match]))
    return passages


def paragraphs(lines: list[str], rows: range, size: int) -> list[range]:
    """Runs of lines between blank ones, in pieces of under twice `size`."""
    found = []
    start = rows.start
    for row in [*(row for row in rows if not lines[row].strip(" \t*/#")), rows.stop]:
        while row - start >= 2 * size:
            found.append(range(start, start + size))
            start += size
        if start < row:
            found.append(range(start, row))
        start = row + 1
    return found
