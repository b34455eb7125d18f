"""The plan for a page's accessibility snapshot. Every line is data, and an agent acts on its refs."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, NAME, Job, Plan, Unit
from sift_cli.core.source import Source, indent
from sift_cli.formats.code.nesting import MOST_UNITS, Nesting

_NODE = lazy(r"\s*- '?([a-z]+|/url)\b")
_LEADING = frozenset(
    "heading textbox searchbox combobox checkbox radio tab dialog alert alertdialog status".split()
)
_GROUPS = frozenset("listitem row article dialog alertdialog alert form".split())


def lay_out(source: Source, job: Job) -> Plan:
    plan, lines = Plan(source), source.lines
    plan.units = [Unit(range(len(lines)), NAME, "the page", 100)]
    if job.tokens <= job.budget * 0.8:
        return plan
    nesting = Nesting(lines, map(indent, lines))
    roles = [node[1] if (node := _NODE.match(line)) else "" for line in lines]
    for row in nesting.rows[:MOST_UNITS]:
        # Wrappers say nothing, but without its own group a line would seem to be in the one before.
        around = [
            above for above in nesting.placed([row])[:-1] if roles[above] in _GROUPS or '"' in lines[above]
        ]
        plan.units.append(Unit([*around, row], BODY, "a part of the page", _worth(lines[row], roles[row])))
    if job.query:
        plan.units += nesting.answers(nesting.rows, job.query)
    return plan


def _worth(line: str, role: str) -> int:
    """Of equal lines the earlier stay, so the page reads whole from its top."""
    if not role or role in _LEADING:
        return 2
    says_something = '"' in line or ": " in line
    return 1 if says_something and role != "/url" else 0
