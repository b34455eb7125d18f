"""Choose the passages of a document. HTML's Markdown is chosen here too."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from sift_cli.core.plan import BODY, ENDING, NAME, Job, Plan, Unit
from sift_cli.core.ranking import Query
from sift_cli.core.tokens import rough
from sift_cli.formats.text import relevance, salience
from sift_cli.formats.text.blocks import HEADING, Block, parse
from sift_cli.formats.text.passages import Passage, split
from sift_cli.formats.text.styling import unstyled

_MIN_COVERAGE = 0.4  # a text that holds less of the query was read for some other reason
_FEW_HOLDERS = 8  # an id that more passages hold is a word like any other
_MOST_HEADINGS = 50
_SHORT_TOKENS = 500
_NEARLY_FITS = 2  # times the budget
_LOOKED_AT = 24  # times the budget; of a longer text, only the promising parts are weighed
_FITS = "fits the budget"


def choose_passages(view: Plan, job: Job) -> None:
    """Set the units of a plan whose rows are prose."""
    text = "\n".join(view.rows)
    tokens = rough(text)
    rows = unstyled(view.rows, text)
    blocks = parse(rows)
    headings = [block for block in blocks if block.kind == HEADING]
    view.describe = _Notes(rows, headings, set()).describe
    narrows = bool(job.query) and not job.guessed and tokens > min(_SHORT_TOKENS, job.budget)
    share = job.budget / max(1, tokens)  # of the text that there is room for
    if skimmed := share * _LOOKED_AT < 1 and not narrows:
        blocks = salience.promising(rows, blocks, job.query, share * len(text))
    passages = split(rows, blocks)
    if rows is not view.rows:
        for passage in passages:
            passage.span = None  # its offsets are those of the row without its styling
    room = share * (len(text) if skimmed else _size(passages))  # in characters

    if narrows and (answers := _answers(passages, job.query, len(headings) > 1)):
        view.units = _best(answers, "matches the query", room)
        view.units += _outline(headings, min(_MOST_HEADINGS, job.budget / 40))
        return
    repeats = salience.repeats(passages, range(len(passages)))
    fresh = [passage for at, passage in enumerate(passages) if at not in repeats]
    repeated = [passages[at] for at in repeats]
    _mark_repeats(view, rows, headings, fresh, repeated)
    if _size(fresh) <= room and not skimmed:
        view.units = _all_but(view, repeated, fresh)
        return
    if share * _NEARLY_FITS > 1:
        view.units = _best(salience.in_reading_order(fresh, job.query, room), "there is room", room)
    else:
        view.units = _best(_by_weight(passages, repeats, job.query), "stands out", room)
    view.units += [passage.unit(ENDING, "the ending", -3) for passage in fresh[-1:]]
    view.units += _outline(headings, min(len(headings), job.budget / 40))


def _size(passages: Iterable[Passage]) -> int:
    return sum([len(passage.text) for passage in passages])


def _mark_repeats(
    view: Plan, rows: list[str], headings: list[Block], fresh: list[Passage], repeats: list[Passage]
) -> None:
    needed = {row for passage in fresh for row in passage.rows}
    repeated = {row for passage in repeats for row in passage.rows} - needed
    view.routine = repeated | {row + 1 for row in repeated if row + 1 not in needed}
    view.describe = _Notes(rows, headings, repeated).describe


def _all_but(view: Plan, repeats: list[Passage], fresh: list[Passage]) -> list[Unit]:
    in_part = {row for passage in repeats if passage.span for row in passage.rows}
    whole = [row for row in range(len(view.rows)) if row not in view.routine and row not in in_part]
    return [Unit(whole, BODY, _FITS), *(passage.unit(BODY, _FITS) for passage in fresh)]


def _by_weight(passages: list[Passage], repeats: set[int], query: Query) -> list[Passage]:
    matches = query.scores([passage.text for passage in passages])
    scores = [own + 4 * match for own, match in zip(salience.weigh(passages), matches, strict=True)]
    ranked = sorted(range(len(passages)), key=lambda index: -scores[index])
    return [passages[index] for index in ranked if index not in repeats]


def _best(ranked: list[Passage], why: str, room: float) -> list[Unit]:
    units = []
    room *= 3  # far more than can be shown
    for rank, passage in enumerate(ranked):
        # The best few come before the outline, which a small budget couldn't hold as well.
        units.append(passage.unit(ENDING if rank < 3 else BODY, why, -rank))
        room -= len(passage.text)
        if room < 0 and rank > 200:
            break
    return units


def _answers(passages: list[Passage], query: Query, structured: bool) -> list[Passage]:
    """The passages that the query is about, best first, or none if it is about something else."""
    if not query or not passages:
        return []
    texts = [passage.text for passage in passages]
    exact = query.exact_holders(texts)
    if query.coverage("\n".join(texts)) < _MIN_COVERAGE / (2 if any(exact) else 1):
        return []
    scores = relevance.weigh(passages, query, exact, structured)
    if query.is_question and not structured:
        chosen = relevance.likely_answers(passages, scores)
    else:
        chosen = relevance.on_topic(passages, scores)
    named = {index for holders in exact if len(holders) <= _FEW_HOLDERS for index in holders}
    answers = relevance.with_companions(passages, scores, named.union(chosen))
    answers -= salience.repeats(passages, sorted(answers))
    return [passages[at] for at in sorted(answers, key=lambda at: (at not in named, -scores[at], at))]


def _outline(headings: list[Block], most: float) -> list[Unit]:
    return [Unit(range(b.start, b.end), NAME, "a heading", -b.level) for b in _upper(headings, int(most))]


def _upper(headings: list[Block], most: int) -> list[Block]:
    """As many whole levels of headings as stay few, else the first of the top level."""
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
        if first is None or first not in self.repeated or not self.repeated.issuperset(written):
            return ""
        return f"repeats, from “{self.rows[first].strip()[:20].rstrip()}…”"
