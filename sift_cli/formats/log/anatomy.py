"""Which rows of a block a reader needs, and what makes two blocks the same."""

from __future__ import annotations

from functools import cached_property

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.reading import Reading

_MARKED = layouts.MARKED_MESSAGE + " "
_MESSAGE_ROWS = 30
_PROJECT_FRAMES = 12


def is_library(text: str) -> bool:
    # A project may share its package with libraries, but only its own tests run.
    return has_any(text, layouts.LIBRARY_PATHS) and not has_any(text, layouts.TEST_FILES)


def place_and_message(body: str) -> tuple[str, str]:
    match = v.LOCATION.match(body)
    return (match[1] or match[2], body[match.end() :]) if match else ("", body)


class Anatomy:
    """A block's rows by their use: `essential` ones stay, and `helpful` ones if there is room."""

    def __init__(self, log: Reading, block: Block, shown_frames: set[str]) -> None:
        self._shown_frames = shown_frames  # of libraries, so that each is shown only once in a log
        self._log = log
        self._block = block
        self.place, self.headline = place_and_message(log.bodies[block.head])
        self._is_placed_above = not self.place and bool(block.lead) and log.kinds[block.lead[0]] == k.FRAME
        if self._is_placed_above:
            self.place = place_and_message(log.bodies[block.lead[0]])[0]
        self.name: list[int] = []  # the rows that go on with a test's title
        self.message: list[int] = []  # the rows that say what went wrong
        self.helpful: list[int] = []
        self._details: list[int] = []
        self._traces: list[list[list[int]]] = [[]]  # frames, each of one to three rows, innermost first
        self._excerpt: list[int] = []
        rows = [row for row in block.rows if log.kinds[row] != k.BLANK]
        if block.kind == k.TITLE and any(log.bodies[row].startswith(_MARKED) for row in rows):
            self._read_marked_report(rows)
        elif rows:
            self.name = self._rest_of_title(rows)
            self._read(rows[len(self.name) :])
        if rows and log.bodies[rows[0]].lstrip().startswith(layouts.PLACE_ARROW):
            self.place = log.bodies[rows[0]].split(layouts.PLACE_ARROW)[1]
        elif not self.place and len(self._traces[0]) == 1:
            words = log.bodies[self._traces[0][0][0]].split()
            self.place = next(filter(v.LOCATION.match, words), "").rstrip(":")

    def _rest_of_title(self, rows: list[int]) -> list[int]:
        """A runner may number a suite, and give the test's path as a staircase that ends in a colon."""
        log, head, (first, further) = self._log, self._block.head, layouts.STAIRCASE
        if self._block.kind == k.TITLE and log.bodies[head].lstrip()[0].isdigit():
            for step, row in enumerate(rows[:8]):
                if log.indent(row) != log.indent(head) + first + further * step:
                    break
                if log.bodies[row].endswith(":"):
                    return rows[: step + 1]
        return []

    def _read_marked_report(self, rows: list[int]) -> None:
        kinds, bodies = self._log.kinds, self._log.bodies
        frames = self._traces[0]
        pointed: list[int] = []
        end = next((at for at, row in enumerate(rows) if bodies[row].startswith(layouts.CAPTURED)), len(rows))
        for row in rows[:end]:
            body = bodies[row]
            if body.startswith(layouts.MARKED_MESSAGE):
                if body[1:].strip():
                    self.message.append(row)
            elif body.startswith(layouts.MARKED_SOURCE):
                pointed = [row]
                if bodies[row - 1].startswith("    "):
                    self.helpful.append(row - 1)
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
            if self._joins_trace(row, text):
                continue
            if kind == k.EXCERPT:
                if notes <= 2 and shown:
                    self._excerpt.append(row)
            elif kind in (k.NOTE, k.LEAD_IN):
                is_place = text.startswith(layouts.PLACE_ARROW)
                notes += 0 if is_place else 1
                shown = not is_library(text[:120])
                if shown or (notes <= 1 and not is_place):
                    (self._details if notes <= 6 else self.helpful).append(row)
            elif kind != k.BOILERPLATE:
                if self._traces[-1]:
                    self._traces.append([])
                self.message.append(row)

    def _joins_trace(self, row: int, text: str) -> bool:
        kinds, frames = self._log.kinds, self._traces[-1]
        kind = kinds[row]
        if kind == k.FRAME and text.startswith(layouts.OUTERMOST_FIRST):
            frames.insert(0, [row])
        elif kind == k.FRAME and frames and kinds[row - 1] == k.CALL:
            frames[-1].insert(0, row)
        elif kind in (k.FRAME, k.CALL):
            frames.append([row])
        elif not (frames and self._quotes_source(frames[0], row)):
            return False
        elif kind != k.EXCERPT:
            frames[0].append(row)
        return True

    def _quotes_source(self, frame: list[int], row: int) -> bool:
        log = self._log
        is_python = log.bodies[frame[0]].lstrip().startswith(layouts.OUTERMOST_FIRST)
        return is_python and row - frame[0] <= 6 and log.indent(row) > log.indent(frame[0])

    @property
    def title(self) -> str:
        return "\n".join([self._log.bodies[row] for row in (self._block.head, *self.name)])

    @property
    def lead(self) -> list[int]:
        """Of a chain of includes or instantiations, only the project's own links."""
        lead = self._block.lead
        return [row for row in lead if len(lead) == 1 or not is_library(self._log.bodies[row][:120])][:4]

    @property
    def file_heading(self) -> list[int]:
        """The row that names the file, where the head doesn't."""
        return self._block.lead[:1] if self.place[:1].isdigit() or self._is_placed_above else []

    @property
    def gist(self) -> list[int]:
        """The rows that stay longest: the message's start, and for a trace its last line."""
        rows = self.message[:2] + ([] if self.place else self.message[-1:])
        return [row for row in self.essential if row in rows]

    @cached_property
    def essential(self) -> list[int]:
        if not self._block.rows:
            return []
        return sorted(
            {*self._details, *self._needed_message(), *self._needed_excerpt(), *self._needed_frames()}
        )

    def _needed_message(self) -> list[int]:
        """A long message keeps its start, its end, its errors and what a diff in it changes."""
        log, rows = self._log, self.message
        if len(rows) <= 12:
            return rows
        seen: dict[str, int] = {}
        fresh = []
        for row in rows:
            seen[log.shapes[row]] = count = seen.get(log.shapes[row], 0) + 1
            if count <= (1 if len(rows) > 100 else 3) or _is_change(log.bodies[row]):
                fresh.append(row)
        if len(fresh) <= _MESSAGE_ROWS:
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
        return (pointed or quoted[:4])[:6] + [row for row in marks if any(map(str.isalpha, bodies[row]))][:8]

    def _needed_frames(self) -> list[int]:
        seen: set[str] = set()
        chosen = [self._needed_of(frames, seen, number < 4) for number, frames in enumerate(self._traces)]
        return [row for frames in chosen for frame in frames for row in frame]

    def _needed_of(self, frames: list[list[int]], seen: set[str], is_early: bool) -> list[list[int]]:
        """A trace's innermost frames, and each frame of the project's own, once."""
        bodies, shown = self._log.bodies, self._shown_frames
        needed: list[list[int]] = []
        own: list[list[int]] = []
        for depth, frame in enumerate(frames):
            text = bodies[frame[0]].partition(layouts.FRAME_OFFSET)[0]
            innermost = depth == 0 or (depth == 1 and len(frame) == len(frames[0]) == 1 and not own)
            if innermost and (is_early or text not in seen) and not (is_library(text) and text in shown):
                needed.append(frame)
                shown.add(text)
            elif text not in seen and not is_library(text):
                # The library call that the project made says more than what went on inside it.
                called = bodies[frames[depth - 1][0]]
                if not own and 1 < depth < 4 and called not in shown:
                    needed.append(frames[depth - 1])
                    shown.add(called)
                own.append(frame)
            seen.add(text)
        if len(own) > _PROJECT_FRAMES:
            self.helpful += [row for frame in own[_PROJECT_FRAMES - 3 : -3][:20] for row in frame]
            own = own[: _PROJECT_FRAMES - 3] + own[-3:]
        return needed + own

    def cause(self) -> str:
        """Equal for two blocks that report the same thing, wherever they report it."""
        kinds, bodies = self._log.kinds, self._log.bodies
        if self._block.kind == k.TITLE:
            said = [bodies[row] for row in self.message[:_MESSAGE_ROWS]]
        elif self.place:
            # A line above a caret is the source; any other continues the message.
            more = [row for row in self.message[:4] if kinds[row + 1 : row + 2] != [k.EXCERPT]]
            labels = [bodies[row].lstrip(" |^-~") for row in self._excerpt[:8] if "^ " in bodies[row]]
            said = [self.headline, *[bodies[row] for row in more if not _is_change(bodies[row])], *labels]
        else:
            said = [self.headline, *[bodies[row] for row in self.message[:_MESSAGE_ROWS]]]
        return " ".join(layouts.INCIDENTAL.sub("", "\n".join(said)).split())


def _is_change(body: str) -> bool:
    return body.removeprefix(_MARKED).lstrip().startswith(("+", "-"))


def _shows_argument(body: str) -> bool:
    return (
        body[0] != " "
        and layouts.ARGUMENT in body[:40]
        and (layouts.OPAQUE_VALUE not in body or ", " in body)
    )
