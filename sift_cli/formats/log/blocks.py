"""Group lines into blocks: a failing test's report, a diagnostic with its notes, a trace."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.context import leads_in
from sift_cli.formats.log.reading import Reading

BRIEF, USUAL, FULL = range(3)  # how much of a block is essential
_PARTS = frozenset({k.FRAME, k.CALL, k.EXCERPT, k.NOTE})
_LONGEST_BLOCK, _LONGEST_MESSAGE = 2000, 80
_LONGEST_LOOSE_REPORT = 40  # under a title that is no banner, with nothing indented
_LOOSE_LINES = {k.ERROR: 3, k.TITLE: 3, k.TROUBLE: 1}  # unindented, and still perhaps the message
_LONGEST_OUTPUT, _WRAPPER_ROWS = 300, 30
_PROBE_ROWS, _DEEPEST_SUITE = 40, 6
_STAMP = 40  # characters; a line with a time in them is an event of its own
_BACKGROUND = 20  # a line with more look-alikes than this doesn't continue a message


class Block:
    """`rows` follow the `head`. `lead` is what comes before it and says where it is."""

    __slots__ = ("head", "is_probe", "kind", "lead", "name", "rows")

    def __init__(self, log: Reading, kind: str, head: int, end: int, lead: list[int]) -> None:
        self.kind = kind
        self.head = head
        self.rows = range(head + 1, end)
        self.lead = lead
        self.name = _rest_of_title(log, head, self.rows) if kind == k.TITLE else []
        self.is_probe = kind == k.ERROR and _is_probe(log, head, end)


def _is_probe(log: Reading, head: int, end: int) -> bool:
    """An error in a trial program, or one between two questions of a build that then went on."""
    bodies = log.bodies
    if has_any(bodies[head][:200], layouts.PROBE_FILES):
        return True
    around = bodies[max(0, head - 2) : head + 1], bodies[end : end + _PROBE_ROWS]
    is_between = all(any(body.startswith(layouts.PROBE_STARTS) for body in side) for side in around)
    return is_between and not (
        bodies[head].startswith(layouts.PROBE_STARTS[0]) or layouts.GAVE_UP.match(bodies[head])
    )


def _rest_of_title(log: Reading, head: int, rows: range) -> list[int]:
    """A runner may number a suite, and give the test's path as a staircase that ends in a colon."""
    first, further = layouts.STAIRCASE
    if log.bodies[head].strip().lstrip("0123456789) ") in layouts.BARE_TITLES:
        return list(rows[:1])
    for step, row in enumerate(rows[:8] if log.bodies[head].lstrip()[0].isdigit() else ()):
        if log.indent(row) != log.indent(head) + first + further * step:
            break
        if log.bodies[row].endswith(":"):
            return list(rows[: step + 1])
    return []


def blocks(log: Reading) -> Iterator[Block]:
    kinds, bodies = log.kinds, log.bodies
    covered = 0
    heading = scanned = -1
    for head in log.rows_of(k.TITLE, k.ERROR, k.TROUBLE, k.WARNING):
        if head < covered:
            continue
        kind = kinds[head]
        end = _report_end(log, head) if kind == k.TITLE else _block_end(log, head)
        if kind in (k.ERROR, k.TROUBLE) and (quoted := _quoted_output_end(log, head, end)):
            kind, end = k.ERROR, max(end, quoted)
        if kind == k.TROUBLE and k.FRAME in kinds[head:end]:
            kind = k.ERROR
        lead = _lead(log, head, covered)
        if not lead and bodies[head][0] == " " and bodies[head].lstrip()[0].isdigit():
            # A linter names the file once, above its indented findings.
            above = (row for row in range(head - 1, scanned, -1) if bodies[row][:1].strip(" \t0123456789"))
            heading, scanned = next(above, heading), head
            lead = [heading] if heading >= 0 else []
        yield Block(log, kind, head, end, lead)
        covered = end


def _quoted_output_end(log: Reading, head: int, end: int) -> int:
    """What a wrapper quotes of a failed command runs until the wrapper speaks again. 0 if it quotes none."""
    bodies, kinds = log.bodies, log.kinds
    opening = next(
        (row for row in range(head, min(end + 1, head + 3, len(bodies))) if _opens_output(log, head, row)),
        None,
    )
    if opening is None:
        return 0
    above = {log.templates[row] for row in range(max(0, head - _WRAPPER_ROWS), head + 1) if log.words_of(row)}
    rows = [
        row for row in range(opening + 1, min(len(bodies), head + _LONGEST_OUTPUT)) if kinds[row] != k.BLANK
    ]
    is_indented = bool(rows) and log.indent(rows[0]) > log.indent(head)
    end = opening + 1
    for row in rows:
        is_wrappers = log.indent(row) <= log.indent(head) if is_indented else log.templates[row] in above
        is_own_block = kinds[row] == k.TITLE or (kinds[row] == k.ERROR and row - head > _LONGEST_LOOSE_REPORT)
        if (
            is_wrappers
            or is_own_block
            or kinds[row] == k.COMMAND
            or bodies[row].startswith(layouts.REPORT_ENDS)
        ):
            break
        end = row + 1
    return end


def _opens_output(log: Reading, head: int, row: int) -> bool:
    if not log.bodies[row].rstrip().endswith(layouts.OUTPUT_ENDS):
        return False
    words = [word.lower() for word in log.words_of(row) if word.isalpha()]
    return not layouts.OUTPUT_WORDS.isdisjoint(words[-3:]) and (row == head or len(words) <= 4)


def _report_end(log: Reading, head: int) -> int:
    """A report runs to the next one, to the runner's summary, or back to the ordinary output."""
    kinds = log.kinds
    limit = min(len(kinds), head + _LONGEST_BLOCK)
    following = next((row for row in range(head + 1, min(limit, head + 4)) if kinds[row] != k.BLANK), head)
    if _has_no_report(log, head, following):
        return head + 1
    title = log.bodies[head]
    banner = (
        _is_named(log, head) or title.startswith(layouts.BANNERS) or bool(layouts.NUMBERED_TEST.match(title))
    )
    nested = not banner and log.indent(following) > log.indent(head)
    if not banner and not nested:
        if _is_only_verdict(log, head, following):
            return _block_end(log, head)
        if k.TITLE not in kinds[head + 1 : head + _LONGEST_OUTPUT]:
            limit = min(limit, head + _LONGEST_LOOSE_REPORT)
    repeats_start = title.startswith(layouts.BANNERS) and kinds[following] == k.STARTED
    rows = range(following + 1 if repeats_start else head + 1, limit)
    return next(
        (row for row in rows if kinds[row] != k.BLANK and _ends_report(log, head, row, nested)), limit
    )


def _is_named(log: Reading, head: int) -> bool:
    """Whether it is a title only because it names a failed test."""
    return log.own_kinds[head] != k.TITLE


def _has_no_report(log: Reading, head: int, following: int) -> bool:
    """It is one of a list of names, or the test didn't compile and each error has a block of its own."""
    kinds = log.kinds
    if _is_named(log, head) and k.TITLE in (kinds[head - 1], *kinds[head + 1 : head + 2]):
        return True
    body = log.bodies[following]
    return kinds[following] == k.ERROR and k.ERROR in body and bool(layouts.COMPILER_ERROR.match(body))


def _is_only_verdict(log: Reading, head: int, following: int) -> bool:
    """Of a title with nothing indented below it."""
    if following == head or log.bodies[head].startswith(layouts.VERDICT_TITLES):
        return True
    is_heading = log.bodies[head].endswith(":") and following == head + 1 and not log.indent(following)
    return bool(log.indent(head)) and not is_heading


def _ends_report(log: Reading, head: int, row: int, nested: bool) -> bool:
    kind, body = log.kinds[row], log.bodies[row]
    if kind in (k.TITLE, k.COMMAND):
        return True
    outside = log.indent(row) <= log.indent(head) if nested else not body.startswith(layouts.REPORT_LINES)
    is_runners = kind in (k.SUMMARY, k.PASSED, k.STARTED) or body.startswith(layouts.REPORT_ENDS)
    if is_runners and (outside or _is_named(log, head) or has_any(log.bodies[head], layouts.INDENTS_ALL)):
        return True
    if not (outside and nested):
        return False
    # A message may hold unindented lines, but then its report goes on below them.
    if not log.indent(head) or log.own_kinds[row] not in (k.PLAIN, k.TROUBLE):
        return True
    below = log.kinds[row : row + _LONGEST_MESSAGE]
    return k.FRAME not in below or k.TITLE in below[: below.index(k.FRAME)]


def _block_end(log: Reading, head: int) -> int:
    rows = range(head + 1, min(len(log.kinds), head + _LONGEST_BLOCK))
    if log.bodies[head].startswith(v.DIFF_STARTS):
        return next((row for row in rows if not _is_in_diff(log, row)), rows.stop)
    if log.bodies[head].lstrip().startswith(layouts.FAILED_FILE) and _lists_tests(log, rows):
        return head + 1
    if log.kinds[head] == k.ERROR and log.bodies[head].startswith(layouts.LABELS):
        return next((row for row in rows if not log.bodies[row].startswith(layouts.LABELS)), rows.stop)
    block = _OpenBlock(log, head)
    for row in rows:
        if log.kinds[row] != k.BLANK:
            if not block.takes(row):
                break
            block.end = row + 1
        elif row - block.end >= 2 and not block.is_framed:
            break
    return block.end


def _is_in_diff(log: Reading, row: int) -> bool:
    """An empty line of context may have lost its space."""
    below = log.bodies[row] or "".join(log.bodies[row + 1 : row + 2])
    return below.startswith(layouts.DIFF_LINES)


def _lists_tests(log: Reading, rows: range) -> bool:
    marks = (*layouts.TICKS, layouts.CROSS)
    return any(log.bodies[row].lstrip().startswith(marks) for row in rows[:_DEEPEST_SUITE])


class _OpenBlock:
    """Reads on below a diagnostic. In a trace that ends with its exception, that line belongs too."""

    def __init__(self, log: Reading, head: int) -> None:
        self._log, self._head, self._indent = log, head, log.indent(head)
        self._is_error = log.kinds[head] in (k.ERROR, k.TITLE)
        self._awaits_exception = layouts.TRACE_HEAD in log.bodies[head]
        self._loose = _LOOSE_LINES.get(log.kinds[head], 0)
        self.is_framed = False  # by rulers, inside which its paragraphs stand
        self.end = head + 1

    def takes(self, row: int) -> bool:
        log = self._log
        kind, text = log.kinds[row], log.bodies[row].lstrip()
        if kind in (k.COMMAND, k.TITLE) or _opens_with_place(log, row):
            return False
        if text == layouts.FRAME_OF_WARNING:
            self.is_framed = not self.is_framed
            return True
        if kind == k.FRAME and not (self._is_error or log.indent(row)) and self._indent:
            return False  # the place of the next warning in a list
        if kind in _PARTS or (self._is_error and text.startswith(layouts.CONTINUATIONS)):
            self._awaits_exception |= text.startswith(layouts.OUTERMOST_FIRST)
            return True
        if self._is_error and text.startswith(layouts.TRACE_HEAD):
            self._awaits_exception = True
            above = log.bodies[self.end - 1].lstrip()
            return self.end == self._head + 1 or above.startswith(layouts.CONTINUATIONS)
        if log.indent(row) > self._indent:
            return self._awaits_exception or not _stands_alone(log, self._head, row, row > self.end)
        return self._takes_unindented(row, kind)

    def _takes_unindented(self, row: int, kind: str) -> bool:
        log, follows = self._log, row == self.end
        if self._awaits_exception and follows:
            self._awaits_exception, self._loose = False, 2
            return True
        if _is_underlined(log, row) or (self._is_error and kind == k.PLAIN and _introduces_trace(log, row)):
            return True
        self._loose -= 1
        is_own_event = v.TIME.search(log.bodies[row][:_STAMP]) or _is_background(log, row)
        return self._loose >= 0 and follows and kind in (k.PLAIN, k.TROUBLE) and not is_own_event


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
    names_test = not (v.FAILED_MARKS.isdisjoint(log.words_of(head)) or log.bodies[head].endswith(":"))
    return (kind == k.SUMMARY and after_blank) or (
        names_test and _is_background(log, row) and kind == k.PLAIN and row <= head + 3
    )


def _introduces_trace(log: Reading, row: int) -> bool:
    below = log.kinds[row + 1 : row + 3]
    return k.FRAME in below[:1] or below == [k.CALL, k.FRAME]


def _opens_with_place(log: Reading, row: int) -> bool:
    """Some compilers print the place and the source above the message, not below it."""
    is_bare = log.kinds[row] == k.FRAME and log.bodies[row].endswith(":") and not log.indent(row)
    return is_bare and log.kinds[row + 1 : row + 3] == [k.BLANK, k.EXCERPT]


def _is_underlined(log: Reading, row: int) -> bool:
    """A numbered source line, with a mark under the culprit."""
    is_marked = log.kinds[row + 1 : row + 2] == [k.EXCERPT] and not log.bodies[row + 1].strip(
        layouts.UNDERLINE
    )
    return is_marked and log.bodies[row].split()[0].isdigit()


def _lead(log: Reading, head: int, covered: int) -> list[int]:
    kinds = log.kinds
    lead = []
    row = head - 1
    is_listed = kinds[head] == k.WARNING and log.indent(head)
    while row >= covered and (
        leads_in(log, row) or (is_listed and layouts.LISTED_PLACE.match(log.bodies[row][:300]))
    ):
        lead.append(row)
        row -= 1
    if lead or (row >= covered and kinds[row] == k.FRAME and not log.indent(row)):
        return lead or [row]
    if row - 3 >= covered and _opens_with_place(log, row - 3):
        return [row - 3, row - 1, row]
    # Python and Node print the place and the source line above the message.
    if row > covered and kinds[row] == k.BLANK:
        row -= 1
    is_quoted = row - 2 >= covered and kinds[row] == k.EXCERPT and not v.LOCATION.match(log.bodies[head])
    return [row - 2, row - 1, row] if is_quoted else []
