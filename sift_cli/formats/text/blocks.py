"""The structure of a document: headings, paragraphs, list items, code and tables."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core.patterns import lazy
from sift_cli.formats.text.styling import is_release, is_ruler

HEADING, PROSE, CODE, TABLE = range(4)
WRAP_LIMIT = 200  # no one wraps text wider than this, so a longer line is a paragraph by itself

_FENCE = lazy(r"(`{3,}+)[^`]*$|(~{3,}+)")
_ATX = lazy(r"(#{1,6})[ \t]")
# AsciiDoc and wikis, Org, POD and LaTeX. The length of the first group that matches tells the level.
_MARKED = lazy(r"(={1,5}) \w|(\*{2,5}) \w[^*]*$|=head(\d) |\\((?:sub){0,2})section\*?\{")
_BOLD = lazy(r"(\*\*|__)[^*]{1,60}(?<![.!])\1:?\s*$")
ITEM = lazy(r"[-*+•][ \t]|\d{1,3}[.)][ \t]|--?\w|\[[^\]]{1,80}\]: ")


class Block:
    """Rows `start` up to `end`. `parent` is the heading, term or list item that it stands under."""

    __slots__ = ("end", "frame", "kind", "level", "parent", "section", "start")

    def __init__(self, kind: int, start: int, end: int, level: int, frame: tuple[int, ...] = ()) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.level = level  # of a heading; otherwise the indent
        self.frame = frame  # the fences or the header, which any part of the block needs
        self.parent: Block | None = None
        self.section: Block | None = None

    def twin(self) -> Block:
        twin = Block(self.kind, self.start, self.end, self.level, self.frame)
        twin.parent, twin.section = self.parent, self.section
        return twin

    def context(self) -> list[int]:
        """The rows that say what this block is about."""
        rows = list(self.frame)
        above = self.parent
        while above:
            rows += range(above.start, above.end) if above.kind == HEADING else (above.start,)
            above = above.parent
        return rows


def parse(rows: list[str]) -> list[Block]:
    blocks = list(_blocks(rows))
    _rank_underlines(rows, [block for block in blocks if block.kind == HEADING])
    headings: list[Block] = []
    terms: list[Block] = []
    for block in blocks:
        if block.kind == HEADING:
            terms.clear()
        stack = headings if block.kind == HEADING else terms
        # Code and tables often stand at the margin, whatever they belong to.
        while block.kind in (HEADING, PROSE) and stack and stack[-1].level >= block.level:
            stack.pop()
        block.parent = terms[-1] if terms else headings[-1] if headings else None
        if block.kind == HEADING or (
            block.kind == PROSE and len(rows[block.start]) <= WRAP_LIMIT and len(terms) < 8
        ):
            stack.append(block)
        block.section = headings[-1] if headings else None
    return blocks


def _indent(row: str) -> int:
    return len(row[: len(row) - len(row.lstrip())].expandtabs())


def _blocks(rows: list[str]) -> Iterator[Block]:
    at = 0
    while at < len(rows):
        text = rows[at].strip()
        if not text:
            at += 1
            continue
        block = _heading(rows, at) or _code(rows, at, text) or _table(rows, at) or _paragraph(rows, at)
        yield block
        at = block.end


def _heading(rows: list[str], at: int) -> Block | None:
    row = rows[at]
    if len(row) > WRAP_LIMIT or row[0] in " \t":
        return None
    if at + 2 < len(rows) and row == rows[at + 2] and is_ruler(row) and _underlines(row, rows[at + 1]):
        return Block(HEADING, at, at + 3, 1) if len(row) > 3 and rows[at + 1].strip() else None
    if hashes := _ATX.match(row):
        return Block(HEADING, at, at + 1, len(hashes[1]))
    below = rows[at + 1].rstrip() if at + 1 < len(rows) else ""
    if _underlines(below, row) and not row.startswith(("```", "~~~")):
        return Block(HEADING, at, at + 2, 1 if below[0] == "=" else 2)
    level = _level_of_title(row, below) or (6 if _titles_a_manuals_part(row, below) else 0)
    return Block(HEADING, at, at + 1, level) if level else None


def _titles_a_manuals_part(row: str, below: str) -> bool:
    """Manual pages and help have "OPTIONS" or "Options:" above indented text."""
    titled = row.isupper() or (row.endswith(":") and row.count(" ") < 4)
    return titled and row[0].isalpha() and len(row) < 50 and below.startswith((" ", "\t"))


def _level_of_title(row: str, below: str) -> int:
    """Of a heading in another markup or in none, or 0. It must stand by itself."""
    if below and not ITEM.match(below.lstrip()):
        return 0
    if marked := _MARKED.match(row):
        signs, stars, digit, subs = marked.groups("")
        return int(digit) if digit else len(signs or stars) or subs.count("sub") + 1
    return 5 if is_release(row) else 6 if _BOLD.match(row) else 0


def _underlines(below: str, title: str) -> bool:
    """Markdown's two underlines may be short. With another sign, a short one is a rule or a fence."""
    return is_ruler(below) and (below[0] in "=-" or (len(below) >= len(title.rstrip()) and below != "```"))


def _rank_underlines(rows: list[str], headings: list[Block]) -> None:
    """In reStructuredText, a style's level is its place among the styles so far."""
    if any(rows[block.start].startswith("#") and block.end == block.start + 1 for block in headings):
        return
    styles: dict[tuple[str, int], int] = {}
    for block in headings:
        if block.end > block.start + 1:
            block.level = styles.setdefault(
                (rows[block.end - 1][0], block.end - block.start), len(styles) + 1
            )


def _code(rows: list[str], at: int, text: str) -> Block | None:
    opening = _FENCE.match(text)
    if not opening:
        return None
    fence = opening[1] or opening[2]
    for row in range(at + 1, len(rows)):
        if fence in rows[row] and not rows[row].strip().strip(fence[0]):
            return Block(CODE, at, row + 1, 0, (at, row))
    return Block(CODE, at, len(rows), 0, (at,))


def _table(rows: list[str], at: int) -> Block | None:
    below = rows[at + 1] if at + 1 < len(rows) else ""
    if "|" not in rows[at] or "|" not in below or "-" not in below or below.strip("|-: \t"):
        return None
    end = at + 2
    while end < len(rows) and "|" in rows[end]:
        end += 1
    return Block(TABLE, at, end, 0, (at, at + 1))


def _paragraph(rows: list[str], at: int) -> Block:
    indent = _indent(rows[at])
    end = at + 1
    while end < len(rows) and len(rows[at]) <= WRAP_LIMIT:
        row = rows[end]
        text = row.strip()
        if not text or len(row) > WRAP_LIMIT or ITEM.match(text) or _FENCE.match(text) or _ATX.match(row):
            break
        if (indent and _indent(row) < indent) or _table(rows, end):
            break
        end += 1
    return Block(PROSE, at, end, indent)
