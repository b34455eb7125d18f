"""Group lines into blocks: a failing test's report, a diagnostic with its notes, a trace."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import Reading

_HEADS = frozenset({k.TITLE, k.ERROR, k.TROUBLE, k.WARNING})
_PARTS = frozenset({k.FRAME, k.EXCERPT, k.NOTE})
_CONTINUES = ("Caused by", "During handling", "The above exception", "...", "goroutine ", "stack backtrace", "Stack")
_LONGEST_BLOCK = 2000


class Block:
    """`rows` follow the `head`. `lead` is what comes before it and says where it is."""

    __slots__ = ("head", "kind", "lead", "rows")

    def __init__(self, kind: str, head: int, end: int, lead: list[int]) -> None:
        self.kind = kind
        self.head = head
        self.rows = range(head + 1, end)
        self.lead = lead


def blocks(log: Reading) -> Iterator[Block]:
    _mark_heads_by_their_next_line(log)
    kinds = log.kinds
    covered = 0
    parents: list[tuple[int, int, int]] = []
    for head in [row for row, kind in enumerate(kinds) if kind in _HEADS]:
        if head < covered:
            continue
        kind = kinds[head]
        end = _report_end(log, head) if kind == k.TITLE else _block_end(log, head)
        if kind == k.TROUBLE and (k.FRAME in kinds[head:end] or k.ERROR in kinds[head:end]):
            kind = k.ERROR
        yield Block(kind, head, end, _lead(log, head, covered, parents))
        covered = end


def _mark_heads_by_their_next_line(log: Reading) -> None:
    """Whatever stands above an arrow to a source line, or above a trace, is a diagnostic."""
    kinds = log.kinds
    for row in log.rows_of(k.NOTE, k.FRAME):
        if row and kinds[row - 1] in (k.PLAIN, k.TROUBLE):
            text = log.bodies[row].lstrip()
            if text.startswith("--> ") or (text.startswith(("at ", "#0 ")) and log.indent(row) > log.indent(row - 1)):
                kinds[row - 1] = k.ERROR
        elif row and kinds[row - 1] == k.ERROR and log.bodies[row].startswith("\t/"):
            kinds[row - 1] = k.PLAIN  # Go's `panic(...)` as a frame


def _report_end(log: Reading, head: int) -> int:
    """A report runs to the next one, to the runner's summary, or back to the ordinary output."""
    kinds, bodies = log.kinds, log.bodies
    limit = min(len(kinds), head + _LONGEST_BLOCK)
    indent = log.indent(head)
    following = next((row for row in range(head + 1, min(limit, head + 4)) if kinds[row] != k.BLANK), head)
    banner = bodies[head].startswith(("_", "----", "FAIL:", "ERROR:"))
    nested = not banner and log.indent(following) > indent
    if not banner and not nested and (indent or following == head or bodies[head].startswith(("-", "not"))):
        return _block_end(log, head)
    for row in range(head + 1, limit):
        kind, body = kinds[row], bodies[row]
        if kind == k.BLANK:
            continue
        if kind in (k.TITLE, k.COMMAND) or (nested and log.indent(row) <= indent):
            return row
        if not body.startswith((" ", "\t", "E ")) and (
            kind in (k.SUMMARY, k.PASSED) or body.startswith(("====", "failures:", "##[", "The command"))
        ):
            return row
        if not banner and not nested and row > head + 40:
            return row
    return limit


def _block_end(log: Reading, head: int) -> int:
    kinds, bodies = log.kinds, log.bodies
    indent = log.indent(head)
    is_error = kinds[head] in (k.ERROR, k.TITLE)
    in_python_trace = "Traceback" in bodies[head]
    loose = 3 if is_error else 0  # unindented lines that may still be the message
    end = head + 1
    for row in range(head + 1, min(len(kinds), head + _LONGEST_BLOCK)):
        kind = kinds[row]
        if kind == k.BLANK:
            if row - end >= 2:
                break
            continue
        if kind in (k.COMMAND, k.TITLE):
            break
        deeper = log.indent(row) > indent
        after_blank = row > end
        if kind in _PARTS or (is_error and bodies[row].lstrip().startswith(_CONTINUES)):
            in_python_trace = in_python_trace or bodies[row].lstrip().startswith("File ")
        elif is_error and bodies[row].startswith("Traceback", indent) and (end == head + 1 or after_blank):
            if after_blank and not bodies[end - 1].lstrip().startswith(_CONTINUES):
                break
            in_python_trace = True
        elif in_python_trace and not deeper and not after_blank:
            in_python_trace, loose = False, 2  # the exception itself
        elif deeper:
            if kind in k.ROUTINE and not in_python_trace and (after_blank or log.crowd[row] > 3):
                break
            if kind == k.SUMMARY and after_blank or (kind in (k.ERROR, k.WARNING) and _is_sibling(log, head, row)):
                break
        elif row + 1 < len(kinds) and kinds[row + 1] == k.FRAME and bodies[row + 1].startswith("\t") and kind != k.ERROR:
            pass  # Go names the function on the line above its place
        elif loose and not after_blank and kind in (k.PLAIN, k.TROUBLE) and not _is_background(log, row):
            loose -= 1
        else:
            break
        end = row + 1
    return end


def _is_sibling(log: Reading, head: int, row: int) -> bool:
    """Right-aligned line numbers indent diagnostics of the same rank differently."""
    return log.bodies[row].lstrip()[0].isdigit() or log.kinds[head] in (k.WARNING, k.TROUBLE) and log.kinds[row] == k.ERROR and log.indent(head) == 0


def _is_background(log: Reading, row: int) -> bool:
    return log.crowd[row] > 20


def _lead(log: Reading, head: int, covered: int, parents: list[tuple[int, int, int]]) -> list[int]:
    kinds, bodies = log.kinds, log.bodies
    lead = []
    row = head - 1
    while row >= covered and (kinds[row] == k.LEAD_IN or bodies[row].lstrip().startswith("from ")):
        lead.append(row)
        row -= 1
    if lead:
        return lead
    # Python and Node print the place and the source line above the message.
    row -= row > covered and kinds[row] == k.BLANK
    if row - 2 >= covered and kinds[row] == k.EXCERPT:
        return [row - 2, row - 1, row]
    # A linter names the file once, above its indented findings.
    indent = log.indent(head)
    if indent and bodies[head].lstrip()[0].isdigit():
        floor = parents[0][0] if parents else -1
        parent = next((row for row in range(head - 1, max(floor, head - 200), -1) if bodies[row][:1].strip() and not bodies[row][0].isdigit()), None)
        parent = parents[0][1] if parent is None and parents else parent
        if parent is not None:
            parents[:] = [(head, parent, 0)]
            return [parent]
    return []
