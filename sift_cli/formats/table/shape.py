"""Where a table's header is, and how its lines split into cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from sift_cli.core.patterns import lazy

Split = Callable[[str], list[str]]

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
RULER_SIGNS = " \t\r-=+|:_─━═│┃║┼╋╬╪├┤┬┴┌┐└┘╭╮╰╯┏┓┗┛┡┩╇┳┻╞╡╤╧"
SAMPLE_LINES = 150
LONGEST_TITLE = 10
NOT_A_NAME = lazy(r"[{}<>=]|\(\)|[:;,.(]\s*$|^\s*(?:[-*#>]+ |//|/\*)")


class Shape:
    """The records start at line `body`. Unless it is `headed`, the `names` only number the columns.

    Lines split either by `split`, or as CSV with a `delimiter`.
    """

    def __init__(
        self, body: int, names: list[str], delimiter: str = "", split: Split = str.split, headed: bool = True
    ) -> None:
        self.headed = headed
        self.is_sure = True  # otherwise a cell may be under the wrong name, so no note speaks of columns
        self.body = body
        self.names = [" ".join(name.split()) for name in names]
        self.delimiter = delimiter
        self.split = split

    def cells(self, line: str) -> list[str]:
        if not self.delimiter:
            return self.split(line)
        return next((cells for _, _, cells in csv_records([line], self.delimiter)), [])


def is_ruler(line: str) -> bool:
    return not line.strip(RULER_SIGNS)


def ends_lines_with_cr(lines: Sequence[str]) -> bool:
    """Spreadsheets on a Mac can still save this way. To sift, such rows are one line."""
    lines = lines[:SAMPLE_LINES]
    return sum([line.count("\r") for line in lines]) > 2 * len(lines)


def csv_records(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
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


def is_figure(cell: str) -> bool:
    return cell.strip().lstrip("-+.$€£")[:1].isdigit()


def share(test: Callable[[str], object], texts: Sequence[str]) -> float:
    return sum(map(bool, map(test, texts))) / len(texts)
