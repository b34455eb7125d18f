"""Tables that were printed for people: with bars between the cells, or in columns of spaces."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from sift_cli.core.patterns import lazy
from sift_cli.formats.table.shape import (
    LONGEST_TITLE,
    NOT_A_NAME,
    Shape,
    Split,
    is_figure,
    is_ruler,
    share,
)

_BAR = lazy(r"(?<!\\)[|│┃║]")
_GUTTER = lazy(r"\s{2,}|\t")
_HEADING = lazy(r"\S+(?: \S+)*")
_WORD = lazy(r"\S+")
_COUNTED_PATH = lazy(r" *(?:\d[\d.,]*[KMGT]? +){1,3}(?:[^\s:=]*[^\W\d][./][^\s:=]*|\.?/\S*|total)$")


def _between_bars(line: str) -> list[str]:
    cells = _BAR.split(line.strip())
    if len(cells) > 2 and not cells[0] and not cells[-1]:
        cells = cells[1:-1]
    return [cell.strip() for cell in cells]


def barred(lines: Sequence[str]) -> Shape | None:
    """Markdown, psql, MySQL and box-drawn tables: bars between cells, and a ruler under the header."""
    for header, (line, below) in enumerate(pairwise(lines[:LONGEST_TITLE])):
        if len(below) > 4 and is_ruler(below) and below.strip() and not is_ruler(line) and _BAR.search(line):
            names = _between_bars(line)
            rest = [line for line in lines[header + 2 :] if not is_ruler(line)]
            alike = [line for line in rest if _BAR.search(line)]
            # A page that only starts with a table is prose.
            other = sum(map(len, [*lines[:header], *rest])) - sum(map(len, alike))
            if len(names) > 1 and len(alike) > 1 and other <= max(120, sum(map(len, alike)) * 0.1):
                return Shape(header + 2, names, split=_between_bars)
    return None


def counted_paths(lines: Sequence[str]) -> Shape | None:
    """As `wc -l` and `uniq -c` print them, without a header."""
    if len(lines) < 8 or not _COUNTED_PATH.match(lines[1]) or share(_COUNTED_PATH.match, lines) < 0.8:
        return None
    figures = len(lines[1].split()) - 1
    names = [f"column {at + 1}" for at in range(figures + 1)]
    return Shape(0, names, split=partial(str.split, sep=None, maxsplit=figures), headed=False)


def aligned(lines: Sequence[str]) -> Shape | None:
    """Columns of spaces under a header, as `ps`, `pip list` and `kubectl get` print them."""
    for header, line in enumerate(lines[: min(LONGEST_TITLE, len(lines) - 2)]):
        if "usage:" in line.lower() or line.rstrip() in ("NAME", "SYNOPSIS"):
            return None
        rows = [row for row in lines[header + 1 :] if not is_ruler(row)] if _may_be_header(line) else []
        if len(rows) <= max(1, header) or lines[header:].count("") > 2 + len(rows) / 20:
            continue
        ruled = bool(lines[header + 1].strip()) and is_ruler(lines[header + 1])
        padded = share(lambda row: "  " in row, rows) >= 0.5  # like statements line up without padding
        if padded and (ruled or _is_no_prose(line, rows)) and (shape := _columns(line, rows)):
            shape.body = header + (2 if ruled else 1)
            return shape
    return None


def _may_be_header(line: str) -> bool:
    if ("  " not in line.strip() and not (line.isupper() and " " in line.strip())) or is_ruler(line):
        return False
    words = line.split()
    named = share(lambda word: word.strip("%#()[]")[:1].isalpha(), words) >= (
        0.5 if line.startswith("  ") else 0.75
    )
    odd = [word for word in words[:-1] if NOT_A_NAME.search(word) and word not in ("Num:", "No.")]
    return named and len(words) <= 40 and not (is_figure(words[0]) or odd)


def _is_no_prose(header: str, rows: list[str]) -> bool:
    """Justified prose and lists of options line up too."""
    titled = share(lambda word: not word[0].islower(), header.split()) >= 0.6
    is_data_frame = header.startswith(" ") and share(lambda row: row.split()[0].isdigit(), rows) > 0.9
    return titled or is_data_frame or share(is_figure, " ".join(rows[:20]).split()) > 0.5


def _lines_up(rows: list[str], start: int, end: int) -> bool:
    left = share(lambda row: row[start - 1 : start] in " " and row[start : start + 1] not in " ", rows)
    right = share(lambda row: row[end - 1 : end] not in " " and row[end : end + 1] in " ", rows)
    return max(left, right) > 0.7


def _columns(header: str, rows: list[str]) -> Shape | None:
    words = [match.span() for match in _WORD.finditer(header)]
    names = _HEADING.findall(header)
    edges = [span for span in words if span[0] and _lines_up(rows, *span)]
    if len(edges) < max(1, (len(names) - 1) * 0.5):
        return None
    if len(names) > 1 and share(lambda row: len(_GUTTER.split(row.strip())) == len(names), rows) > 0.9:
        return Shape(0, names, split=lambda row: _GUTTER.split(row.strip()))
    # A word that starts where no cell does belongs to the word before it: `CONTAINER ID`.
    starts = [start for start, end in words[1:] if (start, end) in edges or header[start - 2] == " "]
    has_index = share(lambda row: row[: max(0, words[0][0] - 1)].strip(), rows) > 0.9
    if not has_index and share(lambda row: _is_clear(row, starts), rows) > 0.95:
        return _sliced(header, starts)
    if cuts := _gutters(header, rows, [words[0][0], *starts]):
        return _sliced(header, cuts)
    return _by_words(header, rows, starts)


def _is_clear(row: str, cuts: list[int]) -> bool:
    return all(row[cut - 1 : cut] in " " for cut in cuts)


def _gutters(header: str, rows: list[str], starts: list[int]) -> list[int]:
    """Where cells may be wider than their names on either side: the spaces that all the rows share."""

    def is_open(cut: int) -> bool:
        return header[cut - 1] == " " and share(lambda row: row[cut - 1 : cut] in " ", rows) > 0.95

    cuts = []
    for before, start in pairwise([0, *starts]):
        cut = next(filter(is_open, range(start, before, -1)), 0)
        is_first = start == starts[0]  # before the first name, a data frame has its rows' numbers
        if cut and (not is_first or rows[0][:cut].strip()):
            cuts.append(cut)
        elif not is_first:
            return []
    return cuts


def _sliced(header: str, cuts: list[int]) -> Shape:
    slices = [slice(start, end) for start, end in pairwise([0, *cuts, None])]
    pattern = lazy("".join([f".{{{end - start - 1}}} " for start, end in pairwise([0, *cuts])]))

    def split(row: str) -> list[str]:
        """A wide value pushes the others out of their columns."""
        if pattern.match(row.ljust(max(cuts, default=0))):
            return [row[part].strip() for part in slices]
        cells = _GUTTER.split(row.strip())
        return cells if len(cells) == len(slices) else row.split(None, len(slices) - 1)

    return Shape(0, [header[part] for part in slices], split=split)


def _by_words(header: str, rows: list[str], starts: list[int]) -> Shape | None:
    """Wide values push the columns after them aside, and only the last may have spaces."""
    for names in (header.split(), [header[start:end] for start, end in pairwise([0, *starts, None])]):
        split: Split = partial(str.split, sep=None, maxsplit=len(names) - 1)
        full = [cells for cells in map(split, rows) if len(cells) == len(names)]
        if len(full) > len(rows) * 0.9:
            shape = Shape(0, names, split=split)
            figures = [share(is_figure, column) for column in zip(*full, strict=True)]
            shape.is_sure = sum([0.1 < figure < 0.9 for figure in figures]) < 2
            return shape
    return None
