"""Find the tables in some lines, each with its own shape, so that no note adds up two of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from sift_cli.core.patterns import lazy, with_line_numbers
from sift_cli.core.source import Source
from sift_cli.formats.shared.records.cells import BLANKS, is_total_label
from sift_cli.formats.table.delimited import delimited
from sift_cli.formats.table.printed import aligned, barred, counted_paths
from sift_cli.formats.table.shape import SAMPLE_LINES, SUFFIXES, Shape, is_figure, is_ruler, share

_LONGEST_PREAMBLE = 200
_MOST_CANDIDATES = 200
_LEAST_BLOCK = 3
_COMPARED = 40  # rows on each side of what may be a header
_FEW_BREAKS = 3
_DIGITS, _LETTERS = lazy(r"\d+"), lazy(r"[a-z]+")
_AFTER_A_BLANK = lazy(r"\n[ \t,;]*\n(?![ \t,;]*\n)")
_WITHOUT_FIGURES = lazy(r"\n(?=[^0-9\n]++(?:(?<=[A-Za-z_])[0-9]++[^0-9\n]*+)*+\n)")  # `p95` is a name


def find_shape(lines: Sequence[str], suffix: str) -> Shape | None:
    # Data files often open with many comment lines, of which the last may be the header.
    preamble = max(0, sum(1 for _ in takewhile(_is_comment, lines[:_LONGEST_PREAMBLE])) - 1)
    lines = lines[preamble : preamble + SAMPLE_LINES]
    coloured = sum(["\x1b[" in line for line in lines]) * 4 > len(lines)  # its semicolons split evenly
    if len(lines) < (2 if suffix in SUFFIXES else 3) or coloured:
        return None
    shape = barred(lines) or delimited(lines, suffix) or counted_paths(lines) or aligned(lines)
    if shape:
        shape.body += preamble
    return shape


def _is_comment(line: str) -> bool:
    return line.startswith("#")


def first_shape(lines: list[str], suffix: str) -> Shape | None:
    """Tables of different widths have no shape in common, but each block of lines has its own."""
    if shape := find_shape(lines, suffix):
        return shape
    sample = lines[: SAMPLE_LINES * 2]
    blocks = [block.strip("\n").split("\n") for block in "\n".join(sample).split("\n\n")]
    if not 1 < len(blocks) <= 12 or not (shape := find_shape(blocks[0], suffix)):
        return None
    shaped = [len(block) for block in blocks if (found := find_shape(block, suffix)) and found.headed]
    return shape if sum(shaped) >= sum(map(len, blocks)) * 0.8 else None


def sections(source: Source, shape: Shape, suffix: str) -> Iterator[tuple[Source, Shape]]:
    """Each table with its title. `shape` is that of the input as a whole."""
    lines = source.lines
    candidates = _candidates(source)
    breaks = [line for line, after_blank in candidates.items() if after_blank]
    if breaks and breaks[0] > shape.body + 1:
        shape = find_shape(lines[: breaks[0]], suffix) or shape
    start = 0
    for line, after_blank in candidates.items():
        if line <= start + shape.body:
            continue
        end = min([line + SAMPLE_LINES, *[at for at in breaks if at >= line + _LEAST_BLOCK][:1]])
        block = lines[line:end]
        found = find_shape(block, suffix)
        before = lines[max(start + shape.body, line - _COMPARED) : line]
        if not (found and found.headed and _is_another(shape, found, before, block, after_blank)):
            found = _headless(shape, before, block, len(breaks) <= _FEW_BREAKS) if after_blank else None
        if found:
            yield source.part(start, line), shape
            start, shape = line, found
    yield source.part(start, len(lines)) if start else source, shape


def _candidates(source: Source) -> dict[int, bool]:
    """The lines that may start a table, and whether each follows a blank. A common sign says nothing."""
    found: dict[int, bool] = {}
    for pattern in (_WITHOUT_FIGURES, _AFTER_A_BLANK):
        hits = [hit.end() for hit in islice(pattern.finditer(source.text), _MOST_CANDIDATES)]
        for line, _ in with_line_numbers(source.text, hits) if len(hits) < _MOST_CANDIDATES else ():
            found[line] = pattern is _AFTER_A_BLANK
    return dict(sorted(found.items()))


def _is_another(above: Shape, found: Shape, before: list[str], block: list[str], after_blank: bool) -> bool:
    """As opposed to a row of words that happens to look like a header."""
    names = found.names
    titles = [line for line in block[: found.body] if not is_ruler(line)][:-1]
    if any(len(above.cells(line)) == len(above.names) > 1 for line in titles) or is_total_label(names[0]):
        return False
    if not set(filter(None, names)).isdisjoint(above.names):
        return True
    if len(names) != len(above.names):
        return after_blank or _style(names) == _style(above.names)
    if len(set(names)) < len(names) or not all(names) or not BLANKS.isdisjoint(names):
        return False
    if not after_blank and _style(names) != _style(above.names):
        return False
    upper, lower = _columns(above, before), _columns(found, block[found.body :][:_COMPARED])
    return any(map(_is_headed_by, names, upper, lower))


def _headless(above: Shape, before: list[str], block: list[str], is_rare: bool) -> Shape | None:
    """The shape of rows after a blank that have no header, if they are unlike those above.

    Where blanks are common they part groups, whose names differ too, so only the columns tell.
    """
    rows = [cells for cells in map(above.cells, block[:_COMPARED]) if any(cells)]
    titles = int(len(rows[0]) == 1) if rows else 0
    widths = set(map(len, rows[titles:]))
    if len(rows) < titles + _LEAST_BLOCK or len(widths) > 1 or (width := widths.pop()) < 2:
        return None
    upper, lower = _columns(above, before), list(zip(*rows[titles:], strict=True))
    if not upper or (width == len(upper) and not _are_unlike(upper, lower, is_rare)):
        return None
    return Shape(
        titles, [f"column {at + 1}" for at in range(width)], above.delimiter, above.split, headed=False
    )


def _are_unlike(upper: list[Sequence[str]], lower: Sequence[Sequence[str]], by_names: bool) -> bool:
    """Figures give way to words, or names to names of another make."""
    pairs = [(set(one) - BLANKS, set(other) - BLANKS) for one, other in zip(upper, lower, strict=True)]
    kinds = [(set(map(is_figure, one)), set(map(is_figure, other))) for one, other in pairs]
    if ({True}, {False}) in kinds or ({False}, {True}) in kinds:
        return True
    texts = [pair for pair, kind in zip(pairs, kinds, strict=True) if kind == ({False}, {False})]
    stems = [[_blurred(side, _DIGITS, "9") for side in pair] for pair in texts]
    return (
        by_names and all(one.isdisjoint(other) for one, other in stems) and any(map(_differ_in_make, stems))
    )


def _differ_in_make(stems: list[set[str]]) -> bool:
    one, other = (_blurred(side, _LETTERS, "a") for side in stems)
    return min(map(len, stems)) == 1 or one.isdisjoint(other)


def _blurred(cells: set[str], pattern: re.Pattern[str], sign: str) -> set[str]:
    return {pattern.sub(sign, cell) for cell in cells}


def _columns(shape: Shape, lines: list[str]) -> list[Sequence[str]]:
    rows = [cells for cells in map(shape.cells, lines) if len(cells) == len(shape.names) and any(cells)]
    return list(zip(*rows, strict=True))


def _is_headed_by(name: str, upper: Sequence[str], lower: Sequence[str]) -> bool:
    """A word among figures, or one at which a column's few categories give way to others."""
    if max(share(is_figure, upper), share(is_figure, lower)) > 0.8:
        return True
    is_category = len(upper) >= 10 and len(set(upper)) * 3 <= len(upper)
    return is_category and name not in {*upper, *lower} and set(upper).isdisjoint(lower)


def _style(names: list[str]) -> tuple[bool, bool, bool]:
    return (
        all(map(str.islower, names)),
        all(map(str.isupper, names)),
        all(name[:1].isupper() for name in names),
    )
