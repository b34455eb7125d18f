"""Which rows of a block a reader needs, and what makes two blocks the same."""

from __future__ import annotations

from functools import cached_property
from itertools import filterfalse, groupby, pairwise, takewhile

from sift_cli.core.source import indent
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.log.traces import Traces, is_library

BRIEF, USUAL, FULL = range(3)  # how much of a block is essential
_MARKED = layouts.MARKED_MESSAGE + " "
_SHORT_MESSAGE_ROWS, _MESSAGE_ROWS, _FULL_MESSAGE_ROWS = 12, 30, 40
_FIRST_MESSAGE_ROWS = 90
_PROJECT_FRAMES = {BRIEF: 3, USUAL: 6, FULL: 9}
FEW_CASES = 4
_LONGEST_CHECK, _WITHIN_NUMBERS = 1000, dict.fromkeys(b"-.,")
_ADVICE_WORDS = 14
_PASSAGE, _BRIDGE, _DIFF_CONTEXT = 5, 4, 3  # rows
_GUARD_REACH = 16  # rows
_QUOTE = 50  # characters


def place_and_message(body: str) -> tuple[str, str]:
    match = v.LOCATION.match(body)
    return (match[1] or match[2], body[match.end() :]) if match else ("", body)


def check_of(body: str) -> tuple[str, str]:
    """Its place and its wording, which are the same for each case that one check fails for."""
    place, message = place_and_message(body[:_LONGEST_CHECK])
    return place, layouts.VALUES.sub("", message).translate(_WITHIN_NUMBERS)


class Anatomy:
    """A block's rows by their use: `essential` ones stay, and `helpful` ones if there is room."""

    def __init__(self, log: Reading, block: Block, shown: set[str], detail: int) -> None:
        self._detail = detail
        self._shown = shown  # the frames and long messages' lines of earlier blocks
        self._is_first = not shown
        self._log = log
        self.block = block
        self.place, self.headline = place_and_message(log.bodies[block.head])
        self._is_placed_above = not self.place and bool(block.lead) and log.kinds[block.lead[0]] == k.FRAME
        if self._is_placed_above:
            self.place = place_and_message(log.bodies[block.lead[0]])[0]
        self.message: list[int] = []  # the rows that say what went wrong
        self.is_placed_as_above = False  # it has all the frames of the report before it
        self.is_variant = False  # an earlier report differs from it only in values
        self.helpful: list[int] = []
        self._details: list[int] = []
        self.traces = Traces(log, block.head, shown)
        self._excerpt: list[int] = []
        rows = [row for row in block.rows if log.kinds[row] != k.BLANK]
        self.is_marked = block.kind == k.TITLE and any(log.bodies[row].startswith(_MARKED) for row in rows)
        if self.is_marked:
            self._read_marked_report(rows)
        elif rows:
            self._read([row for row in rows if row not in block.name])
        if rows and log.bodies[rows[0]].lstrip().startswith(layouts.PLACE_ARROW):
            self.place = log.bodies[rows[0]].split(layouts.PLACE_ARROW)[1]
        elif not self.place and len(self.traces.first) == 1:
            words = log.bodies[self.traces.first[0][0]].split()
            self.place = next(filter(v.LOCATION.match, words), "").rstrip(":")

    def _read_marked_report(self, rows: list[int]) -> None:
        kinds, bodies = self._log.kinds, self._log.bodies
        frames = self.traces.first
        pointed: list[int] = []
        end = next((at for at, row in enumerate(rows) if bodies[row].startswith(layouts.CAPTURED)), len(rows))
        for row in rows[:end]:
            body = bodies[row]
            if body.startswith(layouts.MARKED_MESSAGE):
                if body[1:].strip():
                    self.message.append(row)
            elif body.startswith(layouts.MARKED_SOURCE):
                pointed = [row]
            elif body[0] != " " and v.LOCATION.match(body):
                quoted = layouts.SHORT_FRAME in body and row < rows[-1] and bodies[row + 1].startswith(" ")
                frames.append([row, *pointed, row + 1] if quoted else [row, *pointed])
                pointed = []
            elif _shows_argument(body):
                (self.helpful if frames else self._details).append(row)
        for row in rows[end:]:
            (self._details if kinds[row] in (k.ERROR, k.WARNING) else self.helpful).append(row)
        frames.reverse()
        self._details = self._details[:12] + pointed

    def _read(self, rows: list[int]) -> None:
        kinds, bodies = self._log.kinds, self._log.bodies
        notes, shown = 0, True
        for row in rows:
            kind, text = kinds[row], bodies[row].lstrip()
            if self.traces.takes(row, text):
                continue
            if kind == k.EXCERPT:
                if notes <= 2 and shown:
                    self._excerpt.append(row)
            elif kind in (k.NOTE, k.LEAD_IN):
                is_place = text.startswith(layouts.PLACE_ARROW)
                notes += 0 if is_place else 1
                shown = not is_library(text[:120]) and (shown or layouts.NOTE_ON_A_NOTE not in text)
                if shown or (notes <= 1 and not is_place):
                    (self._details if notes <= 6 else self.helpful).append(row)
            elif kind != k.BOILERPLATE and not text.startswith(layouts.PASSED_SUBTEST):
                self.traces.close()
                self.message.append(row)

    @property
    def has_place(self) -> bool:
        return bool(self.place or self.block.lead or self.traces.first)

    @property
    def is_titled(self) -> bool:
        """Whether its head only says what failed, and the exception that ends its trace says why."""
        if self.block.kind == k.TITLE:
            return True
        frames = self.traces.first
        if not (frames and self.message) or layouts.TRACE_HEAD in self.headline:
            return False
        innermost = frames[0][0]
        return self._log.bodies[innermost].lstrip().startswith(layouts.OUTERMOST_FIRST) and (
            self.message[-1] > innermost
        )

    @cached_property
    def any_place(self) -> str:
        """Its own, or else the first that it mentions."""
        bodies, block = self._log.bodies, self.block
        if self.place or not (block.lead or block.rows):
            return self.place
        lines = [bodies[row][:400] for row in (*block.lead, *block.rows[:_SHORT_MESSAGE_ROWS])]
        found = next(filter(None, map(layouts.FRAME_PLACE.search, lines)), None)
        return self.traces.own_place() or (f"{found[1]}:{found[2]}" if found else "")

    @cached_property
    def summary(self) -> str:
        """The one line that says most."""
        bodies = self._log.bodies
        if self.message and self.block.kind == k.TITLE:
            said = [bodies[row] for row in self.message if layouts.TRACE_HEAD not in bodies[row]] or [""]
            return layouts.INCIDENTAL.sub("", said[0].removeprefix(_MARKED)).strip()
        line = (
            bodies[self.message[-1]]
            if self.message and (layouts.TRACE_HEAD in self.headline or self.is_titled)
            else self.headline
        )
        return layouts.INCIDENTAL.sub("", line).strip() or line.strip()

    @property
    def heading(self) -> str:
        return layouts.INCIDENTAL.sub("", self.headline)

    @property
    def quote(self) -> str:
        text = " ".join(self.summary.split()).lstrip(": ")
        words = _first_words(text, _QUOTE)
        # Without the long name or value that follows, the first words would fit many errors.
        return words if len(words) > _QUOTE * 0.6 else _first_words(text, 2 * _QUOTE)

    @property
    def noise(self) -> list[int]:
        """Frames, and source around the line that is meant."""
        said = {*self.message, *self.helpful, *self._details}
        return [row for row in self.block.rows if row not in said]

    @property
    def lead(self) -> list[int]:
        """Of a chain of includes or instantiations, only the project's own links."""
        lead = self.block.lead
        bodies = self._log.bodies
        own = [row for row in lead if len(lead) == 1 or not is_library(bodies[row][:120])]
        with_types = [row for row in own if layouts.INSTANTIATION in bodies[row][:200]][:1]
        if own[:1] == lead[:1] and lead[1:] and layouts.REQUIRED_FROM in bodies[lead[1]][:200]:
            with_types = with_types or lead[1:2]  # the library's function that the project called
        return own[:1] + with_types if with_types else own[:4]

    @property
    def file_heading(self) -> list[int]:
        """The row that names the file, where the head doesn't."""
        return self.block.lead[:1] if self.place[:1].isdigit() or self._is_placed_above else []

    @property
    def gist(self) -> list[int]:
        """The rows that stay longest: the message's start, and a diff's first change or a trace's end."""
        rows = self.message[:2] + ([] if self.place else self.message[-1:])
        if changes := self._diff[1]:
            rows = self.message[:1] + [self.message[at] for at in changes[:2]]
        return [row for row in self.essential if row in rows]

    @cached_property
    def essential(self) -> list[int]:
        if not self.block.rows:
            return []
        bodies, message = self._log.bodies, self._needed_message()
        if self.is_placed_as_above:
            return sorted({*self._details, *self._without_trace_headings(message)})
        said = "\n".join([bodies[row] for row in (self.block.head, *message)])
        if self.is_variant:
            return sorted({*self._details, *self._without_trace_headings(message), *self.traces.new_start()})
        frames = self.traces.needed(_PROJECT_FRAMES[self._detail], said)
        if not frames:
            message = self._without_trace_headings(message)
        self.helpful += self.traces.spare
        return sorted({*self._details, *message, *self._needed_excerpt(), *frames, *self._guard()})

    def _guard(self) -> list[int]:
        """A `raise` says little without its condition, and that without the line which sets what it tests."""
        log = self._log
        frame = next((each for each in self.traces.first[:1] if self.is_marked and len(each) > 1), None)
        if not frame or self._detail == BRIEF or not log.bodies[frame[1]][1:].lstrip().startswith("raise "):
            return []
        above = range(frame[1] - 1, max(self.block.head, frame[1] - _GUARD_REACH), -1)
        source = list(takewhile(lambda row: not log.bodies[row][:1].strip(), above))
        depth = indent(" " + log.bodies[frame[1]][1:])
        guard = next((row for row in source if log.bodies[row].strip() and log.indent(row) < depth), 0)
        if not log.bodies[guard].lstrip().startswith(layouts.CONDITIONS):
            return []
        setters = [
            row for row in source if row < guard and _sets_what_is_used(log.bodies[row], log.bodies[guard])
        ]
        return [guard, *setters[:1]]

    def _without_trace_headings(self, rows: list[int]) -> list[int]:
        return [row for row in rows if self._log.bodies[row].strip() not in layouts.TRACE_HEADINGS]

    def _needed_message(self) -> list[int]:
        """A long message keeps its start, its end, its errors and what a diff in it changes."""
        log, rows = self._log, self.message
        if self.place and self._detail != FULL and self.block.kind == k.ERROR:
            rows = [row for row in self._without_steps(rows) if not self._is_spare(row)]
        rows = list(filterfalse(self._far_from_changes().union(self.further_cases).__contains__, rows))
        if len(rows) <= (_FULL_MESSAGE_ROWS if self._detail == FULL else _SHORT_MESSAGE_ROWS):
            return rows
        rows = self._without_shown(rows)
        seen: dict[str, int] = {}
        fresh = []
        for row in rows:
            seen[log.shapes[row]] = count = seen.get(log.shapes[row], 0) + 1
            if (
                count <= (1 if len(rows) > 100 else 3)
                or _is_change(log.bodies[row])
                or self._is_diagnostic(row)
            ):
                fresh.append(row)
        if len(fresh) <= (_FIRST_MESSAGE_ROWS if self._is_first else _MESSAGE_ROWS):
            return fresh
        middle = fresh[_MESSAGE_ROWS // 2 : -4]
        self.helpful += middle[:60]
        telling = [
            row
            for row in middle
            if _is_change(log.bodies[row])
            or (log.kinds[row] in (k.ERROR, k.TROUBLE) and log.bodies[row][0] != layouts.MARKED_MESSAGE)
        ]
        return fresh[: _MESSAGE_ROWS // 2] + telling[:_MESSAGE_ROWS] + fresh[-4:]

    @cached_property
    def further_cases(self) -> dict[int, str]:
        """Where one check fails for many of a test's cases, each line after the first few, with its place."""
        log, rows = self._log, self.message
        if self.block.kind != k.TITLE or self._detail == FULL or len(rows) <= FEW_CASES:
            return {}
        cases: dict[tuple[str, str], list[int]] = {}
        for row, below in pairwise([*rows, rows[-1]]):
            if log.kinds[row] == k.ERROR and log.indent(below) <= log.indent(row):
                cases.setdefault(check_of(log.bodies[row]), []).append(row)
        return {row: place for (place, _), alike in cases.items() if place for row in alike[FEW_CASES:]}

    @cached_property
    def _diff(self) -> tuple[list[int], list[int]]:
        """In a test's diff, the message's lines that both values have and those that differ, by index."""
        bodies, rows = self._log.bodies, self.message if self.block.kind == k.TITLE else []
        heads = [at for at, row in enumerate(rows) if bodies[row].strip().startswith(layouts.DIFF_LEGENDS)]
        if not heads:
            return [], []
        indent = self._log.indent(rows[heads[-1]])
        marks = {at: bodies[rows[at]][indent : indent + 1] for at in range(heads[-1] + 1, len(rows))}
        return [at for at in marks if marks[at] in " @"], [at for at in marks if marks[at] in ("+", "-")]

    def _far_from_changes(self) -> set[int]:
        """A line that both values have matters only beside one that differs."""
        shared, changes = self._diff
        reach = 1 if self._detail == BRIEF else _DIFF_CONTEXT
        near = {at + step for at in changes for step in range(-reach, reach + 1)}
        return {self.message[at] for at in shared if changes and at not in near}

    def _without_shown(self, rows: list[int]) -> list[int]:
        """Tests that share their set-up log the same passages."""
        bodies, shown = self._log.bodies, self._shown
        old = {row for row in rows if bodies[row] in shown and not _is_change(bodies[row])}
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
        indents = [self._log.indent(row) for row in (self.block.head, *rows)] + [0]
        first = 0 if self._detail == BRIEF else 1
        steps = {
            rows[at]
            for at in range(first, len(rows))
            if indents[at] + 2 == indents[at + 1] == indents[at + 2] - 2
        }
        return [row for row in rows if row not in steps]

    def _is_spare(self, row: int) -> bool:
        is_source = row + 1 in self._excerpt and not self._log.bodies[row + 1].strip(layouts.UNDERLINE)
        return (self._detail == BRIEF and is_source) or self._is_stock_advice(row)

    def _is_stock_advice(self, row: int) -> bool:
        """A long sentence that earlier errors had too, but for the words and numbers of this one's head."""
        log = self._log
        words = log.bodies[row].split()
        if len(words) < _ADVICE_WORDS or log.crowd[row] < CROWD:
            return False
        advice = " ".join([word for word in words if word not in log.bodies[self.block.head]])
        is_old = advice in self._shown
        self._shown.add(advice)
        return is_old

    def _is_diagnostic(self, row: int) -> bool:
        return self._log.kinds[row] == k.ERROR and bool(v.DIAGNOSTIC.search(self._log.bodies[row]))

    def _needed_excerpt(self) -> list[int]:
        """Of quoted source, the lines that are pointed at, and what is said about them."""
        bodies, rows = self._log.bodies, self._excerpt[:80]
        quoted = [row for row in rows if bodies[row].lstrip(" " + layouts.POINTERS)[:1].isdigit()]
        marks = [row for row in rows if row not in quoted and bodies[row].strip(" |│_")]
        pointed = [
            row
            for row in quoted
            if bodies[row].lstrip()[0] in layouts.POINTERS
            or row + 1 in marks
            or bodies[row].partition("| ")[2].startswith(layouts.SPAN_START)
        ]
        labels = [row for row in marks if any(map(str.isalpha, bodies[row]))]
        if self._detail == BRIEF and not labels and self.place and self.block.kind != k.TITLE:
            return []
        pointed += self._setters(pointed, quoted)
        unpointed = quoted[: _MESSAGE_ROWS if self.block.kind == k.TITLE else 4]  # a test's numbered diff
        return _bridged(sorted((pointed[:6] or unpointed) + labels[:8]), rows)

    def _setters(self, pointed: list[int], quoted: list[int]) -> list[int]:
        """A test's `expect(valid)` says little without the line above, which sets `valid`."""
        if self.block.kind != k.TITLE or self._detail == BRIEF:
            return []
        bodies = self._log.bodies
        above = [row - 1 for row in pointed if row - 1 in quoted and row - 1 not in pointed]
        return [row for row in above if _sets_what_is_used(bodies[row], bodies[row + 1])]

    def cause(self) -> str:
        """Equal for two blocks that report the same thing, wherever they report it."""
        kinds, bodies = self._log.kinds, self._log.bodies
        said = [bodies[row] for row in self.message]
        if self.place and self.block.kind != k.TITLE:
            # A line above a caret is the source, and a diff below that is a suggested fix.
            more = [bodies[row] for row in self.message if kinds[row + 1 : row + 2] != [k.EXCERPT]]
            said = [body for body in more if not (self._excerpt and _is_change(body))]
            said += [bodies[row].lstrip(" |^-~") for row in self._excerpt[:8] if "^ " in bodies[row]]
        if not self.is_titled:
            said.insert(0, self.headline)
        return " ".join(layouts.INCIDENTAL.sub("", "\n".join(said)).split())


def _first_words(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[:chars].rpartition(" ")[0]


def _bridged(needed: list[int], rows: list[int]) -> list[int]:
    """A few of `rows` between two that stay read better than a gap."""
    between = [range(above + 1, below) for above, below in pairwise(needed) if below - above <= _BRIDGE]
    return needed + [row for gap in between for row in gap if row in rows]


def _sets_what_is_used(line: str, check: str) -> bool:
    name = line.partition(" = ")[0].rpartition(" ")[2]
    return " = " in line and any(f"{start}{name}{end}" in check for start in "( " for end in ").,[ :")


def _is_change(body: str) -> bool:
    return body.removeprefix(_MARKED).lstrip().startswith(("+", "-"))


def _shows_argument(body: str) -> bool:
    return (
        body[0] != " "
        and layouts.ARGUMENT in body[:40]
        and layouts.OWN_TEST_CASE not in body
        and (layouts.OPAQUE_VALUE not in body or ", " in body)
    )
