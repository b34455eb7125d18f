"""The parts of a block: its place, message, frames and quoted source, and what they say."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise, takewhile

from sift_cli.formats.log import excerpts, layouts
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import BRIEF, FULL, USUAL, Block
from sift_cli.formats.log.classify import is_proposed
from sift_cli.formats.log.messages import (
    MARKED,
    SHORT_MESSAGE_ROWS,
    Message,
    is_change,
    is_stock_assertion,
    place_and_message,
)
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.log.traces import Traces, is_library

_PROJECT_FRAMES = {BRIEF: 3, USUAL: 6, FULL: 9}
_QUOTE = 50  # characters
_LONG_OUTPUT, _FEW_PRINTED = 40, 4  # rows


class Anatomy:
    """A block's rows by their use: `essential` ones stay, and `helpful` ones if there is room."""

    def __init__(self, log: Reading, block: Block, shown: set[str], detail: int) -> None:
        self._detail = detail
        self._log = log
        self.block = block
        self.place, self.headline = place_and_message(log.bodies[block.head])
        self._is_placed_above = not self.place and bool(block.lead) and log.kinds[block.lead[0]] == k.FRAME
        if self._is_placed_above:
            self.place = place_and_message(log.bodies[block.lead[0]])[0]
        self.message = Message(log, block, shown, detail)
        self.is_placed_as_above = False  # it has all the frames of the report before it
        self.is_variant = False  # an earlier report differs from it only in values
        self.helpful: list[int] = []
        self._details: list[int] = []
        self.traces = Traces(log, block.head, shown)
        self._excerpt: list[int] = []
        rows = [row for row in block.rows if log.kinds[row] != k.BLANK]
        self.is_marked = block.kind == k.TITLE and any(log.bodies[row].startswith(MARKED) for row in rows)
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
        bodies = self._log.bodies
        frames = self.traces.first
        pointed: list[int] = []
        end = next((at for at, row in enumerate(rows) if bodies[row].startswith(layouts.CAPTURED)), len(rows))
        for row in rows[:end]:
            body = bodies[row]
            if body.startswith(layouts.MARKED_MESSAGE):
                if body[1:].strip():
                    self.message.rows.append(row)
            elif body.startswith(layouts.MARKED_SOURCE):
                pointed = [row]
            elif body[0] != " " and v.LOCATION.match(body):
                quoted = layouts.SHORT_FRAME in body and row < rows[-1] and bodies[row + 1].startswith(" ")
                frames.append([row, *pointed, row + 1] if quoted else [row, *pointed])
                pointed = []
            elif _shows_argument(body):
                (self.helpful if frames else self._details).append(row)
        self._read_captured(rows[end:])
        frames.reverse()
        self._details = self._details[:12] + pointed

    def _read_captured(self, rows: list[int]) -> None:
        """What a test printed is often its only word of the values, if it is short."""
        log = self._log
        starts = [at for at, row in enumerate(rows) if log.bodies[row].startswith(layouts.CAPTURED)]
        for section in [rows[start:end] for start, end in pairwise([*starts, len(rows)])]:
            is_printed = (
                layouts.OF_THE_TEST in log.bodies[section[0]] and " log " not in log.bodies[section[0]]
            )
            is_wanted = is_printed and len(section) <= _FEW_PRINTED and self._detail != BRIEF
            for row in section:
                if is_wanted or log.kinds[row] in (k.ERROR, k.WARNING):
                    self._details.append(row)
                elif self._detail == FULL or v.DEBUG_LEVELS.isdisjoint(log.words_of(row)[:1]):
                    self.helpful.append(row)

    def _read(self, rows: list[int]) -> None:
        kinds, bodies = self._log.kinds, self._log.bodies
        notes, shown = 0, True
        for row in rows:
            kind, text = kinds[row], bodies[row].lstrip()
            if self.traces.takes(row, text):
                continue
            if kind == k.EXCERPT:
                if shown and (notes <= 2 or is_proposed(text)):
                    self._excerpt.append(row)
            elif kind in (k.NOTE, k.LEAD_IN):
                is_place = text.startswith(layouts.PLACE_ARROW)
                notes += 0 if is_place else 1
                shown = not is_library(text[:120]) and (shown or layouts.NOTE_ON_A_NOTE not in text)
                if shown or (notes <= 1 and not is_place):
                    (self._details if notes <= 6 else self.helpful).append(row)
            elif not self._is_routine(row, text):
                self.traces.close()
                self.message.rows.append(row)

    def _is_routine(self, row: int, text: str) -> bool:
        """What a failed program printed has its passes and its steps too."""
        kind = self._log.kinds[row]
        if kind == k.BOILERPLATE or text.startswith(layouts.PASSED_SUBTEST):
            return True
        return (
            kind in (k.PASSED, k.BUILD_STEP) and len(self.block.rows) > _LONG_OUTPUT and not is_change(text)
        )

    @property
    def has_place(self) -> bool:
        return bool(self.place or self.block.lead or self.traces.first)

    @property
    def is_titled(self) -> bool:
        """Whether its head only says what failed, and the exception that ends its trace says why."""
        if self.block.kind == k.TITLE:
            return True
        frames = self.traces.first
        if not (frames and self.message.rows) or layouts.TRACE_HEAD in self.headline:
            return False
        innermost = frames[0][0]
        return self._log.bodies[innermost].lstrip().startswith(layouts.OUTERMOST_FIRST) and (
            self.message.rows[-1] > innermost
        )

    @cached_property
    def any_place(self) -> str:
        """Its own, or else the first that it mentions."""
        if self.place:
            return self.place
        bodies, block = self._log.bodies, self.block
        if layouts.IN_SECTION in bodies[block.head][:400]:
            return bodies[block.head].partition(layouts.IN_SECTION)[0].rpartition(" ")[2]
        if not (block.lead or block.rows):
            return ""
        lines = [bodies[row][:400] for row in (*block.lead, *block.rows[:SHORT_MESSAGE_ROWS])]
        found = next(filter(None, map(layouts.FRAME_PLACE.search, lines)), None)
        return self.traces.own_place() or (f"{found[1]}:{found[2]}" if found else "")

    @cached_property
    def _telling_rows(self) -> list[int]:
        """Those of the message. Where a handler crashed, it doesn't matter which exception it had caught."""
        bodies, rows = self._log.bodies, self.message.rows
        if len(rows) < 2 or layouts.WHILE_HANDLING not in self._log.all_words:
            return rows
        last = takewhile(lambda row: not bodies[row].startswith(layouts.HANDLING), reversed(self.block.rows))
        handler = set(last)
        is_slip = bodies[rows[-1]].removeprefix(MARKED).lstrip().startswith(layouts.SLIPS)
        is_meant = not is_slip or any(bodies[row].lstrip(" >").startswith("raise ") for row in handler)
        return rows if is_meant else [row for row in rows if row in handler] or rows

    @cached_property
    def summary(self) -> str:
        """The one line that says most."""
        bodies = self._log.bodies
        if self.message.rows and self.block.kind == k.TITLE:
            said = (bodies[row] for row in self._telling_rows if layouts.TRACE_HEAD not in bodies[row])
            return layouts.INCIDENTAL.sub("", next(said, "").removeprefix(MARKED)).strip()
        line = (
            bodies[self.message.rows[-1]]
            if self.message.rows and (layouts.TRACE_HEAD in self.headline or self.is_titled)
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
        said = {*self.message.rows, *self.helpful, *self._details}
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
        rows = self.message.rows[:2] + ([] if self.place else self.message.rows[-1:])
        if changes := self.message.diff[1]:
            rows = self.message.rows[:1] + [self.message.rows[at] for at in changes[:2]]
        return [row for row in self.essential if row in rows]

    @cached_property
    def essential(self) -> list[int]:
        if not self.block.rows:
            return []
        bodies, message = self._log.bodies, self.message.needed(bool(self.place), self._excerpt)
        self.helpful += self.message.spare
        if self.is_placed_as_above:
            return sorted({*self._details, *self._without_trace_headings(message)})
        said = "\n".join([bodies[row] for row in (self.block.head, *message)])
        if self.is_variant:
            return sorted({*self._details, *self._without_trace_headings(message), *self.traces.new_start()})
        frames = self.traces.needed(_PROJECT_FRAMES[self._detail], said)
        if not frames:
            message = self._without_trace_headings(message)
        self.helpful += self.traces.spare
        return sorted({*self._details, *message, *frames, *self._needed_source()})

    def _needed_source(self) -> list[int]:
        rows = excerpts.needed(self._log, self.block, self._excerpt, self._detail, bool(self.place))
        frames = self.traces.first
        if self.is_marked and self._detail != BRIEF and frames and len(frames[0]) > 1:
            rows += excerpts.guard_of(self._log, self.block, frames[0][1])
            rows += excerpts.rest_of_statement(self._log, frames[0][1])
        return rows

    def _without_trace_headings(self, rows: list[int]) -> list[int]:
        return [row for row in rows if self._log.bodies[row].strip() not in layouts.TRACE_HEADINGS]

    def cause(self) -> str:
        """Equal for two blocks that report the same thing, wherever they report it."""
        kinds, bodies = self._log.kinds, self._log.bodies
        said = [bodies[row] for row in self._telling_rows]
        if self.place and self.block.kind != k.TITLE:
            # A line above a caret is the source, and a diff below that is a suggested fix.
            more = [bodies[row] for row in self.message.rows if kinds[row + 1 : row + 2] != [k.EXCERPT]]
            said = [body for body in more if not (self._excerpt and is_change(body))]
            said += [bodies[row].lstrip(" |^-~") for row in self._excerpt[:8] if "^ " in bodies[row]]
        if not self.is_titled:
            said.insert(0, self.headline)
        elif is_stock_assertion(self._log, self.message.rows):
            said += self._failed_source()
        return " ".join(layouts.INCIDENTAL.sub("", "\n".join(said)).split())

    def _failed_source(self) -> list[str]:
        """The line that raised, as a frame quotes it or an excerpt points at it."""
        bodies = self._log.bodies
        pointed = [row for row in self._excerpt if bodies[row].lstrip()[0] in layouts.POINTERS]
        return [bodies[row].lstrip(" >❯0123456789|") for row in pointed[:1] or self.traces.raised_in()[1:]]


def _first_words(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[:chars].rpartition(" ")[0]


def _shows_argument(body: str) -> bool:
    return (
        body[0] != " "
        and layouts.ARGUMENT in body[:40]
        and layouts.OWN_TEST_CASE not in body
        and (layouts.OPAQUE_VALUE not in body or ", " in body)
    )
