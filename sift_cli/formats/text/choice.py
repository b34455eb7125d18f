"""Choose the passages of a document. HTML's Markdown is chosen here too."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

from sift_cli.core.plan import BODY, ENDING, NAME, Job, Plan, Unit
from sift_cli.formats.text import OVERSTRIKE, relevance, salience
from sift_cli.formats.text.blocks import CODE, HEADING, PROSE, WRAP_LIMIT, Block, parse
from sift_cli.formats.text.passages import Passage, split

_MIN_COVERAGE = 0.4  # a text that holds less of the query was read for some other reason
_FEW_HOLDERS = 8  # an id that more passages hold is a word like any other
_MOST_HEADINGS = 40
_SHORT_TOKENS = 500


def choose_passages(view: Plan, job: Job, tokens: int) -> None:
    """Set the units of a plan whose rows are prose of about `tokens` tokens."""
    rows = view.rows
    if "\x08" in view.source.text:
        rows = [row if len(row) > 3 * WRAP_LIMIT else OVERSTRIKE.sub("", row) for row in rows]
    blocks = parse(rows)
    passages = split(rows, blocks)
    repeats = salience.repeats(passages)
    fresh = [passage for index, passage in enumerate(passages) if index not in repeats]
    needed = {row for passage in fresh for row in passage.rows}
    repeated = {row for index in repeats for row in passages[index].rows} - needed
    view.routine = repeated | {row + 1 for row in repeated if row + 1 not in needed}
    headings = [block for block in blocks if block.kind == HEADING]
    view.describe = _Notes(rows, headings, repeated).describe

    chars = sum([len(passage.text) for passage in fresh])
    tokens_per_char = tokens / (sum([len(passage.text) for passage in passages]) or 1)
    fits = chars * tokens_per_char <= job.budget
    query = job.query if tokens > min(_SHORT_TOKENS, job.budget) and fresh else None
    exact = query.exact_holders([passage.text for passage in fresh]) if query else []
    named = {index for holders in exact if len(holders) <= _FEW_HOLDERS for index in holders}
    focused = query and (any(exact) or query.coverage("\n".join(rows)) >= _MIN_COVERAGE)
    if fits and not focused:
        view.units = _all_but_repeats(view, fresh)
        return

    outline = _outline(headings, job.budget)
    structured = len(headings) > 1
    scores = relevance.weigh(passages, query, structured) if query else [0.0] * len(passages)
    scores = [score for index, score in enumerate(scores) if index not in repeats]
    best = max(scores, default=0) or 1
    for holders in exact:
        for index in holders:
            scores[index] += best / len(holders)
    if query and focused:
        narrow = query.is_question and not structured
        chosen = relevance.likely_answers(fresh, scores) if narrow else relevance.on_topic(scores)
        chosen = _with_examples(fresh, scores, named.union(chosen))
        why = "matches the query"
    else:
        scores = [own + 4 * score / best for own, score in zip(salience.weigh(fresh), scores, strict=True)]
        chosen = list(range(len(fresh)))
        why = "stands out"
    chosen.sort(key=lambda index: (index not in named, -scores[index]))
    room = 3 * job.budget / tokens_per_char  # far more than can be shown
    for rank, index in enumerate(chosen):
        # The best answers come before the outline, which a small budget couldn't hold as well.
        tier = ENDING if index in named or (focused and rank < 3) else BODY
        view.units.append(fresh[index].unit(tier, why, -rank))
        room -= len(fresh[index].text)
        if room < 0 and rank > 200:
            break
    view.units += [Unit(range(block.start, block.end), NAME, "a heading", -block.level) for block in outline]


def _all_but_repeats(view: Plan, fresh: list[Passage]) -> list[Unit]:
    units = [passage.unit(BODY, "fits the budget") for passage in fresh]
    blank = [row for row, text in enumerate(view.rows) if row not in view.routine and not text.strip()]
    return [Unit(blank, BODY, "fits the budget", -1), *units]


def _with_examples(passages: list[Passage], scores: list[float], chosen: set[int]) -> list[int]:
    """Add the code after a chosen sentence, what its colon or heading announces, and code's lead-in."""
    for index in sorted(chosen):
        block = passages[index].block
        partners = []
        if block.kind == CODE and index and passages[index - 1].block.kind == PROSE:
            partners.append(index - 1)
        announces = block.kind == HEADING or passages[index].text.rstrip().endswith((":", "："))
        if index + 1 < len(passages):
            following = passages[index + 1].block
            if announces or (following.kind == CODE and following is not block) or following.parent is block:
                partners.append(index + 1)
        for partner in partners:
            scores[partner] = max(scores[partner], scores[index] * 0.9)
        chosen.update(partners)
    return sorted(chosen)


def _outline(headings: list[Block], budget: float) -> list[Block]:
    """As many whole levels of headings as stay few, else the first of the top level."""
    most = int(min(_MOST_HEADINGS, budget / 100))
    total = 0
    for level, count in sorted(Counter(block.level for block in headings).items()):
        if total + count > most:
            upper = [block for block in headings if block.level < level]
            return upper if total > 1 else [block for block in headings if block.level <= level][: most // 2]
        total += count
    return headings


class _Notes:
    """What a gap says about the rows that it hides."""

    def __init__(self, rows: list[str], headings: list[Block], repeated: set[int]) -> None:
        self.rows = rows
        self.starts = [block.start for block in headings]
        self.repeated = repeated

    def describe(self, start: int, end: int) -> str:
        if count := bisect_left(self.starts, end) - bisect_left(self.starts, start):
            return "1 heading" if count == 1 else f"{count} headings"
        written = (row for row in range(start, end) if self.rows[row].strip())
        first = next(written, None)
        return "repeats" if first in self.repeated and all(row in self.repeated for row in written) else ""
