"""The plan for a configuration file."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from heapq import nlargest

from sift_cli.core.plan import BODY, NAME, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.code.nesting import MOST_UNITS, Nesting, indent, long_line_matches
from sift_cli.formats.config import comments, scan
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
    plan.routine = {row for row, kind in enumerate(kinds) if kind <= scan.COMMENT}
    plan.allowance = min(max(job.tokens * 0.12, 300), 1200)
    plan.units = [Unit(_with_blanks(data, kinds), NAME, "a setting", 100)]
    if job.query:
        plan.units += comments.units(lines, kinds, job.query)
    share = sum([len(lines[row]) + 1 for row in data]) / len(source.text)
    if job.tokens * share > job.budget * 0.4:  # they may not all fit, once gaps are counted
        nesting = Nesting(lines, _depths(lines, kinds), plan.routine)
        plan.units += _ranked_settings(nesting, kinds)
        if job.query:
            plan.units += nesting.answers(nesting.rows, job.query)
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
    for line, kind in zip(lines, kinds, strict=True):
        if kind == scan.SECTION or line.startswith("---"):
            yield -1
        else:
            yield indent(line) + (1 if kind == scan.CONTINUED or line.lstrip().startswith("- ") else 0)


def _ranked_settings(nesting: Nesting, kinds: list[int]) -> list[Unit]:
    """For settings that don't all fit: outer ones first, and a rare value before one seen already."""
    texts = [nesting.lines[row].strip() for row in nesting.rows]
    keys = [text.partition(":")[0].partition("=")[0] for text in texts]
    key_counts, text_counts = Counter(keys), Counter(texts)
    commonest = dict.fromkeys(key_counts, 0)
    for key, text in zip(keys, texts, strict=True):
        commonest[key] = max(commonest[key], text_counts[text])
    seen = set()
    scores = {}
    for row, key, text in zip(nesting.rows, keys, texts, strict=True):
        score = -nesting.levels[row] - len(text) // 60 - (3 if kinds[row] == scan.CONTINUED else 0)
        if key.lstrip("- ").rstrip() == "name":
            score += 1
        elif text in seen:
            score -= 4
        elif commonest[key] >= 5 * text_counts[text] and commonest[key] * 2 > key_counts[key]:
            score += 5
        seen.add(text)
        scores[row] = score
    best = nlargest(MOST_UNITS, scores, key=scores.__getitem__)
    return [Unit(nesting.placed([row]), BODY, "a setting", scores[row]) for row in best]
