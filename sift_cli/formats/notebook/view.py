"""The plan for a notebook. Errors come first, then code, then prose, and last what the cells printed."""

from __future__ import annotations

from bisect import bisect_right

from sift_cli.core.plan import BODY, EXTRA, NAME, Failure, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.log.evidence import error_rows
from sift_cli.formats.notebook.cells import ERROR, NOISE, SOURCE, Block, read
from sift_cli.formats.shared.folders import counted
from sift_cli.formats.shared.records.matching import matches

_WIDTH = 600
_HEAD_LINES, _TAIL_LINES, _PASSAGE = 14, 8, 12
_MOST_ERROR_LINES = 5
_MOST_TOLD = 3
_LONGEST_WHOLE = 50  # lines of one output


def plan(source: Source, job: Job) -> Plan:
    view = Plan(source, [], free=True)
    view.lossy = view.lost_only_noise = view.extracted = True
    view.selector, view.width = "--pointer /cells/0", _WIDTH
    placed: list[tuple[int, Block]] = []  # each block, after the row of its title
    heads: list[list[int]] = []  # for each row, those that say where it stands
    for blocks in read(source.text):
        cell, has_failed = len(view.rows), any(block.kind == ERROR for block in blocks)
        for block in blocks:
            title = len(view.rows)
            placed.append((title, block))
            view.rows += ["" if block.kind == NOISE else f"[{block.title}]", *block.lines]
            heads += [sorted({cell, title})] * (1 + len(block.lines))
            if block.kind == NOISE:
                view.holes.add(title)
            else:
                view.units += _units(block, heads[title], has_failed)
            if block.kind == ERROR:
                view.failures.append(
                    Failure(
                        blocks[0].title.partition(",")[0], len(view.rows) - 1, range(title, len(view.rows))
                    )
                )
    for row, score in matches(view.rows, job.query).items():
        near = [at for at in range(row - 2, min(row + 3, len(heads))) if at >= 0 and heads[at] == heads[row]]
        view.units.append(Unit(sorted({*heads[row], *near}), NAME, "matches the query", 4 + score))
    titles = [title for title, _ in placed]
    view.describe = lambda start, end: _note(
        placed[bisect_right(titles, start) - 1 : bisect_right(titles, end - 1)], start, end
    )
    return view


def _units(block: Block, heads: list[int], has_failed: bool) -> list[Unit]:
    rows = range(heads[-1] + 1, heads[-1] + 1 + len(block.lines))
    passages = [[*heads, *rows[at : at + _PASSAGE]] for at in range(0, len(rows), _PASSAGE)]
    if block.kind == SOURCE:
        score = 3 if has_failed else 2 if ": code" in block.title else 1.5
        first = Unit([*heads, *rows[:1]], NAME if has_failed else BODY, "a cell", score + 1)
        return [
            first,
            *[Unit(passage, NAME if has_failed else BODY, "source", score) for passage in passages],
        ]
    units = [Unit(passage, EXTRA, "output") for passage in passages]
    is_long = len(rows) > _LONGEST_WHOLE
    ends = [*heads, *rows[:_HEAD_LINES], *rows[-_TAIL_LINES:]] if is_long else [*heads, *rows]
    if block.kind == ERROR:
        return [Unit([*heads, *rows[-2:]], NAME, "an error", 9), Unit(ends, NAME, "an error", 2), *units]
    errors = error_rows(block.lines)[:_MOST_ERROR_LINES]
    units += [Unit([*heads, rows[at]], BODY, "an error", 2.5) for at in errors]
    return [Unit(ends, BODY, "output", 1), *units]


def _note(blocks: list[tuple[int, Block]], start: int, end: int) -> str:
    """Of the rows from `start` up to `end`, which are in these blocks."""
    if len(blocks) > _MOST_TOLD:
        return f"{len(blocks)} sources and outputs from {blocks[0][1].pointer}"
    notes = []
    for title, block in blocks:
        lines = min(end, title + 1 + len(block.lines)) - max(start, title + 1)
        notes.append(f"{block.title if block.kind == NOISE else counted(lines, 'line')} at {block.pointer}")
    return "; ".join(notes)
