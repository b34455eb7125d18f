"""The plan for a configuration file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from sift_cli.core.plan import NAME, Job, Plan, Unit
from sift_cli.core.source import Source, indent
from sift_cli.formats.code.nesting import Nesting, long_line_matches
from sift_cli.formats.config import comments, scan, sniff
from sift_cli.formats.shared.folders import counted

_WIDTH = 400
_WORTH_NARROWING = 0.3  # of the text, in settings; below that, a missed one would cost more than them all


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
    share = sum([len(lines[row]) + 1 for row in data]) / len(source.text)
    is_crowded = job.tokens * share > job.budget * 0.4  # they may not all fit, once gaps are counted
    plan.units = [Unit(_with_blanks(data, kinds), NAME, "a setting", 100)]
    if job.query or is_crowded:
        nesting = Nesting(lines, _depths(lines, kinds), unsaid)
        explained = comments.units(lines, kinds, job.query) if job.query else []
        if (
            share >= _WORTH_NARROWING
            and job.tokens * share <= job.budget
            and (answers := _asked_about(nesting, job))
        ):
            plan.units = answers + [_with_setting(unit, nesting) for unit in explained]
        else:
            plan.units += explained + (_ranked(nesting, kinds, job) if is_crowded else [])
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


def asked_about(lines: list[str], job: Job) -> list[Unit]:
    """The part of any lines that a query is about, by their indentation. None if it doesn't narrow them."""
    return _asked_about(Nesting(lines, map(indent, lines)), job) if job.query else []


def _asked_about(nesting: Nesting, job: Job) -> list[Unit]:
    if not job.asks_one_thing:
        return []
    from sift_cli.formats.config.relevance import asked_about

    return asked_about(nesting, job.query)


def _with_setting(comment: Unit, nesting: Nesting) -> Unit:
    """A comment comes with the setting below it, or else above it, and with that one's headings."""
    at = bisect_left(nesting.rows, comment.rows[-1])
    below = [row for row in nesting.rows[at : at + 1] if row <= comment.rows[-1] + 1]
    setting = below or nesting.rows[:at][-1:]
    comment.rows = sorted({*comment.rows, *(nesting.placed(setting) if setting else ())})
    return comment


def _ranked(nesting: Nesting, kinds: list[int], job: Job) -> list[Unit]:
    from sift_cli.formats.config.ranking import Settings

    settings = Settings(nesting)
    answers = nesting.answers(nesting.rows, job.query) if job.query else []
    for unit in answers:
        unit.rows = settings.named(list(unit.rows))
    return settings.units(kinds) + answers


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
