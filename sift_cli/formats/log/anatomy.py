"""Which rows of a block a reader needs, and what makes two blocks the same."""

from __future__ import annotations

from functools import cached_property

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.reading import Reading

# What differs between two reports of one cause. Any other value makes it another error.
_INCIDENTAL = lazy(
    r"(?m)0x[0-9a-f]{9,}|\([\d.]+ ?m?s\)"  # an address, a duration
    r"|^(?:[^a-z\n]|[A-Z][a-z]{2}\b|time=){0,40}?\d\d:\d\d:\d\d[.,\d]*"  # the line's own timestamp
    r"|^(?:\S+ld: )?\S+:\(\.\w[^) ]*\)|^g?make\[\d+\]: \*\*\* \S+ \S+"  # the linker's and make's places
    r"|Require stack:(?s:.*)"  # the way that Node came to a missing module
)
_MESSAGE_ROWS = 30
_PROJECT_FRAMES = 12


def is_library(text: str) -> bool:
    # A project may share its package with libraries, but only its own tests run.
    return any(map(text.__contains__, v.LIBRARY_PATHS)) and not any(map(text.__contains__, v.TEST_FILES))


def place_and_message(body: str) -> tuple[str, str]:
    match = v.LOCATION.match(body)
    return (match[1] or match[2], body[match.end() :]) if match else ("", body)


class Anatomy:
    """A block's rows by their use: `essential` ones stay, and `helpful` ones if there is room."""

    def __init__(self, log: Reading, block: Block) -> None:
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
        if block.kind == k.TITLE and any(log.bodies[row].startswith("E ") for row in rows):
            self._read_pytest_report(rows)
        elif rows:
            self.name = self._rest_of_title(rows)
            self._read(rows[len(self.name) :])
        if rows and log.bodies[rows[0]].lstrip().startswith("--> "):
            self.place = log.bodies[rows[0]].split("--> ")[1]
        elif not self.place and len(self._traces[0]) == 1:
            words = log.bodies[self._traces[0][0][0]].split()
            self.place = next(filter(v.LOCATION.match, words), "").rstrip(":")

    def _rest_of_title(self, rows: list[int]) -> list[int]:
        """Mocha numbers a suite, and gives the test's path as a staircase that ends in a colon."""
        log, head = self._log, self._block.head
        if self._block.kind == k.TITLE and log.bodies[head].lstrip()[0].isdigit():
            for step, row in enumerate(rows[:8]):
                if log.indent(row) != log.indent(head) + 5 + 2 * step:
                    break
                if log.bodies[row].endswith(":"):
                    return rows[: step + 1]
        return []

    def _read_pytest_report(self, rows: list[int]) -> None:
        kinds, bodies = self._log.kinds, self._log.bodies
        frames = self._traces[0]
        pointed: list[int] = []
        captured = False
        for row in rows:
            body = bodies[row]
            captured = captured or body.startswith("-----")
            if captured:
                (self._details if kinds[row] in (k.ERROR, k.WARNING) else self.helpful).append(row)
            elif body.startswith("E"):
                self.message += [row] * bool(body[1:].strip())
            elif body.startswith(">"):
                pointed = [row]
                self.helpful += [row - 1] * bodies[row - 1].startswith("    ")
            elif body[0] != " " and v.LOCATION.match(body):
                quoted = ": in " in body and row < rows[-1] and bodies[row + 1].startswith(" ")
                frames.append([row, *pointed] + [row + 1] * quoted)
                pointed = []
            elif body[0] != " " and " = " in body[:40] and (" object at 0x" not in body or ", " in body):
                (self.helpful if frames else self._details).append(row)
        frames.reverse()
        self._details = self._details[:12] + pointed

    def _read(self, rows: list[int]) -> None:
        log = self._log
        kinds, bodies = log.kinds, log.bodies
        notes, shown = 0, True
        for row in rows:
            kind, text, frames = kinds[row], bodies[row].lstrip(), self._traces[-1]
            if kind == k.FRAME and text.startswith("File "):
                frames.insert(0, [row])
            elif kind == k.FRAME and frames and kinds[row - 1] == k.CALL:
                frames[-1].insert(0, row)
            elif kind in (k.FRAME, k.CALL):
                frames.append([row])
            elif frames and self._quotes_source(frames[0], row):
                frames[0] += [row] * (kind != k.EXCERPT)
            elif kind == k.EXCERPT:
                self._excerpt += [row] * (notes <= 2 and shown)
            elif kind in (k.NOTE, k.LEAD_IN):
                notes += not text.startswith("-->")
                shown = not is_library(text[:120])
                if shown or (notes <= 1 and not text.startswith("-->")):
                    (self._details if notes <= 6 else self.helpful).append(row)
            elif kind != k.BOILERPLATE:
                self._traces += [[]] * bool(frames)
                self.message.append(row)

    def _quotes_source(self, frame: list[int], row: int) -> bool:
        log = self._log
        is_python = log.bodies[frame[0]].lstrip().startswith("File ")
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
            or (log.kinds[row] in (k.ERROR, k.TROUBLE) and log.bodies[row][0] != "E")
        ]
        return fresh[: _MESSAGE_ROWS // 2] + telling[:_MESSAGE_ROWS] + fresh[-4:]

    def _needed_excerpt(self) -> list[int]:
        """Of quoted source, the lines that are pointed at, and what is said about them."""
        bodies, rows = self._log.bodies, self._excerpt[:80]
        quoted = [row for row in rows if bodies[row].lstrip(" >❯")[:1].isdigit()]
        marks = [row for row in rows if row not in quoted and bodies[row].strip(" |│_")]
        pointed = [
            row
            for row in quoted
            if bodies[row].lstrip()[0] in ">❯"
            or row + 1 in marks
            or bodies[row].partition("| ")[2].startswith("/ ")
        ]
        return (pointed or quoted[:4])[:6] + [row for row in marks if any(map(str.isalpha, bodies[row]))][:8]

    def _needed_frames(self) -> list[int]:
        """Each trace's innermost frames, and each frame of the project's own, once."""
        bodies = self._log.bodies
        needed: list[int] = []
        seen = set()
        shown = self._log.shown_frames
        for number, frames in enumerate(self._traces):
            own: list[list[int]] = []
            for depth, frame in enumerate(frames):
                text = bodies[frame[0]].partition(" +0x")[0]  # Go adds offsets and pointers
                innermost = depth == 0 or (depth == 1 and len(frame) == len(frames[0]) == 1 and not own)
                if (
                    innermost
                    and (number < 4 or text not in seen)
                    and not (is_library(text) and text in shown)
                ):
                    needed += frame
                    shown.add(text)
                elif text not in seen and not is_library(text):
                    # The library call that the project made says more than what went on inside it.
                    called = bodies[frames[depth - 1][0]]
                    if not own and 1 < depth < 4 and called not in shown:
                        needed += frames[depth - 1]
                        shown.add(called)
                    own.append(frame)
                seen.add(text)
            if len(own) > _PROJECT_FRAMES:
                self.helpful += [row for frame in own[_PROJECT_FRAMES - 3 : -3][:20] for row in frame]
                own = own[: _PROJECT_FRAMES - 3] + own[-3:]
            needed += [row for frame in own for row in frame]
        return needed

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
        return " ".join(_INCIDENTAL.sub("", "\n".join(said)).split())


def _is_change(body: str) -> bool:
    return body.removeprefix("E ").lstrip().startswith(("+", "-"))
