"""The plan for XML: its own text, with runs of like elements thinned out."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.code_pages import readable
from sift_cli.core.plan import BODY, Job, Plan, Span, Unit
from sift_cli.core.source import Source
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.collector import without_collector
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.choose import SMALL, TINY, WANTED, Reason
from sift_cli.formats.shared.records.matching import matches
from sift_cli.formats.shared.records.selection import COUNT_OF_MATCHES, Records, select
from sift_cli.formats.shared.records.summary import naming_column, plain, summary
from sift_cli.formats.xml import junit, records
from sift_cli.formats.xml.sheet import Sheet, by_tag
from sift_cli.formats.xml.tree import Document, Element

_FEWEST_RECORDS = 8
_FEWEST_WITHIN_BUDGET = 20  # fewer may well be settings
_ONE_PIECE = 500  # bytes of an element that is shown whole or not at all
_MOST_CHILDREN = 3000


def plan(source: Source, job: Job, *, as_settings: bool = False) -> Plan:
    """Settings go only for lack of room."""
    if job.lossless or (job.tokens <= job.budget and (as_settings or job.is_small)):
        return _whole(source)
    with without_collector():
        return _plan(source, job, as_settings)


def _plan(source: Source, job: Job, as_settings: bool) -> Plan:
    sheet = Sheet(Document(readable(source.text)), job)
    if junit.is_report(sheet.document):
        junit.Report(sheet).write(sheet.document.top, [])
        view = sheet.plan(source, junit.tally)
        view.lost_only_noise = True
        return view
    if job.whole:
        return _whole(source)
    layout = _Layout(sheet, job.tokens / len(sheet.document.data))
    layout.aim.fill = 1 if as_settings else layout.aim.fill
    layout.write(sheet.document.top, [], Reason(2.5, "the outline"), min(job.budget, 1e9))
    if not layout.has_thinned and job.tokens <= job.budget:
        return _whole(source)
    view = sheet.plan(source, by_tag)
    view.allowance = job.budget if as_settings else 0
    return view


def _whole(source: Source) -> Plan:
    view = Plan(source)
    view.units = [Unit(range(len(source.lines)), BODY, "it fits")]
    return view


class _Layout:
    def __init__(self, sheet: Sheet, tokens_per_byte: float) -> None:
        self.sheet = sheet
        self.aim = Aim(sheet.job)
        self.tokens_per_byte = tokens_per_byte
        self.has_thinned = False
        is_optional = sheet.job.tokens <= sheet.job.budget and not self.aim.narrows
        self.fewest = _FEWEST_WITHIN_BUDGET if is_optional else _FEWEST_RECORDS

    def write(self, element: Element, frame: Sequence[Span], reason: Reason, room: float) -> None:
        if not element.children or element.end - element.start <= _ONE_PIECE:
            self.sheet.show(frame, element, reason)
            return
        frame = self.sheet.open(frame, element, reason)
        groups: dict[str, list[Element]] = {}
        for child in element.children:
            groups.setdefault(child.tag, []).append(child)
        others = []
        for group in groups.values():
            if len(group) >= self.fewest and self._tokens(group) > min(room, TINY) and not _is_prose(group):
                self._thin(group, frame, reason, room)
            else:
                others += group
        matched = matches(list(map(self._text, others)), self.aim.query) if self.aim.query else {}
        for index in sorted({*range(len(others))[:_MOST_CHILDREN], *matched}):
            own = Reason(WANTED + matched[index] / 4, "matches the query") if index in matched else None
            is_aside = bool(matched) and not own and not self.aim.fill
            self.write(others[index], frame, reason.for_child(own), min(room, TINY / 2) if is_aside else room)

    def _text(self, element: Element) -> str:
        return self.sheet.document.data[element.lead : element.end].decode()

    def _tokens(self, elements: list[Element]) -> float:
        return sum([element.end - element.lead for element in elements]) * self.tokens_per_byte

    def _thin(self, group: list[Element], frame: Sequence[Span], reason: Reason, room: float) -> None:
        rows, query = range(len(group)), self.aim.query
        row_tokens = max(1, self._tokens(group) / len(group))
        columns = records.columns(group, rows)
        like = Records(
            rows,
            columns,
            min(row_tokens, TINY),
            lambda row: self._text(group[row]),
            lambda some: records.columns(group, some),
        )
        matched = matches(list(map(like.text_of, rows)), query) if query else {}
        chosen, counts = select(like, self.aim, matched, room, plain)
        wanted = sum([own.score >= WANTED for own in chosen.values()])
        ordinary = max(min(TINY / 2, room), max(min(room, SMALL), room * self.aim.fill) / len(chosen))
        for row, own in sorted(chosen.items()):
            share = max(ordinary, room / wanted) if own.score >= WANTED else ordinary
            self.write(group[row], frame, reason.for_child(own), share)
        if len(chosen) == len(group):
            return
        self.has_thinned = True
        if not matched and (column := naming_column(columns, row_tokens, room)):
            self.sheet.names |= {element: records.name_of(element, column.name) for element in group}
        for count in counts:
            self.sheet.remark(frame, group[-1], count, COUNT_OF_MATCHES)
        about = summary(columns, counted(len(group), f"{group[0].tag} element"), plain, query)
        if room >= TINY:
            self.sheet.remark(
                frame, group[-1], about, Reason(min(reason.score, WANTED) - 0.01, "the summary")
            )


def _is_prose(group: list[Element]) -> bool:
    """No paragraph speaks for the next."""
    return sum([element.text.count(" ") > 12 and not element.attributes for element in group]) * 2 > len(
        group
    )
