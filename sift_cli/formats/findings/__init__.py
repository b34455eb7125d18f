"""Compilers' and linters' findings, and like TAP failures, grouped by rule. A layout for part of a log."""

from __future__ import annotations

from sift_cli.core.origin import PRODUCT
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import Job, Plan

_LEAST_FINDINGS, _LEAST_TOKENS = 20, 1000
# Every finding has one of these. Each starts with a literal, which `re` looks for quickly.
_SIGNS = (lazy(r":(?<=\w:)(?:\d+(?::\d+)?(?:: |[ \n])|\[\d|\n(?<=\d:\n))"), lazy(r"\(\d+(?:,\d+)?\) ?:"))


def regroup(plan: Plan, job: Job) -> list[Plan]:
    """A log's line-for-line plan, with its findings laid out anew if that pays."""
    if job.lossless or plan.holes or not plan.line_for_line:
        return [plan]
    if not job.comparing and (job.tokens < _LEAST_TOKENS or (job.whole and job.role == PRODUCT)):
        return [plan]
    text = plan.source.text if plan.rows is plan.source.lines else "\n".join(plan.rows)
    least = 1 if job.comparing else _LEAST_FINDINGS
    if text.count("not ok ") + sum([len(sign.findall(text)) for sign in _SIGNS]) < least:
        return [plan]
    from sift_cli.formats.findings import parts, reading

    findings = reading.findings_in(plan.rows)
    if job.comparing:
        parts.list_as_failures(plan, findings)
        return [plan]
    return parts.regrouped(plan, findings, job) if len(findings) >= least else [plan]
