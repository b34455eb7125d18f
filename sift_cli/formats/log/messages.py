"""Which rows of a failure's message a reader needs."""

from __future__ import annotations

from functools import cached_property
from itertools import filterfalse, groupby, pairwise

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import BRIEF, FULL, Block
from sift_cli.formats.log.reading import CROWD, Reading

MARKED = layouts.MARKED_MESSAGE + " "
SHORT_MESSAGE_ROWS, MESSAGE_ROWS, _FULL_MESSAGE_ROWS = 12, 30, 40
_FIRST_MESSAGE_ROWS = 90
FEW_CASES = 4
_LONGEST_CHECK, _WITHIN_NUMBERS = 1000, dict.fromkeys(b"-.,")
_ADVICE_WORDS = 14
_PASSAGE, _DIFF_CONTEXT = 5, 3  # rows


def place_and_message(body: str) -> tuple[str, str]:
    match = v.LOCATION.match(body)
    return (match[1] or match[2], body[match.end() :]) if match else ("", body)


def check_of(body: str) -> tuple[str, str]:
    """Its place and its wording, which are the same for each case that one check fails for."""
    place, message = place_and_message(body[:_LONGEST_CHECK])
    return place, layouts.VALUES.sub("", message).translate(_WITHIN_NUMBERS)


def is_change(body: str) -> bool:
    return body.removeprefix(MARKED).lstrip().startswith(("+", "-"))


def is_stock_assertion(log: Reading, rows: list[int]) -> bool:
    """Whether a message, such as `False is not true`, would be the same for any check that fails."""
    words = [word.strip(".<>").lower() for row in rows[:SHORT_MESSAGE_ROWS] for word in log.words_of(row)]
    return bool(words) and layouts.STOCK_ASSERTION.issuperset(words)


def _column_of_marked_diff(lines: list[str]) -> int:
    """pytest's diff has no legend, and its signs stand two columns in from the assertion. 0 for none."""
    if len(lines) <= SHORT_MESSAGE_ROWS or not lines[0].startswith(MARKED):
        return 0
    column = len(lines[0]) - len(lines[0][1:].lstrip()) + 2
    signs = {line[column : column + 2] for line in lines}
    is_one_message = all(not line[1:column].strip() for line in lines[1:])
    return column if is_one_message and "assert" in lines[0].lower() and signs & {"- ", "+ "} else 0


class Message:
    """The rows of a block that say what went wrong."""

    def __init__(self, log: Reading, block: Block, shown: set[str], detail: int) -> None:
        self._log, self._block, self._detail = log, block, detail
        self._shown = shown  # the frames and long messages' lines of earlier blocks
        self._is_first = not shown
        self.rows: list[int] = []
        self.spare: list[int] = []  # the middle of a long one, for when there is room

    def needed(self, has_place: bool, excerpt: list[int]) -> list[int]:
        """A long message keeps its start, its end, its errors and what a diff in it changes."""
        log, rows = self._log, self.rows
        if has_place and self._detail != FULL and self._block.kind == k.ERROR:
            rows = [row for row in self._without_steps(rows) if not self._is_spare(row, excerpt)]
        rows = list(filterfalse(self._far_from_changes().union(self.further_cases).__contains__, rows))
        if len(rows) <= (_FULL_MESSAGE_ROWS if self._detail == FULL else SHORT_MESSAGE_ROWS):
            return rows
        rows = self._without_shown(rows)
        seen: dict[str, int] = {}
        fresh = []
        for row in rows:
            seen[log.shapes[row]] = count = seen.get(log.shapes[row], 0) + 1
            if (
                count <= (1 if len(rows) > 100 else 3)
                or is_change(log.bodies[row])
                or self._is_diagnostic(row)
            ):
                fresh.append(row)
        if len(fresh) <= (_FIRST_MESSAGE_ROWS if self._is_first else MESSAGE_ROWS):
            return fresh
        middle = fresh[MESSAGE_ROWS // 2 : -4]
        self.spare += middle[:60]
        telling = [
            row
            for row in middle
            if is_change(log.bodies[row])
            or (log.kinds[row] in (k.ERROR, k.TROUBLE) and log.bodies[row][0] != layouts.MARKED_MESSAGE)
        ]
        return fresh[: MESSAGE_ROWS // 2] + telling[:MESSAGE_ROWS] + fresh[-4:]

    @cached_property
    def further_cases(self) -> dict[int, str]:
        """Where one check fails for many of a test's cases, each line after the first few, with its place."""
        log, rows = self._log, self.rows
        if self._block.kind != k.TITLE or self._detail == FULL or len(rows) <= FEW_CASES:
            return {}
        cases: dict[tuple[str, str], list[int]] = {}
        for row, below in pairwise([*rows, rows[-1]]):
            if log.kinds[row] == k.ERROR and log.indent(below) <= log.indent(row):
                cases.setdefault(check_of(log.bodies[row]), []).append(row)
        return {row: place for (place, _), alike in cases.items() if place for row in alike[FEW_CASES:]}

    @cached_property
    def diff(self) -> tuple[list[int], list[int]]:
        """In a test's diff, the message's lines that both values have and those that differ, by index."""
        bodies, rows = self._log.bodies, self.rows if self._block.kind == k.TITLE else []
        heads = [at for at, row in enumerate(rows) if bodies[row].strip().startswith(layouts.DIFF_LEGENDS)]
        if heads:
            first, column = heads[-1] + 1, self._log.indent(rows[heads[-1]])
        elif column := _column_of_marked_diff([bodies[row] for row in rows]):
            first = 1
        else:
            return [], []
        marks = {at: bodies[rows[at]][column : column + 1] for at in range(first, len(rows))}
        return [at for at in marks if marks[at] in " @"], [at for at in marks if marks[at] in ("+", "-")]

    def _far_from_changes(self) -> set[int]:
        """A line that both values have matters only beside one that differs."""
        shared, changes = self.diff
        reach = 1 if self._detail == BRIEF else _DIFF_CONTEXT
        near = {at + step for at in changes for step in range(-reach, reach + 1)}
        return {self.rows[at] for at in shared if changes and at not in near}

    def _without_shown(self, rows: list[int]) -> list[int]:
        """Tests that share their set-up log the same passages."""
        bodies, shown = self._log.bodies, self._shown
        old = {row for row in rows if bodies[row] in shown and not is_change(bodies[row])}
        runs = [(is_old, list(run)) for is_old, run in groupby(rows[1:], old.__contains__)]
        shown.update([bodies[row] for row in rows])
        return rows[:1] + [
            row
            for is_old, run in runs
            if not is_old or len(run) < _PASSAGE or run[-1] == rows[-1]
            for row in run
        ]

    def _without_steps(self, rows: list[int]) -> list[int]:
        """Where a compiler narrows a mismatch down step by step, the last step says most."""
        indents = [self._log.indent(row) for row in (self._block.head, *rows)] + [0]
        first = 0 if self._detail == BRIEF else 1
        steps = {
            rows[at]
            for at in range(first, len(rows))
            if indents[at] + 2 == indents[at + 1] == indents[at + 2] - 2
        }
        return [row for row in rows if row not in steps]

    def _is_spare(self, row: int, excerpt: list[int]) -> bool:
        is_source = row + 1 in excerpt and not self._log.bodies[row + 1].strip(layouts.UNDERLINE)
        return (self._detail == BRIEF and is_source) or self._is_stock_advice(row)

    def _is_stock_advice(self, row: int) -> bool:
        """A long sentence that earlier errors had too, but for the words and numbers of this one's head."""
        log = self._log
        words = log.bodies[row].split()
        if len(words) < _ADVICE_WORDS or log.crowd[row] < CROWD:
            return False
        advice = " ".join([word for word in words if word not in log.bodies[self._block.head]])
        is_old = advice in self._shown
        self._shown.add(advice)
        return is_old

    def _is_diagnostic(self, row: int) -> bool:
        return self._log.kinds[row] == k.ERROR and bool(v.DIAGNOSTIC.search(self._log.bodies[row]))
