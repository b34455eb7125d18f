"""The plan for a configuration file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from sift_cli.core.plan import NAME, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.code.nesting import Nesting, long_line_matches
from sift_cli.formats.config import comments, scan, sniff
from sift_cli.formats.shared.folders import counted

_WIDTH = 400


def lay_out(source: Source, job: Job) -> Plan:
    plan = Plan(source)
    lines = source.lines
    semicolons = scan.semicolons_comment(lines)
    kinds = list(scan.kinds(lines, semicolons))
    data = [row for row, kind in enumerate(kinds) if kind > scan.COMMENT]
    remarks = [row for row, kind in enumerate(kinds) if kind == scan.COMMENT]
    plan.comment = (";" if remarks and lines[remarks[0]].lstrip()[0] == ";" else "#", "")
    unsaid = {row for row, kind in enumerate(kinds) if kind <= scan.COMMENT}
    plan.routine = () if job.careful else unsaid  # whoever prints a file may be after its comments
    plan.allowance = min(max(job.tokens * 0.12, 300), 1200)
    plan.units = [Unit(_with_blanks(data, kinds), NAME, "a setting", 100)]
    if job.query:
        plan.units += comments.units(lines, kinds, job.query)
    share = sum([len(lines[row]) + 1 for row in data]) / len(source.text)
    if job.tokens * share > job.budget * 0.4:  # they may not all fit, once gaps are counted
        from sift_cli.formats.config.ranking import Settings

        nesting = Nesting(lines, _depths(lines, kinds), unsaid)
        settings = Settings(nesting, kinds)
        plan.units += settings.units()
        for unit in nesting.answers(nesting.rows, job.query) if job.query else ():
            unit.rows = settings.named(list(unit.rows))
            plan.units.append(unit)
        if job.tokens * share > job.budget:
            plan.width = _WIDTH
            plan.units += long_line_matches(lines, _WIDTH, job.query)

    def describe(start: int, end: int) -> str:
        count = bisect_left(data, end) - bisect_left(data, start)
        if count:
            return f"{counted(count, 'line')} of settings"
        return "comments" if end - start > 3 and scan.COMMENT in kinds[start:end] else ""

    plan.describe = describe
    return plan


def _with_blanks(data: list[int], kinds: list[int]) -> list[int]:
    """A blank line between two settings is no gap."""
    rows: list[int] = []
    for row in data:
        if rows and row - rows[-1] == 2 and kinds[row - 1] == scan.BLANK:
            rows.append(row - 1)
        rows.append(row)
    return rows


def _depths(lines: list[str], kinds: list[int]) -> Iterator[int]:
    """A section holds its settings, and a YAML key its list, even at the same indent."""
    heads = ("---", lines[0].partition(":")[0] + ":") if sniff.is_records(lines) else ("---",)
    for line, kind in zip(lines, kinds, strict=True):
        if kind == scan.SECTION or line.startswith(heads):
            yield -1
        else:
            text = line.lstrip()
            yield len(line) - len(text) + (1 if kind == scan.CONTINUED or text.startswith("- ") else 0)
