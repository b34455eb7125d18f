"""The parts of an XML text that are worth showing, and the plan that shows them as they were written."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import accumulate, pairwise
from operator import attrgetter

from sift_cli.core.plan import EXTRA, Failure, Job, Plan, Span
from sift_cli.core.source import Source
from sift_cli.formats.code.nesting import long_line_matches
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import Reason
from sift_cli.formats.shared.records.summary import plain
from sift_cli.formats.shared.sparse import Place, Sparse, places
from sift_cli.formats.xml.pointer import pointer_to
from sift_cli.formats.xml.tree import Document, Element

_WIDTH = 1000
_HEAD_LINES, _TAIL_LINES, _PASSAGE = 20, 8, 10
_LONGEST_FRAME = 8  # lines
_MOST_KINDS = 3
_NAMING = ("name", "title", "id", "key")
_SPACE = re.compile(rb"\s*")


class Sheet:
    """Spans are of bytes. A frame is the spans that say where an element stands: the tags around it."""

    def __init__(self, document: Document, job: Job) -> None:
        self.document = document
        self.job = job
        self.names: dict[Element, str] = {}  # for gaps to list
        self._wanted: list[tuple[Sequence[Span], Span, Reason]] = []
        self._remarks: list[tuple[Sequence[Span], int, str, Reason]] = []
        self._failures: list[tuple[str, Element]] = []
        self._opened: list[Element] = []
        self._starts: list[int] = []  # of each line

    def show(self, frame: Sequence[Span], element: Element, reason: Reason) -> None:
        self._wanted.append((frame, (element.lead, element.end), reason))

    def show_start(self, frame: Sequence[Span], element: Element, reason: Reason) -> None:
        """Only its first line."""
        end = self.document.data.find(b"\n", element.start, element.end)
        self._wanted.append((frame, (element.start, element.end if end < 0 else end), reason))

    def open(self, frame: Sequence[Span], element: Element, reason: Reason) -> list[Span]:
        """Show an element's own tags, and give the frame of its children."""
        self._opened.append(element)
        children = element.children
        own = [(element.lead, children[0].start), (children[-1].end, element.end)]
        self._wanted += [([*frame, *own], span, reason) for span in own]
        named = [child for child in children[:6] if child.tag in _NAMING and not child.children][:1]
        return [*frame, *own, *[(child.start, child.end) for child in named]]

    def remark(self, frame: Sequence[Span], after: Element, text: str, reason: Reason) -> None:
        if text:
            self._remarks.append((frame, after.end, text, reason))

    def failure(self, name: str, element: Element) -> None:
        self._failures.append((name, element))

    def plan(self, source: Source, tally: Callable[[list[Element]], str]) -> Plan:
        """`tally` says what some hidden elements are."""
        is_free = self._shares_lines()
        lines = self._cut(source, is_free)
        layout = Sparse(lines, self.job)
        for frame, span, reason in self._wanted:
            self._want(layout, self._places(frame), self._lines(span), reason)
        for frame, at, text, reason in self._remarks:
            row = layout.heading(bisect_left(self._starts, at), text)
            layout.want(sorted([*self._places(frame), row]), reason.tier, reason.why, reason.score)
        note = cache(lambda start, end: self._note(start, end, tally, is_free))
        view = layout.plan(self._anchors, lambda start, end, _: note(start, end), lines.lines.__getitem__)
        view.width = max([_WIDTH, *[len(text) for _, _, text, _ in self._remarks]])
        view.units += long_line_matches(view.rows, view.width, self.job.query) if self.job.query else []
        for name, element in self._failures:
            rows = layout.rows_of(self._lines((element.start, element.end)))
            view.failures += [Failure(name, rows[0], rows)] if rows else []
        if is_free:
            view.source, view.free, view.selector = source, True, "--pointer /a/b/0"
            view.lossy = True  # its lines are broken
        return view

    def _shares_lines(self) -> bool:
        """Whether line numbers would fail to tell one element from the next."""
        data = self.document.data
        children = [child for element in self._opened for child in element.children[1:]]
        return sum([data.find(b"\n", child.lead, child.start) < 0 for child in children]) * 5 > len(children)

    def _cut(self, source: Source, is_free: bool) -> Source:
        data = self.document.data
        self._starts = [0, *accumulate(map(len, BytesIO(data)))][:-1]
        if not is_free:
            return source if (text := data.decode()) == source.text else Source.of(text, source.starts[0])
        starts = set(self._starts)
        for element in self._opened:
            cuts = [*[child.start for child in element.children], element.children[-1].end]
            starts.update([cut for cut in cuts if _is_within_a_line(data, cut)])
        self._starts = sorted(starts - {len(data)})
        lines = [
            data[start:end].decode().removesuffix("\n") for start, end in pairwise([*self._starts, None])
        ]
        return Source(lines, range(len(lines) + 1))

    def _lines(self, span: Span) -> range:
        start, end = span
        data = self.document.data
        start = _SPACE.match(data, start, end).end()  # type: ignore[union-attr]
        end -= len(tail := data[max(start, end - 400) : end]) - len(tail.rstrip())
        return range(
            bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) if start < end else 0
        )

    def _places(self, frame: Sequence[Span]) -> list[Place]:
        """Of a long comment and the tag after it, the tag."""
        return places(sorted({line for span in frame for line in self._lines(span)[-_LONGEST_FRAME:]}))

    def _want(self, layout: Sparse, frame: list[Place], lines: range, reason: Reason) -> None:
        """A long text keeps its ends. Its middle is there for a view that has room to fill."""
        middle = lines[_HEAD_LINES:-_TAIL_LINES]
        parts = [(lines[:_HEAD_LINES], 0.0), (lines[_HEAD_LINES:][-_TAIL_LINES:], 0.5)]
        for part, less in parts:
            rows = sorted({*frame, *places([*lines[:1], *part])})
            layout.want(rows, reason.tier, reason.why, reason.score - less)
        for start in range(0, len(middle), _PASSAGE):
            rows = sorted({*frame, *places([lines[0], *middle[start : start + _PASSAGE]])})
            layout.want(rows, EXTRA, reason.why, reason.score)

    def _anchors(self, line: int) -> list[Place]:
        """The lines that open the elements around a pinned one."""
        at, element, lines = self._starts[line], self.document.top, []
        while (index := bisect_right(element.children, at, key=attrgetter("start"))) and (
            at < element.children[index - 1].end
        ):
            element = element.children[index - 1]
            lines.append(bisect_right(self._starts, element.start) - 1)
        return places(sorted(set(lines)))

    def _note(self, first: int, last: int, tally: Callable[[list[Element]], str], is_free: bool) -> str:
        """It counts elements only if the gap holds nothing else."""
        data = self.document.data
        start, end = self._starts[first], self._starts[last] if last < len(self._starts) else len(data)
        hidden = list(_within(self.document.top, start, end))
        edges = [start, *[at for element in hidden for at in (element.lead, element.end)], end]
        if not hidden or any(data[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)):
            holder = _holder(self.document.top, start, end)
            return f"{end - start} bytes in {pointer_to(holder)}" if is_free and holder.parent else ""
        note = tally(hidden) + (f" from {pointer_to(hidden[0])}" if is_free else "")
        names = [self.names.get(element) for element in hidden]
        return f"{note} ({', '.join([plain(name) for name in names if name])})" if all(names) else note


def _is_within_a_line(data: bytes, at: int) -> bool:
    return bool(data[max(0, at - 80) : at].rpartition(b"\n")[2].strip()) and not data.startswith(b"\n", at)


def _within(element: Element, start: int, end: int) -> Iterator[Element]:
    """The outermost elements that lie wholly between two offsets."""
    children = element.children
    for index in range(bisect_right(children, start, key=attrgetter("end")), len(children)):
        child = children[index]
        if child.start >= end:
            return
        yield from [child] if start <= child.start and child.end <= end else _within(child, start, end)


def _holder(element: Element, start: int, end: int) -> Element:
    index = bisect_right(element.children, start, key=attrgetter("start")) - 1
    return (
        _holder(element.children[index], start, end)
        if index >= 0 and end <= element.children[index].end
        else element
    )


def by_tag(elements: list[Element]) -> str:
    tags = Counter([element.tag for element in elements])
    if len(tags) > _MOST_KINDS:
        return counted(len(elements), "element")
    return ", ".join([counted(count, f"{tag} element") for tag, count in tags.items()])
