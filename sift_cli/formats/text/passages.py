"""The smallest parts of a document that are kept or dropped: sentences, table rows, pieces of code."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Span, Unit
from sift_cli.formats.text.blocks import CODE, ITEM, PROSE, TABLE, WRAP_LIMIT, Block

_SENTENCE_END = lazy(r"""[.!?…।؟]["')\]”’»*_]{0,4}\s++|[。！？][”’」』）]{0,3}\s*+""")
_ABBREVIATIONS = frozenset("mr mrs ms dr prof st mt jr sr vs cf fig no inc co gen rev ca al approx".split())
_HYPHENATION = "\u2010 "  # where `man` broke a word across lines
_SHORTEST = 16
_LONGEST = 700
_WHOLE_PARAGRAPH = 400  # wrapped lines seldom end with a sentence, so a short paragraph isn't split
_WHOLE_CODE = 40
_LONGEST_BLOCK = 2400


class Passage:
    """Whole rows, or the `span` of one long row."""

    __slots__ = ("block", "rows", "span", "text")

    def __init__(self, block: Block, rows: range, text: str, span: Span | None = None) -> None:
        self.block = block
        self.rows = rows
        self.text = text.replace(_HYPHENATION, "")
        self.span = span

    def unit(self, tier: int, why: str, score: float = 0) -> Unit:
        context = sorted(row for row in self.block.context() if row not in self.rows)
        return Unit([*context, *self.rows], tier, why, score, [self.span] if self.span else None)


def split(rows: list[str], blocks: list[Block]) -> list[Passage]:
    passages = []
    for block in blocks:
        found = list(_passages(rows, block))
        if len(found) > 1 and sum([len(passage.text) for passage in found]) > _LONGEST_BLOCK:
            _divide(block, found)
        passages += found
    return passages


def _divide(block: Block, passages: list[Passage]) -> None:
    """A wall of text or a long table is about many things, so each stretch becomes a block."""
    size = 0
    for passage in passages:
        if size > (_LONGEST if block.kind == PROSE else 0):
            block, size = block.twin(), 0
        passage.block = block
        size += len(passage.text)


def _passages(rows: list[str], block: Block) -> Iterator[Passage]:
    start, end = block.start, block.end
    if block.kind == PROSE and ITEM.match(rows[start].lstrip()) and sum(map(len, rows[start:end])) < _LONGEST:
        # An item's first words name what the rest is about.
        yield Passage(block, range(start, end), " ".join(map(str.strip, rows[start:end])))
    elif block.kind == PROSE and len(rows[start]) > WRAP_LIMIT:
        yield from _within_row(rows, block, start)
    elif block.kind == PROSE:
        yield from _across_rows(rows, block)
    elif block.kind in (CODE, TABLE):
        step = _WHOLE_CODE if block.kind == CODE else 1
        for first in range(start, end, step):
            part = range(first, min(first + step, end))
            text = "\n".join(rows[first : part.stop])
            if len(text) <= 6 * _LONGEST:
                yield Passage(block, part, text)
            else:
                for row in part:
                    yield from _within_row(rows, block, row)
    else:
        yield Passage(block, range(start, end), rows[start + 1 if end - start > 2 else start])


def _within_row(rows: list[str], block: Block, row: int) -> Iterator[Passage]:
    text = rows[row]
    for start, end in _sentences(text):
        span = (start, end) if end - start < len(text) else None
        yield Passage(block, range(row, row + 1), text[start:end], span)


def _across_rows(rows: list[str], block: Block) -> Iterator[Passage]:
    lines = [row.strip() for row in rows[block.start : block.end]]
    text = " ".join(lines)
    if len(lines) == 1 or len(text) <= _WHOLE_PARAGRAPH:
        yield Passage(block, range(block.start, block.end), text)
        return
    ends = list(accumulate(len(line) + 1 for line in lines))
    for start, end in _sentences(text):
        first, last = (block.start + bisect_right(ends, at) for at in (start, end - 1))
        yield Passage(block, range(first, last + 1), text[start:end])


def _sentences(text: str) -> Iterator[Span]:
    """Spans that cover `text`. Text that runs on without a stop is cut between words."""
    cuts = [0]
    for stop in _SENTENCE_END.finditer(text):
        at = stop.end()
        if at - cuts[-1] < _SHORTEST or at == len(text):
            continue
        if not (stop[0].isascii() and (text[at].islower() or _abbreviates(text, stop.start()))):
            cuts.append(at)
    for start, end in pairwise([*cuts, len(text)]):
        while end - start > _LONGEST:
            cut = text.rfind(" ", start + _LONGEST // 4, start + _LONGEST // 2) + 1 or start + _LONGEST // 2
            yield start, cut
            start = cut
        yield start, end


def _abbreviates(text: str, stop: int) -> bool:
    word = text[max(0, stop - 8) : stop].rpartition(" ")[2].lstrip("(").lower()
    initial = word[-1:].isalpha() and (len(word) == 1 or word[-2] == ".")
    return text[stop] == "." and (initial or word in _ABBREVIATIONS)
