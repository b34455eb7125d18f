"""The plan for a source file."""

from __future__ import annotations

from bisect import bisect_left
from heapq import nlargest
from itertools import pairwise

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA, NAME, Job, Plan, Unit
from sift_cli.core.source import Source, indent
from sift_cli.formats.code import languages, sniff
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.nesting import MOST_UNITS, Nesting, long_line_matches
from sift_cli.formats.code.outline import TYPE, Outline, Part
from sift_cli.formats.code.relevance import Answer
from sift_cli.formats.code.words import Word, words_in
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.stretches import stretches

_NAME = lazy(r"[\w$~]{1,60}[?!=]?")
_ABOUT_THE_WHOLE = frozenset(
    "overview outline api structure summary summarise summarize review methods functions signatures".split()
)
_MOST_NAMES = 30
_LEAST_COVERAGE = 0.35
_WIDTH = 600
_NEARLY_FITS = 2  # times the budget
_STATEMENT_ROWS = 12
_MOST_FILLED_ROWS = 20_000


def lay_out(source: Source, job: Job) -> Plan:
    plan = Plan(source)
    if job.lossless or job.whole:
        plan.units = [Unit(rows, BODY, "what was asked for") for rows in stretches(0, len(source.lines))]
        return plan
    lines = languages.unnumbered(source.lines)
    language = languages.named(job.path) or sniff.likeliest(lines[:1500])
    with Outline(lines, language.grammars) as outline:
        words = words_in(lines, job.query) if job.query else []  # while the parser works
        folding = Folding(lines, outline.parts())
    comments = {row for block in folding.comments for row in range(block.first, block.last + 1)}
    nesting = Nesting(lines, map(indent, lines), comments)
    plan.comment = language.comment
    plan.width = _WIDTH
    plan.routine = folding.licence
    notes = _Notes(folding)
    answer = Answer(folding, nesting, words, job).units() if words else []
    plan.units = answer + (long_line_matches(source.lines, _WIDTH, job.query) if job.query else [])
    if answer and not job.guessed and (folding.functions or folding.comments) and _is_about(words, job):
        plan.describe, plan.describe_briefly = notes.names, notes.count
        return plan
    plan.describe = notes.count
    fills = job.careful and (job.guessed or not job.query)
    signatures = _signatures(folding, nesting)
    # Just past the budget, the file as it is serves better than an outline with all its gaps.
    nearly_fits = fills and job.tokens <= _NEARLY_FITS * job.budget
    plan.units += signatures if nearly_fits else _with_outline(signatures, folding, nesting, comments)
    if fills:
        plan.units += _from_the_top(folding)
    return plan


def _is_about(words: list[Word], job: Job) -> bool:
    """Whether the query is about a part of the file, and not about all of it or about something else."""
    wants_outline = not _ABOUT_THE_WHOLE.isdisjoint(_NAME.findall(job.query.text.lower().replace("?", " ")))
    return len(words) >= _LEAST_COVERAGE * len(job.query.terms) and not wants_outline


class _Notes:
    """What a gap says of the definitions that start in it."""

    def __init__(self, folding: Folding) -> None:
        self._parts = sorted([*folding.functions, *folding.types], key=lambda part: part.first)
        self._starts = [part.first for part in self._parts]

    def _within(self, start: int, end: int) -> list[Part]:
        return self._parts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def count(self, start: int, end: int) -> str:
        count = len(self._within(start, end))
        return counted(count, "definition") if count else ""

    def names(self, start: int, end: int) -> str:
        parts = self._within(start, end)
        named = [part for part in parts if _NAME.fullmatch(part.name)]
        if len(named) > _MOST_NAMES:
            named = sorted(named, key=lambda part: part.role != TYPE)[:_MOST_NAMES]
        names = ", ".join(dict.fromkeys(part.name for part in sorted(named, key=lambda part: part.first)))
        if not names:
            return self.count(start, end)
        return f"defines {names}" + (
            f" and {len(parts) - len(named)} more" if len(named) < len(parts) else ""
        )


def _from_the_top(folding: Folding) -> list[Unit]:
    """What room is left goes to the file as it is read, a definition at a time, and not to scraps."""
    end = min(len(folding.lines), _MOST_FILLED_ROWS)
    cuts = sorted({0, end, *(part.last + 1 for part in folding.functions if part.last < end)})
    return [Unit(rows, EXTRA, "there is room") for span in pairwise(cuts) for rows in stretches(*span)]


def _signatures(folding: Folding, nesting: Nesting) -> list[Unit]:
    units = []
    for part in [*folding.types, *folding.functions]:
        rows = nesting.placed(range(part.first, min(part.head, part.first + 40) + 1))
        private = 1 if part.name.startswith("_") and not part.name.endswith("__") else 0
        units.append(Unit(rows, NAME, "a signature", -nesting.levels[part.first] - private))
    return units


def _with_outline(units: list[Unit], folding: Folding, nesting: Nesting, comments: set[int]) -> list[Unit]:
    """Past the budget signatures go first, then statements, then comments; the outer before the inner."""
    lines, hidden = folding.lines, folding.hidden
    shown = [row for row in range(len(lines)) if not hidden[row]]
    runs: list[list[int]] = []
    kind = None
    for row in shown:
        if lines[row].strip() or not runs:
            previous, kind = kind, (row in comments, nesting.levels[row])
            if kind != previous or row != runs[-1][-1] + 1 or len(runs[-1]) >= _STATEMENT_ROWS:
                runs.append([])
        runs[-1].append(row)
    for run in runs:
        if run[0] in comments:
            units.append(Unit(run, BODY, "the start of a comment", -2.5))
        else:
            units.append(Unit(nesting.placed(run), BODY, "outside any long body", -nesting.levels[run[0]]))
    if len(units) > MOST_UNITS:
        units = nlargest(MOST_UNITS, units, key=lambda unit: (-unit.tier, unit.score))
    # The outline as one unit is the cheap case: it has fewer gaps than its parts have one by one.
    return [Unit(shown, NAME, "the outline", 1), *units]
