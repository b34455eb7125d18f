"""Compilers' and linters' findings, and like TAP failures, grouped by rule. A layout for part of a log."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.origin import PRODUCT
from sift_cli.core.patterns import lazy, with_line_numbers
from sift_cli.core.plan import Job, Plan

_LEAST_FINDINGS, _LEAST_TOKENS, _MOST_SIGNS = 8, 400, 10_000
# Every finding has one of these. Each starts with a literal, which `re` looks for quickly.
_SIGNS = (
    lazy(r":(?:(?<=[A-Za-z_>]:)|(?<=\.[fF]\d\d:))\[?\d"),
    lazy(r"\((?<=\w\()\d+(?:(?:, ?\d+)*\)[ :]|,\d+\)\n)"),
    lazy(r"\n(?:(?:\S++ ){0,2} ++(?:[✖⚠] +|Line )?|[A-Z]++\d++ )?\d{1,6}+:(?:\d{1,4}+(?:-|:? )| [A-Z]++\d)"),
    lazy(r"line \d+(?:[:)]|,? col|, char)"),
    lazy(r"\n(?:L: *\d| {0,4}\d+ \| (?:ERROR|WARN)|  :?\d+   *[A-Z])"),
    lazy(r"not ok \d"),
    lazy(r" in \./\S+ \d+:\d"),
)
_FRAMES = ("at ", "# ./", "❯ ")


def regroup(plan: Plan, job: Job, rows: Sequence[int], in_ci: bool) -> list[Plan]:
    """A log's line-for-line plan, with the findings that start among `rows` laid out anew if that pays."""
    if job.lossless or plan.holes or not plan.line_for_line:
        return [plan]
    if not job.comparing and (job.tokens < _LEAST_TOKENS or (job.whole and job.role == PRODUCT)):
        return [plan]
    least = 1 if job.comparing else _LEAST_FINDINGS
    signs = _signed_rows(plan.rows, rows)
    # Of so many, the view could list only a small part, and the log's own sample and counts are quicker.
    if len(signs) < least or (len(signs) > max(_MOST_SIGNS, job.budget) and not job.comparing):
        return [plan]
    from sift_cli.formats.findings import parts, reading

    findings = reading.findings_in(plan.rows, signs)
    if job.comparing:
        parts.list_as_failures(plan, findings)
        plan.could_group = len(findings) >= _LEAST_FINDINGS
        return [plan]
    return parts.regrouped(plan, findings, job, in_ci) if len(findings) >= least else [plan]


def _signed_rows(lines: list[str], rows: Sequence[int]) -> list[int]:
    text = "\n".join(["", *map(lines.__getitem__, rows), ""])
    offsets = sorted([match.start() + 1 for sign in _SIGNS for match in sign.finditer(text)])
    signed = [rows[number - 1] for number in dict(with_line_numbers(text, offsets))]
    return [row for row in signed if not (_is_a_frame(lines[row].strip()) or _heads_a_trace(lines, row))]


def _heads_a_trace(lines: list[str], row: int) -> bool:
    """A sanitizer's report starts like a finding, and is read as a crash."""
    return row + 1 < len(lines) and lines[row + 1].startswith("    #0 0x")


def _is_a_frame(line: str) -> bool:
    """Most places in a log are those of a trace, and cost no closer look."""
    is_short = line.count(" ") < 3 and line.count(":") == 2
    return line.startswith(_FRAMES) or (is_short and (": in " in line or line.endswith(("Error", ":"))))
