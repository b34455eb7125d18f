"""The settings that a query is about."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import NAME, Unit
from sift_cli.core.ranking import Query
from sift_cli.formats.code.nesting import Nesting
from sift_cli.formats.code.words import Word, relevance, words_in
from sift_cli.formats.config.ranking import Settings

_NAME = lazy(r"[A-Za-z][\w.-]{3,80}")
_SECTION_OR_TAG = lazy(r"\s*(?:\[+\s*|<)([\w.-]+)|\s*([\w.-]+):\s*(?:&(\S+))?$")
_FEW = 600  # characters of settings
_LEAST_COVERAGE = 0.5
_COMMENT_ROWS = 15  # above a setting, that count as its own
_IN_COMMENT, _IN_HEADING = 0.7, 0.8
_RELATED, _LEADING = 0.4, 0.7  # of the best match
_NEIGHBOURS = 2  # on each side of a leading match
_RECORD_ROWS = 30
_MOST_TIES = 6
_WHY = "the query is about it"


def asked_about(nesting: Nesting, query: Query) -> list[Unit]:
    """There are none if the settings are few, or lack most of the query's words."""
    lines = nesting.lines
    words = words_in(lines, query)
    size = sum([len(lines[row].strip()) for row in nesting.rows])
    if size < _FEW or len(words) < _LEAST_COVERAGE * len(query.terms):
        return []
    blocks = nesting.blocks(nesting.rows)
    starts = [0, *(block[-1] + 1 for block in blocks)]
    scores = relevance([_strengths(*pair, nesting, words) for pair in zip(blocks, starts, strict=False)])
    wanted = [(blocks[at], score) for at, score in enumerate(scores) if score >= _RELATED]
    leaders = [at for at, score in enumerate(scores) if score >= _LEADING][:200]
    wanted += [(rows, 0.2) for at in leaders for rows in _beside(blocks, at, nesting)]
    wanted += [(rows, 0.1) for rows in _tied([row for at in leaders for row in blocks[at]], nesting)]
    settings = Settings(nesting)
    units = [Unit(settings.named(_closed(rows, nesting)), NAME, _WHY, 10 + score) for rows, score in wanted]
    return units + settings.errors(settings.failing()) if units else []


def _closed(rows: list[int], nesting: Nesting) -> list[int]:
    """With the lines that open the blocks around them, and the tag or bracket that closes their own."""
    after = rows[-1] + 1
    closes = rows[1:] and "".join(nesting.lines[after : after + 1]).lstrip().startswith(("</", "]", "}"))
    return nesting.placed([*rows, after] if closes else rows)


def _strengths(block: list[int], after_previous: int, nesting: Nesting, words: list[Word]) -> list[float]:
    """A word counts in the block itself, in the comment above it, or in a heading around it."""
    places = [(range(block[0], block[-1] + 1), 1.0)]
    places.append((range(max(after_previous, block[0] - _COMMENT_ROWS), block[0]), _IN_COMMENT))
    places += [(range(row, row + 1), _IN_HEADING) for row in nesting.placed(block[:1])[:-1]]
    return [max([word.strength(rows) * weight for rows, weight in places]) for word in words]


def _beside(blocks: list[list[int]], at: int, nesting: Nesting) -> Iterable[list[int]]:
    """A short record or section as a whole, and otherwise the settings next to this one."""
    parent = nesting.parents[blocks[at][0]]
    if parent >= 0 and len(record := _block_of(parent, nesting)) <= _RECORD_ROWS:
        return [record]
    near = blocks[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
    return [block for block in near if len(block) == 1 and nesting.parents[block[0]] == parent]


def _block_of(row: int, nesting: Nesting) -> list[int]:
    rows = nesting.rows
    return rows[bisect_left(rows, row) : bisect_left(rows, nesting.ends[row] + 1)]


def _tied(leading: list[int], nesting: Nesting) -> Iterable[list[int]]:
    """A value may name a section, a property or an anchor. Both ends of such a link stay."""
    lines = nesting.lines
    defined: dict[str, list[int]] = {}
    users: dict[str, list[int]] = {}
    for row in nesting.rows:
        opening = _SECTION_OR_TAG.match(lines[row])
        if opening:
            defined.setdefault(opening[opening.lastindex or 0], []).append(row)
        value = lines[row][opening.end() :].partition("</")[0] if opening else lines[row].partition("=")[2]
        for name in _NAME.findall((value or lines[row].partition(":")[2]).partition(" #")[0][:200]):
            users.setdefault(name, []).append(row)
    chosen = set(leading)
    for name, rows in defined.items():
        if len(rows) == 1 and 0 < len(uses := users.get(name, [])) <= _MOST_TIES:
            if rows[0] in chosen:
                yield from ([row] for row in uses)
            elif not chosen.isdisjoint(uses):
                yield _block_of(rows[0], nesting)[:_RECORD_ROWS]
