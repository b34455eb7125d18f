"""Where a query's words occur in source code, which glues words together and cuts them short."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator
from heapq import nlargest
from itertools import accumulate
from math import log

from sift_cli.core.patterns import lazy, lowered, positions
from sift_cli.core.ranking import Query, terms

# How much it counts that a name holds a word's stem, its first letters, or a short form such as `dir`.
_STEM, _ROOT, _INSIDE, _SHORT_FORM = 1.0, 0.7, 0.6, 0.4
_ROOT_LENGTH, _SHORTEST = 5, 3
_EXACT = 1.5  # an id or a phrase
# What people ask about, and what code calls it.
_ALIKE = (
    "remove delete drop discard evict purge", "expire stale old", "check validate verify", "folder directory",
    "hang block wait", "stop cancel abort exit shutdown", "retry attempt", "reject refuse deny forbid",
    "create build make", "ignore skip", "overwrite override replace", "limit max", "setting option config",
    "rotate rollover", "save store write", "start begin init", "sort order compare", "temp tmp temporary",
)  # fmt: skip
_FILLER = ("use", "used", "using")  # rare enough in comments to seem telling
_PREFIXED = lazy(r"(?:re|un|de|dis|pre|sub|non)(.{4,})")
_STRETCH_ROWS = 20  # a word is rare if few stretches of this length hold it
_REPEATS = 0.25  # what further lines with a word add
_RARITY = 1.3  # above 1, since several common words say less than one rare one
_GOOD_ROW = 0.6  # of the best
_SECOND_SUBJECT = 0.4  # of the best passage's score, that the other words need to count in full
_MOST_PLACES = 20_000


class Word:
    """The rows that hold one word of the query, each with how surely, and what its rarity is worth."""

    def __init__(self, strengths: dict[int, float], row_count: int) -> None:
        self.rows = sorted(strengths)
        self._strengths = [strengths[row] for row in self.rows]
        stretches = {row // _STRETCH_ROWS for row in self.rows if strengths[row] > _SHORT_FORM}
        self.worth: float = log(1 + (row_count / _STRETCH_ROWS + 1) / (len(stretches) + 1)) ** _RARITY

    def by_row(self) -> Iterator[tuple[int, float]]:
        return zip(self.rows, [self.worth * strength for strength in self._strengths], strict=True)

    def rows_in(self, rows: range) -> list[int]:
        return self.rows[bisect_left(self.rows, rows.start) : bisect_left(self.rows, rows.stop)]

    def _within(self, rows: range) -> list[float]:
        return self._strengths[bisect_left(self.rows, rows.start) : bisect_left(self.rows, rows.stop)]

    def strength(self, rows: range) -> float:
        """Its best match there, however often it occurs."""
        return self.worth * max(self._within(rows), default=0)

    def score(self, rows: range) -> float:
        found = self._within(rows)
        return self.worth * max(found) * (1 + _REPEATS * log(min(len(found), 8))) if found else 0


def words_in(lines: list[str], query: Query) -> list[Word]:
    text = "\n".join(lines)
    lower = lowered(text)
    ends = list(accumulate(len(line) + 1 for line in lines))
    places = [
        _synonyms(text, lower, term) | _places(text, lower, term)
        for term in query.terms
        if len(term) > 1 and not term.isdigit() and term not in _FILLER
    ]
    places += [dict.fromkeys(positions(lower, needle)[:_MOST_PLACES], _EXACT) for needle in query.exact]
    words = []
    for found in filter(None, places):
        strengths: dict[int, float] = {}
        for at, strength in found.items():
            row = bisect_right(ends, at)
            strengths[row] = max(strength, strengths.get(row, 0))
        words.append(Word(strengths, len(lines)))
    return words


def row_scores(words: list[Word]) -> dict[int, float]:
    """What each row that holds any of the words is worth by itself."""
    scores: dict[int, float] = {}
    for word in words:
        for row, score in word.by_row():
            scores[row] = scores.get(row, 0) + score
    return scores


def best_rows(words: list[Word], among: Container[int], count: int) -> list[int]:
    scores = {row: score for row, score in sorted(row_scores(words).items()) if row in among}
    rows = nlargest(count, scores, key=scores.__getitem__)
    return [row for row in rows if scores[row] >= scores[rows[0]] * _GOOD_ROW]


def relevance(strengths: list[list[float]]) -> list[float]:
    """From each word's strength in each passage, to a score of at most 1 for each passage.

    A query may ask two things, so passages are scored again by the words that the best one lacks.
    """
    totals = list(map(sum, strengths))
    best = max(totals, default=0)
    if not best:
        return totals
    leader = strengths[totals.index(best)]
    rests = [sum([own for own, led in zip(each, leader, strict=True) if own > 2 * led]) for each in strengths]
    rest = max(*rests, best * _SECOND_SUBJECT)
    return [
        max(total / best, (other / rest) ** 2 * _GOOD_ROW) for total, other in zip(totals, rests, strict=True)
    ]


def _synonyms(text: str, lower: str, term: str) -> dict[int, float]:
    others = [other for group in map(terms, _ALIKE) if term in group for other in group]
    found = [at for other in others for at in positions(lower, other)[:_MOST_PLACES] if _is_border(text, at)]
    return dict.fromkeys(found, _SHORT_FORM)


def _places(text: str, lower: str, term: str) -> dict[int, float]:
    found = {}
    if prefixed := _PREFIXED.fullmatch(term):
        found = dict.fromkeys(positions(lower, prefixed[1])[:_MOST_PLACES], _SHORT_FORM)
    for at in positions(lower, term[:_SHORTEST])[:_MOST_PLACES]:
        starts = _is_border(text, at)
        if lower.startswith(term, at):
            is_word = starts and (len(term) > _SHORTEST or _ends_near(text, at + len(term)))
            strength = _STEM if is_word else _INSIDE if len(term) > _SHORTEST else 0
        elif starts and lower.startswith(term[:_ROOT_LENGTH], at):
            strength = _ROOT
        else:
            size = _SHORTEST + 1 if lower.startswith(term[: _SHORTEST + 1], at) else _SHORTEST
            strength = _SHORT_FORM if len(term) > size + 2 and _is_border(text, at + size) else 0
        if strength:
            found[at] = strength
    return found


def _is_border(text: str, at: int) -> bool:
    """Whether a word of a name starts or ends before this character."""
    pair = text[max(0, at - 1) : at + 1]
    if len(pair) < 2 or not (pair.isalpha() and pair.isascii()):
        return True
    return pair[1].isupper() and (pair[0].islower() or text[at + 1 : at + 2].islower())


def _ends_near(text: str, at: int) -> bool:
    """A short stem may have an ending, as in `sets` or `setting`."""
    return _is_border(text, at) or text.startswith(("s", "ed", "ing", "ting", "ning", "ging", "er", "e "), at)
