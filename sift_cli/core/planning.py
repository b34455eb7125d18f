"""From a source to the plans that are fitted: its format's choice, and what the promises add and take."""

from __future__ import annotations

from functools import partial

from sift_cli.core import burden, envelope, pins
from sift_cli.core.detect import SAMPLE, Format, Formats
from sift_cli.core.earlier import Earlier
from sift_cli.core.exposure import Unseen
from sift_cli.core.options import Options
from sift_cli.core.plan import NAME, Job, Plan, Unit
from sift_cli.core.source import Source, decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.core.aside import Aside
    from sift_cli.core.reruns import Summary

_REMARK_CHARS = 0.75  # for each token of the budget
_MOST_REMARK_CHARS = 6000
_WORTH_A_FORK = 256 << 10  # bytes of earlier output


def read_aside(formats: Formats, type: str, job: Job, earlier: Earlier) -> Aside | None:
    """Start on a long earlier log, which takes as long to read as the new one."""
    is_long = sum(map(len, earlier.chunks)) >= _WORTH_A_FORK
    if not (earlier.may_fork and is_long and type in (formats.default, formats.compound)):
        return None
    from sift_cli.core.aside import Aside

    return Aside(partial(_summary, formats, formats.by_name[type], job, earlier))


def _summary(formats: Formats, format: Format, job: Job, earlier: Earlier) -> Summary:
    from sift_cli.core.reruns import summary

    job = job.replace(status=None)  # that is this run's
    chunks = earlier.chunks
    head = chunks[0][:SAMPLE] if chunks else ""
    head = head if isinstance(head, str) else decode(head)
    if format is not formats.fallback and formats.is_skimmed(format.name, head, sum(map(len, chunks))):
        source = formats.skim(chunks, job, 0)
    else:
        source = Source.of(envelope.inside(earlier.text) if job.careful else earlier.text)
    return summary(format.plan(source, job) if source.lines else [])


class Planner:
    """With `is_short`, only routine rows may go. `unseen` is what the view must not expose.

    `aside` is what `read_aside` gave.
    """

    def __init__(
        self,
        formats: Formats,
        format: Format,
        job: Job,
        options: Options,
        is_short: bool,
        unseen: Unseen | None,
        aside: Aside | None,
    ) -> None:
        self._formats = formats
        self._format = format
        self._job = job
        self._options = options
        self._is_short = is_short
        self._unseen = unseen
        self._aside = aside

    def plans(self, source: Source) -> list[Plan]:
        if self._job.lossless:
            return self.lossless(source)
        head, body, tail = self._parts(source)
        job = self._job
        if head and job.status is None:
            job.status = envelope.status_in(head[0].source.text)
        plans = self._compared(body, self._options.since) if self._options.since else self._chosen(body)
        if self._options.seen:
            self._point_at_seen(plans)
        if job.status and plans:
            burden.keep_ending(plans[-1])
        plans = [*head, *plans, *tail]
        for plan in plans:
            if self._unseen:
                self._unseen.unpin(plan)
            plan.units += pins.units(plan, job.keep, self._unseen.is_at_an_edge if self._unseen else bool)
        return plans

    def lossless(self, source: Source) -> list[Plan]:
        """Plans that show every row, or none if the rows themselves would leave something out."""
        head, body, tail = self._parts(source)
        plans = self._lossless(body)
        return [*head, *plans, *tail] if plans else []

    def _lossless(self, source: Source) -> list[Plan]:
        plans = self._laid_out(source, self._job.without_loss())
        if any(plan.omits for plan in plans):
            return []
        for plan in plans:
            burden.keep_everything(plan)
        return plans

    def _parts(self, source: Source) -> tuple[list[Plan], Source, list[Plan]]:
        """A host's lines before the output, the output, and its lines after."""
        head = envelope.head_of(source.text) if self._job.careful and not source.holes else ""
        start, count = head.count("\n"), len(source.lines)
        end = count - bool(envelope.tail_of(source.text))
        if not head or start >= end:
            return [], source, []
        around = [Plan(source.part(0, start)), Plan(source.part(end, count))]
        for plan in around:
            plan.units = [Unit(range(len(plan.rows)), NAME, "the host's own lines", float("inf"))]
        return around[:1], source.part(start, end), around[1:] if end < count else []

    def _laid_out(self, source: Source, job: Job) -> list[Plan]:
        plans = [Plan(source)] if self._options.is_read and job.whole else self._format.plan(source, job)
        for plan in plans:
            if job.careful and plan.line_for_line and not plan.by_product and "\r" not in plan.rows[0]:
                from sift_cli.core.gutters import unpadded

                plan.rows = unpadded(plan.rows)
        return plans

    def _chosen(self, source: Source, job: Job | None = None) -> list[Plan]:
        plans = self._laid_out(source, job or self._job)
        if self._is_short and any(map(_loses_rows, plans)):
            plans = self._lossless(source) or [Plan(source)]
        for plan in plans:
            burden.protect(plan, self._job, self._is_short)
        return plans

    def _summary(self, earlier: Earlier) -> Summary:
        return _summary(self._formats, self._format, self._job, earlier)

    def _compared(self, source: Source, earlier: Earlier) -> list[Plan]:
        from sift_cli.core import reruns

        room = min(_MOST_REMARK_CHARS, self._job.budget * _REMARK_CHARS)
        may_be_log = self._format.name in (self._formats.default, self._formats.compound)
        plans = self._chosen(source) if may_be_log else []
        if not any(plan.by_product for plan in plans):
            if printed := self._job.printed:  # what went out live has not gone
                shown = set(printed.splitlines())
                rest = "".join(
                    [line for line in earlier.text.splitlines(True) if line.rstrip("\r\n") not in shown]
                )
                earlier = Earlier(earlier.name, rest)
            changes = self._formats.changes(self._format.name, source, earlier, room)
            return [changes] if changes else plans or self._chosen(source)
        before = self._aside.result if self._aside else partial(self._summary, earlier)
        grouped = partial(self._chosen, source, self._job.replace(comparing=False))
        plans = reruns.since(plans, grouped, before, earlier, room, self._job.printed)
        for plan in plans:
            if not plan.by_product:
                from sift_cli.core import repeats

                repeats.point_at(plan, [earlier])
        return plans

    def _point_at_seen(self, plans: list[Plan]) -> None:
        from sift_cli.core import repeats, reruns

        for plan in plans:
            if plan.failures:
                reruns.point_at(plan, self._options.seen, self._summary)
            repeats.point_at(plan, self._options.seen)


def _loses_rows(plan: Plan) -> bool:
    """Findings laid out by rule are all still there."""
    return plan.lossy and not plan.line_for_line and not (plan.extracted and plan.by_product)
