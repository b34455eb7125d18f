"""Find a table's header, and how its lines split into cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, takewhile

from sift_cli.core.patterns import lazy

Split = Callable[[str], list[str]]

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
RULER_SIGNS = " \t\r-=+|:_─━═│┃║┼╋╬╪├┤┬┴┌┐└┘╭╮╰╯┏┓┗┛┡┩╇┳┻╞╡╤╧"
SAMPLE_LINES = 150
_LONGEST_TITLE, _LONGEST_PREAMBLE = 10, 200
_BAR = lazy(r"(?<!\\)[|│┃║]")
_GUTTER = lazy(r"\s{2,}|\t")
_HEADING = lazy(r"\S+(?: \S+)*")
_WORD = lazy(r"\S+")
_NOT_A_NAME = lazy(r"[{}<>=]|\(\)|[:;,.(]\s*$|^\s*(?:[-*#>]+ |//|/\*)")


class Shape:
    """The records start at line `body`. Unless it is `headed`, the `names` only number the columns.

    Lines split either by `split`, or as CSV with a `delimiter`.
    """

    def __init__(
        self, body: int, names: list[str], delimiter: str = "", split: Split = str.split, headed: bool = True
    ) -> None:
        self.headed = headed
        self.body = body
        self.names = [" ".join(name.split()) for name in names]
        self.delimiter = delimiter
        self.split = split

    def cells(self, line: str) -> list[str]:
        if not self.delimiter:
            return self.split(line)
        return next((cells for _, _, cells in _records([line], self.delimiter)), [])


def is_ruler(line: str) -> bool:
    return not line.strip(RULER_SIGNS)


def ends_lines_with_cr(lines: Sequence[str]) -> bool:
    """Spreadsheets on a Mac can still save this way. To sift, such rows are one line."""
    lines = lines[:SAMPLE_LINES]
    return sum([line.count("\r") for line in lines]) > 2 * len(lines)


def find_shape(lines: Sequence[str], suffix: str) -> Shape | None:
    # Data files often open with many comment lines, of which the last may be the header.
    preamble = max(0, sum(1 for _ in takewhile(_is_comment, lines[:_LONGEST_PREAMBLE])) - 1)
    lines = lines[preamble : preamble + SAMPLE_LINES]
    coloured = sum(["\x1b[" in line for line in lines]) * 4 > len(lines)  # its semicolons split evenly
    if len(lines) < (2 if suffix in SUFFIXES else 3) or coloured:
        return None
    shape = _barred(lines) or _delimited(lines, suffix) or _aligned(lines)
    if shape:
        shape.body += preamble
    return shape


def _is_comment(line: str) -> bool:
    return line.startswith("#")


def _between_bars(line: str) -> list[str]:
    cells = _BAR.split(line.strip())
    if len(cells) > 2 and not cells[0] and not cells[-1]:
        cells = cells[1:-1]
    return [cell.strip() for cell in cells]


def _barred(lines: Sequence[str]) -> Shape | None:
    """Markdown, psql, MySQL and box-drawn tables: bars between cells, and a ruler under the header."""
    for header, (line, below) in enumerate(pairwise(lines[:_LONGEST_TITLE])):
        if len(below) > 4 and is_ruler(below) and below.strip() and not is_ruler(line) and _BAR.search(line):
            names = _between_bars(line)
            rest = [line for line in lines[header + 2 :] if not is_ruler(line)]
            alike = [line for line in rest if _BAR.search(line)]
            # A page that only starts with a table is prose.
            other = sum(map(len, [*lines[:header], *rest])) - sum(map(len, alike))
            if len(names) > 1 and len(alike) > 1 and other <= max(120, sum(map(len, alike)) * 0.1):
                return Shape(header + 2, names, split=_between_bars)
    return None


def _delimited(lines: Sequence[str], suffix: str) -> Shape | None:
    found = []
    middle = lines[len(lines) // 2 :][:12]
    for delimiter in "\t;|,":
        if sum([delimiter in line for line in middle]) * 4 >= len(middle):
            shape, agreement = _with_delimiter(lines, delimiter, suffix in SUFFIXES)
            if shape:
                # Decimal commas split evenly too, but leave the header with fewer cells.
                found.append((round(agreement, 1), shape.headed, -shape.body, shape))
    return max(found, key=lambda entry: entry[:3])[3] if found else None


def _records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, the line after the last, and the cells of each record that isn't empty."""
    import csv

    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    start = 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, reader.line_num, cells
            start = reader.line_num
    except csv.Error:
        return


def _with_delimiter(lines: Sequence[str], delimiter: str, named: bool) -> tuple[Shape | None, float]:
    records = list(_records(lines, delimiter))
    if len(records) < (2 if named else 3):
        return None, 0
    [(width, _)] = Counter([len(cells) for _, _, cells in records[-100:]]).most_common(1)
    first = _past_titles([cells for _, _, cells in records], width)
    if width < 2 or first >= min(_LONGEST_TITLE, len(records)):
        return None, 0
    (header, body, names), rows = records[first], [cells for _, _, cells in records[first + 1 :]]
    agreement = sum([len(cells) == width for cells in rows]) / max(1, len(rows))
    headed = _are_names(names, rows)
    if len(rows) < (1 if named else 2) or agreement < (
        0.5 if named else 0.75 if headed and width > 2 else 0.9
    ):
        return None, 0
    if not named and not _looks_like_data(names, rows, delimiter, headed, lines):
        return None, 0
    if headed:
        return Shape(body, names, delimiter), agreement
    return Shape(header, [f"column {at + 1}" for at in range(width)], delimiter, headed=False), agreement


def _past_titles(rows: list[list[str]], width: int) -> int:
    """A spreadsheet pads its title with empty cells, and a row may lack the header's empty ones."""
    filled = [sum(map(bool, cells)) for cells in rows]
    enough = min(sorted(filled)[len(filled) // 2], max(2, width * 0.6))
    return next(
        (at for at, cells in enumerate(rows) if filled[at] >= enough and len(cells) >= width), len(rows)
    )


def is_figure(cell: str) -> bool:
    return cell.strip().lstrip("-+.$€£")[:1].isdigit()


def _are_names(cells: list[str], rows: list[list[str]]) -> bool:
    figures = sum(map(is_figure, cells))
    years = all(len(cell) == 4 and cell.startswith(("19", "20")) for cell in cells if is_figure(cell))
    repeated = any(
        cell and len(row) > at and row[at] == cell for row in rows[:3] for at, cell in enumerate(cells)
    )
    return (not figures or (years and figures > 2)) and not repeated and max(map(len, cells)) <= 120


def _looks_like_data(
    names: list[str], rows: list[list[str]], delimiter: str, headed: bool, lines: Sequence[str]
) -> bool:
    """Code, prose and messages have commas and tabs too."""
    if _share(_NOT_A_NAME.search, names) > 1 / 3:
        return False
    if headed and sum(map(bool, names)) < max(2, len(names) * 0.6):
        return False
    usual = rows[len(rows) // 2]
    columns = list(zip(*[row for row in rows if len(row) == len(usual)], strict=True))
    if sum(map(any, columns)) < 2:
        return False
    figures = sum([_share(is_figure, column) > 0.8 for column in columns])
    spaced = delimiter != "\t" and _share(lambda line: delimiter + " " in _unquoted(line), lines) > 0.5
    if not headed:
        return _is_regular(rows, columns[0]) and figures > 0 and (not spaced or figures == len(columns))
    terse = all(name.count(" ") < 4 for name in names)
    return (terse and figures > 0) or (not spaced and (terse or len(columns) > 2))


def _share(test: Callable[[str], object], texts: Sequence[str]) -> float:
    return sum(map(bool, map(test, texts))) / len(texts)


def _unquoted(line: str) -> str:
    return '"'.join(line.split('"')[::2])


def _is_regular(rows: list[list[str]], first_cells: Sequence[str]) -> bool:
    padded = any(cell != cell.strip() or "  " in cell for cell in rows[len(rows) // 2])
    return len(rows) >= 8 and len(first_cells) >= len(rows) * 0.98 and all(first_cells) and not padded


def _aligned(lines: Sequence[str]) -> Shape | None:
    """Columns of spaces under a header, as `ps`, `pip list` and `kubectl get` print them."""
    for header, line in enumerate(lines[: min(_LONGEST_TITLE, len(lines) - 2)]):
        if "usage:" in line.lower() or line.rstrip() in ("NAME", "SYNOPSIS"):
            return None
        rows = [row for row in lines[header + 1 :] if not is_ruler(row)] if _may_be_header(line) else []
        if len(rows) <= max(1, header) or lines[header:].count("") > 2 + len(rows) / 20:
            continue
        ruled = bool(lines[header + 1].strip()) and is_ruler(lines[header + 1])
        padded = _share(lambda row: "  " in row, rows) >= 0.5  # like statements line up without padding
        if padded and (ruled or _is_no_prose(line, rows)) and (found := _columns(line, rows)):
            return Shape(header + (2 if ruled else 1), found[0], split=found[1])
    return None


def _may_be_header(line: str) -> bool:
    if ("  " not in line.strip() and not (line.isupper() and " " in line.strip())) or is_ruler(line):
        return False
    words = line.split()
    named = _share(lambda word: word.strip("%#()[]")[:1].isalpha(), words) >= 0.75
    return (
        named and len(words) <= 40 and not (is_figure(words[0]) or any(map(_NOT_A_NAME.search, words[:-1])))
    )


def _is_no_prose(header: str, rows: list[str]) -> bool:
    """Justified prose and lists of options line up too."""
    titled = _share(lambda word: not word[0].islower(), header.split()) >= 0.6
    return titled or _share(is_figure, " ".join(rows[:20]).split()) > 0.5


def _lines_up(rows: list[str], start: int, end: int) -> bool:
    left = _share(lambda row: row[start - 1 : start] in " " and row[start : start + 1] not in " ", rows)
    right = _share(lambda row: row[end - 1 : end] not in " " and row[end : end + 1] in " ", rows)
    return max(left, right) > 0.7


def _columns(header: str, rows: list[str]) -> tuple[list[str], Split] | None:
    words = [match.span() for match in _WORD.finditer(header)]
    names = _HEADING.findall(header)
    edges = [span for span in words if span[0] and _lines_up(rows, *span)]
    if len(edges) < max(1, (len(names) - 1) * 0.5):
        return None
    if len(names) > 1 and _share(lambda row: len(_GUTTER.split(row.strip())) == len(names), rows) > 0.9:
        return names, lambda row: _GUTTER.split(row.strip())
    # A word that starts where no cell does belongs to the word before it: `CONTAINER ID`.
    cuts = [start for start, end in words[1:] if (start, end) in edges or header[start - 2] == " "]
    slices = [slice(start, end) for start, end in pairwise([0, *cuts, None])]
    if _share(lambda row: all(row[cut - 1 : cut] in " " for cut in cuts), rows) > 0.95:
        return [header[part] for part in slices], lambda row: [row[part].strip() for part in slices]
    # Wide values push the columns after them aside, and only the last may have spaces.
    for names in (header.split(), [header[part] for part in slices]):
        if sum([len(row.split()) >= len(names) for row in rows]) > len(rows) * 0.9:
            return names, partial(str.split, sep=None, maxsplit=len(names) - 1)
    return None
