"""Which rows of a block a reader needs, and which blocks repeat an earlier one."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.reading import Reading

# What differs between two reports of one cause. Other values make it another error.
_INCIDENTAL = lazy(
    r"0x[0-9a-fA-F]+|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d(?:[.,]\d+)?|\(\d[\d.]* ?m?s\)|^\S+:\(\.\w+[^)\s]*\)|\[ *\d+%\]"
)
_MAKE_TARGET = lazy(r"^g?make\[\d+\]: \*\*\* \[.*\]")
_ARGUMENTS = lazy(r"[\w.]+ += \S")
_MESSAGE_ROWS = 30
_PROJECT_FRAMES = 12


def is_library(text: str) -> bool:
    return any(map(text.__contains__, v.LIBRARY_PATHS))


class Anatomy:
    """A block's rows by their use: `essential` ones stay, `helpful` ones if there is room."""

    def __init__(self, log: Reading, block: Block) -> None:
        self.essential: list[int] = []
        self.helpful: list[int] = []
        self.message: list[int] = []  # the rows that say what went wrong
        self._log = log
        rows = [row for row in block.rows if log.kinds[row] != k.BLANK]
        if block.kind == k.TITLE and any(log.bodies[row].startswith("E ") for row in rows):
            self._pytest_report(rows)
        else:
            self._general(rows)
        # Of a chain of includes or instantiations, only the project's own links matter.
        self.lead = [row for row in block.lead if len(block.lead) == 1 or not is_library(log.bodies[row][:120])][:4]

    def _pytest_report(self, rows: list[int]) -> None:
        bodies = self._log.bodies
        frames: list[list[int]] = []
        pointed: list[int] = []
        captured = False
        for row in rows:
            body = bodies[row]
            captured = captured or body.startswith("-----")
            if captured:
                (self.essential if self._log.kinds[row] in (k.ERROR, k.WARNING) else self.helpful).append(row)
            elif body.startswith("E"):
                self.message += [row] * bool(body[1:].strip())
            elif body.startswith(">"):
                pointed = [row]
                self.helpful += [row - 1] * bodies[row - 1].startswith("    ")
            elif not body.startswith(" ") and v.LOCATION.match(body):
                quoted = ": in " in body and row + 1 in rows[-1:] + rows and bodies[row + 1].startswith(" ")
                frames.append([*pointed, row] + [row + 1] * quoted)
                pointed = []
            elif _ARGUMENTS.match(body) and " object at 0x" not in body:
                (self.helpful if frames else self.essential).append(row)
        self.essential = self.essential[:12] + pointed
        self._keep_message(self.message)
        self._keep_frames(frames, innermost_last=True)

    def _general(self, rows: list[int]) -> None:
        log = self._log
        kinds, bodies = log.kinds, log.bodies
        frames: list[list[int]] = []
        excerpt: list[int] = []
        notes = 0
        python = False
        for row in rows:
            kind, body = kinds[row], bodies[row]
            if kind == k.FRAME:
                python = body.lstrip().startswith("File ")
                named_above = bool(self.message) and self.message[-1] == row - 1 and _names_frame(bodies, row)
                frames.append([self.message.pop(), row] if named_above else [row])
            elif python and frames and frames[-1][-1] == row - 1 and log.indent(row) > log.indent(frames[-1][0]):
                frames[-1] += [row] * (kind != k.EXCERPT)
            elif kind == k.EXCERPT:
                excerpt += [row] * (notes <= 2)
            elif kind in (k.NOTE, k.LEAD_IN):
                notes += not body.lstrip().startswith("-->")
                (self.essential if notes <= 2 or (notes <= 6 and not is_library(body[:120])) else self.helpful).append(row)
            elif kind != k.ADVICE:
                if frames and (kind == k.ERROR or not body.startswith((" ", "\t"))) and not _names_frame(bodies, row + 1):
                    self._keep_frames(frames, python)
                    frames = []
                self.message.append(row)
        self._keep_frames(frames, python)
        self._keep_excerpt(excerpt)
        self._keep_message(self.message)

    def _keep_message(self, rows: list[int]) -> None:
        """A long message keeps its start, its end, its errors and what a diff in it changes."""
        log = self._log
        seen: dict[object, int] = {}
        fresh = []
        for row in rows:
            seen[log.shapes[row]] = count = seen.get(log.shapes[row], 0) + 1
            if len(rows) <= 12 or count <= (1 if len(rows) > 100 else 3) or _is_change(log.bodies[row]):
                fresh.append(row)
        if len(fresh) <= _MESSAGE_ROWS:
            self.essential += fresh
            return
        middle = fresh[_MESSAGE_ROWS // 2 : -4]
        telling = [row for row in middle if _is_change(log.bodies[row]) or (log.kinds[row] in (k.ERROR, k.TROUBLE) and log.bodies[row][0] != "E")]
        self.essential += fresh[: _MESSAGE_ROWS // 2] + telling[:_MESSAGE_ROWS] + fresh[-4:]
        self.helpful += middle[:60]

    def _keep_excerpt(self, rows: list[int]) -> None:
        """Of quoted source, the line that is pointed at, and what is said about it."""
        bodies = self._log.bodies
        quoted = [row for row in rows if bodies[row].lstrip(" >❯")[:1].isdigit()]
        pointed = [row for row in quoted if bodies[row].lstrip()[0] in ">❯" or _points_up(bodies, row + 1)]
        labels = [row for row in rows if row not in quoted and any(map(str.isalpha, bodies[row]))]
        needed = (pointed or quoted[:4])[:6] + labels[:8]
        self.essential += needed

    def _keep_frames(self, frames: list[list[int]], innermost_last: bool) -> None:
        bodies = self._log.bodies
        if innermost_last:
            frames = frames[::-1]
        seen = set()
        own = []
        for depth, frame in enumerate(frames):
            text = " ".join([bodies[row] for row in frame if self._log.kinds[row] != k.PLAIN or len(frame) == 1] or [bodies[frame[0]]])
            if depth < (1 if innermost_last or len(frame) > 1 else 2):
                self.essential += frame
            elif text not in seen and not is_library(text):
                own.append(frame)
            seen.add(text)
        if len(own) > _PROJECT_FRAMES:
            self.helpful += [row for frame in own[_PROJECT_FRAMES - 3 : -3] for row in frame]
            own = own[: _PROJECT_FRAMES - 3] + own[-3:]
        self.essential += [row for frame in own for row in frame]


def _names_frame(bodies: list[str], row: int) -> bool:
    """Whether the line above this place holds its function, as in Go's and Rust's traces."""
    return 0 < row < len(bodies) and (".go:" in bodies[row] or (".rs:" in bodies[row] and bodies[row - 1].lstrip()[:1].isdigit()))


def _points_up(bodies: list[str], row: int) -> bool:
    return row < len(bodies) and bodies[row].lstrip()[:1] in ("|", "│") and bool(bodies[row].strip(" |│"))


def _is_change(body: str) -> bool:
    return body.removeprefix("E ").lstrip().startswith(("+", "-"))


def place_and_message(body: str) -> tuple[str, str]:
    match = v.LOCATION.match(body)
    return (match[1] or match[2], body[match.end() :]) if match else ("", body)


def cause(log: Reading, block: Block, anatomy: Anatomy) -> tuple[str, ...]:
    """Equal for two blocks that report the same thing, wherever they report it."""
    bodies = log.bodies
    place, message = place_and_message(bodies[block.head])
    if block.kind == k.TITLE:
        said = [bodies[row] for row in anatomy.message[:12]]
    elif place or any(log.kinds[row] == k.NOTE for row in block.rows[:1]):
        # The rest of a diagnostic is the source line, unless the message was wrapped or goes on.
        more = [row for row in anatomy.message[:4] if log.kinds[min(row + 1, len(bodies) - 1)] != k.EXCERPT]
        labels = [bodies[row].lstrip(" |^-~") for row in block.rows[:8] if "^ " in bodies[row]]
        said = [message, *[bodies[row] for row in more], *labels]
    else:
        said = [_MAKE_TARGET.sub("make", message) if message.startswith(("make[", "gmake[")) else message]
        said += [bodies[row] for row in anatomy.message[:12]]
    return tuple(" ".join(_INCIDENTAL.sub("", line).split()) for line in said)
