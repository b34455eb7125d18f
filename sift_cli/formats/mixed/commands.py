"""Split output by the command line that wrote it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from sift_cli.core.origin import PRODUCT, UNKNOWN, Step
from sift_cli.core.patterns import lazy
from sift_cli.formats.mixed.borders import HIT, logs_in, runners_own
from sift_cli.formats.mixed.split import Part, split
from sift_cli.formats.shared.paths import suffix

_HIT_LINE = lazy(rf"{HIT}|--$")
_PATH_LINE = lazy(r"[^\s:;,(){}\"']*/[^\s:;,(){}\"']*$")
_SHORTEST_RUN = 5


def split_by_steps(lines: list[str], steps: Sequence[Step], crowded: bool) -> list[Part]:
    """Parts that cover the lines, each with the steps that may have written it."""
    parts: list[Part] = []
    start = 0
    pending: list[Step] = []
    places = _echoes(lines, steps)
    for step in steps:
        if (at := places.get(step)) is None:
            pending.append(step)
            continue
        parts += [*_stretch(lines, start, at, pending, crowded), Part(at, at + 1, head=True)]
        start, pending = at + 1, []
    return parts + _stretch(lines, start, len(lines), pending, crowded)


def _echoes(lines: list[str], steps: Sequence[Step]) -> dict[Step, int]:
    """Where headings such as `echo ---` stand. One that is there too often or too seldom tells nothing."""
    texts = {
        step: step.text.strip("\n").rpartition("\n")[2] for step in steps if step.text and step.text.strip()
    }
    expected = Counter(texts.values())
    found = [at for at, line in enumerate(lines) if line in expected] if texts else []
    counts = Counter(lines[at] for at in found)
    sure = [step for step, text in texts.items() if counts[text] == expected[text]]
    places = [at for at in found if counts[lines[at]] == expected[lines[at]]]
    in_order = [texts[step] for step in sure] == [lines[at] for at in places]
    return dict(zip(sure, places, strict=True)) if in_order else {}


def _stretch(lines: list[str], start: int, end: int, steps: list[Step], crowded: bool) -> list[Part]:
    """The parts of what these steps wrote with no heading between them."""
    speaking = [step for step in steps if step.text is None]
    products = [step for step in speaking if step.role == PRODUCT]
    work = [step for step in speaking if step.role != PRODUCT]
    if work and not products:
        return _work(lines, start, end, work)
    logs = logs_in(lines[start:end], speaking, crowded) if work else []
    parts = []
    at = start
    for log in logs:
        parts += _products(lines, at, start + log.start, products)
        parts += _work(lines, start + log.start, start + log.stop, work)
        at = start + log.stop
    # With no log found, the lines of the other steps are among these.
    return parts + _products(lines, at, end, products if logs else speaking)


def _work(lines: list[str], start: int, end: int, steps: list[Step]) -> list[Part]:
    """What an unknown command printed beside a test run is read as it would be by itself."""
    own = runners_own(lines[start:end], steps)
    unknown = [step for step in steps if step.role == UNKNOWN]
    parts = [
        Part(start, start + own.start, steps=unknown),
        Part(start + own.start, start + own.stop, steps=steps),
        Part(start + own.stop, end, steps=unknown),
    ]
    return [part for part in parts if part.start < part.end]


def _products(lines: list[str], start: int, end: int, steps: list[Step]) -> list[Part]:
    """Hits, paths, diffs and JSON show where they start and end. The rest is left as one."""
    if start == end:
        return []
    if len(steps) == 1 and steps[0].role == PRODUCT:
        return [Part(start, end, path=steps[0].path, steps=steps)]
    types = {step.type for step in steps}
    path = _typical_path(steps)
    products = [step for step in steps if step.role == PRODUCT]
    parts = []
    for found in split(lines[start:end]):
        found.start, found.end = found.start + start, found.end + start
        for part in [found] if found.type or found.head else _runs(lines, found, types):
            own = [step for step in steps if part.type and step.type == part.type]
            part.steps, part.verbatim = own or products, not own
            part.path = part.path or (None if own else path)
            parts.append(part)
    return parts


def _typical_path(steps: list[Step]) -> str | None:
    """One of the files, if all that the steps print besides hits, paths and diffs is files of one kind."""
    paths = [step.path or "" for step in steps if not step.type]
    return paths[0] or None if len(set(map(suffix, paths))) == 1 else None


def _runs(lines: list[str], part: Part, types: set[str | None]) -> list[Part]:
    """The runs of hits and of paths in a part, if a step prints such, and what lies between them."""

    def type_of(line: str) -> str:
        if "search" in types and _HIT_LINE.match(line):
            return "search"
        return "listing" if "listing" in types and _PATH_LINE.match(line) else ""

    parts: list[Part] = []
    at = part.start
    for type, run in groupby(lines[part.start : part.end], type_of):
        end = at + len(list(run))
        if type and end - at >= _SHORTEST_RUN:
            parts.append(Part(at, end, type))
        elif parts and not parts[-1].type:
            parts[-1].end = end
        else:
            parts.append(Part(at, end, path=part.path))
        at = end
    return parts
