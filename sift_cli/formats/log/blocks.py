"""Group lines into blocks: a failing test's report, a diagnostic with its notes, a trace."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.neighbours import leads_in, use_neighbours
from sift_cli.formats.log.reading import Reading

_PARTS = frozenset({k.FRAME, k.CALL, k.EXCERPT, k.NOTE})
_LONGEST_BLOCK = 2000
_BACKGROUND = 20  # a line with more look-alikes than this doesn't continue a message


class Block:
    """`rows` follow the `head`. `lead` is what comes before it and says where it is."""

    __slots__ = ("head", "kind", "lead", "rows")

    def __init__(self, kind: str, head: int, end: int, lead: list[int]) -> None:
        self.kind = kind
        self.head = head
        self.rows = range(head + 1, end)
        self.lead = lead


def blocks(log: Reading) -> Iterator[Block]:
    use_neighbours(log)
    kinds, bodies = log.kinds, log.bodies
    covered = 0
    heading = scanned = -1
    for head in log.rows_of(k.TITLE, k.ERROR, k.TROUBLE, k.WARNING):
        if head < covered:
            continue
        kind = kinds[head]
        end = _report_end(log, head) if kind == k.TITLE else _block_end(log, head)
        if kind == k.TROUBLE and k.FRAME in kinds[head:end]:
            kind = k.ERROR
        lead = _lead(log, head, covered)
        if not lead and bodies[head][0] == " " and bodies[head].lstrip()[0].isdigit():
            # A linter names the file once, above its indented findings.
            above = (row for row in range(head - 1, scanned, -1) if bodies[row][:1].strip(" \t0123456789"))
            heading, scanned = next(above, heading), head
            lead = [heading] * (heading >= 0)
        yield Block(kind, head, end, lead)
        covered = end


def _report_end(log: Reading, head: int) -> int:
    """A report runs to the next one, to the runner's summary, or back to the ordinary output."""
    kinds, bodies = log.kinds, log.bodies
    limit = min(len(kinds), head + _LONGEST_BLOCK)
    indent = log.indent(head)
    following = next((row for row in range(head + 1, min(limit, head + 4)) if kinds[row] != k.BLANK), head)
    banner = bodies[head].startswith(("_", "----", "FAIL:", "ERROR:", " FAIL "))
    nested = not banner and log.indent(following) > indent
    if not banner and not nested and (indent or following == head or bodies[head].startswith(("-", "not"))):
        return _block_end(log, head)
    for row in range(head + 1, limit if banner or nested else min(limit, head + 40)):
        kind, body = kinds[row], bodies[row]
        if kind == k.BLANK:
            continue
        if kind in (k.TITLE, k.COMMAND):
            return row
        outside = log.indent(row) <= indent if nested else not body.startswith((" ", "\t", "E "))
        if (outside or " FAIL " in bodies[head]) and (
            kind in (k.SUMMARY, k.PASSED, k.STARTED) or body.startswith(v.REPORT_ENDS)
        ):
            return row
        # A message may hold unindented lines, but then its report goes on below them.
        if outside and nested and (not indent or k.FRAME not in kinds[row : row + 30] or kind != k.PLAIN):
            return row
    return row + 1 if head + 1 < limit else limit


def _block_end(log: Reading, head: int) -> int:
    kinds, bodies = log.kinds, log.bodies
    indent = log.indent(head)
    if bodies[head].startswith(v.DIFF_STARTS):
        rows = range(head + 1, min(len(kinds), head + _LONGEST_BLOCK))
        return next((row for row in rows if not bodies[row].startswith(v.DIFF_LINES)), rows.stop)
    is_error = kinds[head] in (k.ERROR, k.TITLE)
    in_python_trace = "Traceback" in bodies[head]
    loose = 3 if is_error else int(kinds[head] == k.TROUBLE)  # unindented lines that may still be the message
    end = head + 1
    for row in range(head + 1, min(len(kinds), head + _LONGEST_BLOCK)):
        kind = kinds[row]
        if kind == k.BLANK:
            if row - end >= 2:
                break
            continue
        if kind in (k.COMMAND, k.TITLE) or _opens_with_place(log, row):
            break
        text = bodies[row].lstrip()
        after_blank = row > end
        if kind in _PARTS or (is_error and text.startswith(v.CONTINUATIONS)):
            in_python_trace = in_python_trace or text.startswith("File ")
        elif is_error and text.startswith("Traceback"):
            if end > head + 1 and not bodies[end - 1].lstrip().startswith(v.CONTINUATIONS):
                break
            in_python_trace = True
        elif log.indent(row) > indent:
            if not in_python_trace and _stands_alone(log, head, row, after_blank):
                break
        elif in_python_trace and not after_blank:
            in_python_trace, loose = False, 2  # the exception itself
        elif is_error and (_is_underlined(log, row) or (kind == k.PLAIN and _introduces_trace(log, row))):
            pass
        elif loose and not after_blank and kind in (k.PLAIN, k.TROUBLE) and not _is_background(log, row):
            loose -= 1
        else:
            break
        end = row + 1
    return end


def _is_background(log: Reading, row: int) -> bool:
    """All lines of one uncommon word share a template, and that says nothing about any of them."""
    shape = log.shapes[row]
    return (log.crowd[row] if len(log.words[shape]) > 1 else log.shape_counts[shape]) > _BACKGROUND


def _stands_alone(log: Reading, head: int, row: int, after_blank: bool) -> bool:
    """Whether an indented line is nevertheless no part of the line above."""
    kind = log.kinds[row]
    if kind in k.ROUTINE:
        return after_blank or log.crowd[row] > 3
    if kind in (k.ERROR, k.WARNING):
        # Right-aligned line numbers indent diagnostics of the same rank differently.
        return log.bodies[row].lstrip()[0].isdigit() or (log.kinds[head] != k.ERROR and not log.indent(head))
    names_test = not v.FAILED_MARKS.isdisjoint(log.words[log.shapes[head]])
    return (kind == k.SUMMARY and after_blank) or (
        names_test and _is_background(log, row) and kind == k.PLAIN and row <= head + 3
    )


def _introduces_trace(log: Reading, row: int) -> bool:
    below = log.kinds[row + 1 : row + 3]
    return k.FRAME in below[:1] or below == [k.CALL, k.FRAME]


def _opens_with_place(log: Reading, row: int) -> bool:
    """gfortran prints the place and the source above the message, not below it."""
    is_bare = log.kinds[row] == k.FRAME and log.bodies[row].endswith(":") and not log.indent(row)
    return is_bare and log.kinds[row + 1 : row + 3] == [k.BLANK, k.EXCERPT]


def _is_underlined(log: Reading, row: int) -> bool:
    """A numbered source line, with a mark under the culprit."""
    is_marked = log.kinds[row + 1 : row + 2] == [k.EXCERPT] and not log.bodies[row + 1].strip(" ~^")
    return is_marked and log.bodies[row].partition(" ")[0].isdigit()


def _lead(log: Reading, head: int, covered: int) -> list[int]:
    kinds = log.kinds
    lead = []
    row = head - 1
    while row >= covered and leads_in(log, row):
        lead.append(row)
        row -= 1
    if lead or (row >= covered and kinds[row] == k.FRAME and not log.indent(row)):
        return lead or [row]
    if row - 3 >= covered and _opens_with_place(log, row - 3):
        return [row - 3, row - 1, row]
    # Python and Node print the place and the source line above the message.
    row -= row > covered and kinds[row] == k.BLANK
    return [row - 2, row - 1, row] if row - 2 >= covered and kinds[row] == k.EXCERPT else []
