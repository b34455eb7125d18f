"""The frames of a block's traces, and which of them a reader needs."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import filterfalse, takewhile

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts
from sift_cli.formats.log.classify import has_any
from sift_cli.formats.log.reading import Reading

Frame = list[int]  # the row with its place, and those with its function or its source

_CRASH_FRAMES = 5  # with no exception to go by, these say what was going on
_FOREIGN_FRAMES = 3  # of a trace that never enters the project
_FIRST_TRACES = 4  # of a block; each later one must add something
_MOST_WAITING_ALIKE = 6  # later traces
_MOST_SPARE_FRAMES, _MOST_SOURCE_ROWS = 20, 6


def is_library(text: str) -> bool:
    # A project may share its package with libraries, but only its own tests run.
    return has_any(text, layouts.LIBRARY_PATHS) and not has_any(text, layouts.TEST_FILES)


def is_deep_in_library(log: Reading, row: int) -> bool:
    """A library's frame that is not among the first of its trace, for traces that no error heads."""
    above = log.kinds[max(0, row - _FOREIGN_FRAMES) : row + 1]
    return above.count(k.FRAME) > _FOREIGN_FRAMES and is_library(log.bodies[row])


def _without_wrappers(bodies: list[str], frames: list[Frame]) -> list[Frame]:
    """Rust's harness calls each test through a closure that bears its name."""
    names = [bodies[frame[-1]].partition(": ")[2] for frame in frames]
    pairs = zip(frames, names, ["", *names], strict=False)
    return [frame for frame, name, inner in pairs if name != inner + layouts.CLOSURE]


class Traces:
    """Each trace has its innermost frame first. `shown` holds the frames of earlier blocks."""

    def __init__(self, log: Reading, head: int, shown: set[str]) -> None:
        self._log = log
        self._shown = shown
        self._is_innermost_first = layouts.INNERMOST_FIRST in log.bodies[head]
        self._is_leak = has_any(log.bodies[head], layouts.LEAKS)
        self.first: list[Frame] = []
        self._all = [self.first]
        self.spare: list[int] = []  # rows of the project's frames that `needed` left out

    def takes(self, row: int, text: str) -> bool:
        kinds, frames = self._log.kinds, self._all[-1]
        kind = kinds[row]
        self._is_innermost_first |= layouts.INNERMOST_FIRST in text
        if kind == k.FRAME and text.startswith(layouts.OUTERMOST_FIRST) and not self._is_innermost_first:
            frames.insert(0, [row])
        elif kind == k.FRAME and frames and kinds[row - 1] == k.CALL:
            frames[-1].insert(0, row)
        elif kind in (k.FRAME, k.CALL):
            frames.append([row])
        elif not (frames and self._quotes_source(frames[0][0], row)):
            return False
        elif kind != k.EXCERPT:
            frames[0].append(row)
        return True

    def _quotes_source(self, place: int, row: int) -> bool:
        log = self._log
        has_source = log.bodies[place].lstrip().startswith(layouts.OUTERMOST_FIRST)
        return has_source and row - place <= _MOST_SOURCE_ROWS and log.indent(row) > log.indent(place)

    def close(self) -> None:
        """Any further frames are another trace's."""
        if self._all[-1]:
            self._all.append([])

    def own_place(self) -> str:
        """That of the outermost frame in the project, which for a test is its own."""
        return ":".join(self._own_places[-1]) if self._own_places else ""

    @property
    def places(self) -> list[str]:
        return [self._log.bodies[frame[0]] for frames in self._all for frame in frames if self.first]

    def origin(self) -> str:
        """That of the project's innermost frame, unless it is the test's own."""
        places = self._own_places
        return ":".join(places[0]) if len(places) > 1 else ""

    @cached_property
    def _own_places(self) -> list[tuple[str, str]]:
        frames = _without_wrappers(self._log.bodies, self.first)
        texts = [self._log.bodies[frame[0]] for frame in frames if not self._is_foreign(frame)]
        places = [layouts.FRAME_PLACE.search(text[:400]) for text in texts]
        return [(place[1], place[2]) for place in places if place]

    def raised_in(self) -> Frame:
        """The project's innermost frame."""
        return next((frame for frame in self.first if not self._is_foreign(frame)), [])

    def new_start(self) -> Frame:
        """The project's outermost frame, unless an earlier trace has shown it."""
        frames = reversed(_without_wrappers(self._log.bodies, self.first))
        frame = next(filterfalse(self._is_foreign, frames), [])
        is_new = self._text(frame) not in self._shown
        self._shown.add(self._text(frame))
        return frame if is_new else []

    def library_rows(self) -> list[int]:
        rows = [row for frames in self._all for frame in frames if self._is_foreign(frame) for row in frame]
        return rows + [row + 1 for row in rows if self._log.kinds[row + 1 : row + 2] == [k.EXCERPT]]

    def needed(self, most: int, said: str) -> list[int]:
        """Each trace's innermost frames, and up to `most` of the project's own.

        `said` is the block's message, which may give a frame's place itself.
        """
        bodies = self._log.bodies
        seen: set[str] = set()
        chosen: list[Frame] = []
        waits: Counter[tuple[str, ...]] = Counter()
        for number, frames in enumerate(self._all):
            if number >= _FIRST_TRACES and (wait := self._library_calls(frames)):
                waits[wait] += 1
                if waits[wait] > _MOST_WAITING_ALIKE:
                    continue
            telling = [frame for frame in frames if not has_any(bodies[frame[0]], layouts.PLUMBING)]
            inner, own = self._sorted_out(_without_wrappers(bodies, telling), seen, number < _FIRST_TRACES)
            are_helpers_known = self._shown.issuperset(map(self._text, own[:-1]))
            if not (own and are_helpers_known and self._is_placed(own[-1], said)):
                chosen += inner + self._fewer(own, most)
        return [row for frame in chosen for row in frame]

    def _library_calls(self, frames: list[Frame]) -> tuple[str, ...]:
        """The innermost ones, which in a dump of threads say what each is waiting for."""
        places = [self._log.bodies[frame[0]] for frame in takewhile(self._is_foreign, frames)]
        return tuple([place.partition(layouts.FRAME_OFFSET)[0] for place in places])

    def _is_placed(self, frame: Frame, said: str) -> bool:
        """Whether a frame that quotes no source adds nothing to the place that the message gives."""
        text = self._log.bodies[frame[0]]
        place = frame[-1] <= frame[0] and layouts.FRAME_PLACE.search(text[:400])
        if not (place and place[1].removeprefix("./") + ":" in said):
            return False
        is_old = text in self._shown
        self._shown.add(text)
        return is_old or place[0].removeprefix("./") + ":" in said

    def _sorted_out(
        self, frames: list[Frame], seen: set[str], is_early: bool
    ) -> tuple[list[Frame], list[Frame]]:
        shown, deepest = self._shown, self._deepest(frames)
        inner: list[Frame] = []
        own: list[Frame] = []
        for depth, frame in enumerate(frames):
            text = self._text(frame)
            if not self._is_foreign(frame):
                # The library call that the project made says more than what went on inside it.
                called = self._text(frames[depth - 1])
                if not own and 1 < depth < 4 and called not in shown:
                    inner.append(frames[depth - 1])
                    shown.add(called)
                if text not in seen or (is_early and not depth):
                    own.append(frame)
            elif depth < deepest and not own and (is_early or text not in seen) and text not in shown:
                inner.append(frame)
                shown.add(text)
            seen.add(text)
        return inner, own

    def _deepest(self, frames: list[Frame]) -> int:
        """How many of the innermost frames stay though they are a library's."""
        if self._is_innermost_first:
            return _CRASH_FRAMES
        is_alone = sum(map(bool, self._all)) == 1
        return _FOREIGN_FRAMES if is_alone and all(map(self._is_foreign, frames)) else 1

    def _fewer(self, own: list[Frame], most: int) -> list[Frame]:
        """Between its ends, a trace loses the frames that another has shown, and then its middle."""
        texts = list(map(self._text, own))
        new = [at for at in range(1, len(own) - 1) if texts[at] not in self._shown]
        if self._is_leak:  # its owner stands anywhere below the allocator's wrappers
            most *= 2
        elif new and texts[0] in self._shown:  # another way to a known place, which parts from others here
            self.spare += [row for at in new[1:_MOST_SPARE_FRAMES] for row in own[at]]
            del new[1:]
        own = [frame for at, frame in enumerate(own) if at in (0, len(own) - 1) or at in new]
        self._shown.update(texts)
        outer = most // 3
        middle = slice(most - outer, -outer) if len(own) > most + 1 else slice(0)
        self.spare += [row for frame in own[middle][:_MOST_SPARE_FRAMES] for row in frame]
        del own[middle]
        return own

    def _is_foreign(self, frame: Frame) -> bool:
        place, source = self._log.bodies[frame[0]], self._log.bodies[frame[-1]]
        return is_library(place) or any(file in place and call in source for file, call in layouts.WRAPPERS)

    def _text(self, frame: Frame) -> str:
        return " ".join([self._log.bodies[row].partition(layouts.FRAME_OFFSET)[0] for row in frame[:2]])
