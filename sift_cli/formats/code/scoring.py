"""How well each passage of a source file answers a query: from 0 to about 1, for the best match."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.passages import Passage, passages_of
from sift_cli.formats.code.words import Word, row_scores

_IDENTIFIER = lazy(r"[\w$]+")
_REFERENCE = lazy(r"(\b\w*+\.|\.|)(?<![\w$])([A-Za-z_$][\w$]{2,}+)(\(?)")
_FIELD = lazy(r"(?:self\.|this\.|->|@|\b(?:[a-z]|opts|options|config)\.)(#?\w{4,80}+)(?!\()")
_OWN_OBJECT = ("", "self.", "this.", "cls.")

_IN_SIGNATURE = 0.3  # what a word there counts for, beside its count in the whole function
_ABOUT_CODE = 0.3  # imports, remarks and tests, against what a function does
LONG_ROWS = 40  # a longer passage holds some words by chance
# The best passages pass on a share of their score, and less to each the more there are.
LEADERS = 6
_TO_CALLEES, _TO_CALLERS, _TO_SHARERS = 0.65, 0.6, 0.3
_TO_NEAR_CALLEES, _BEST_ROWS = 0.9, 4  # those called beside the passage's best rows
_SPREAD = 0.6
# That share is multiplied by one of these, as the passage that gets it matches nothing or a little.
_UNMATCHED, _MATCHED, _A_LITTLE = 0.65, 1.35, 0.25
_MOST_FIELDS, _MOST_SHARERS = 20, 5


class Scores:
    """Sets `score` and `named` of all the passages."""

    def __init__(self, folding: Folding, words: list[Word], query: Query) -> None:
        self._lines = folding.lines
        self._words = words
        self._of_row = row_scores(words)
        self._passages = passages_of(folding)
        self._defined: dict[str, list[Passage]] = defaultdict(list)
        exact = set(_IDENTIFIER.findall(" ".join(query.exact)))
        for passage in self._passages:
            for name in passage.names:
                self._defined[name].append(passage)
            passage.score = self.match(passage.rows)
            if passage.score and passage.is_function:
                passage.score += _IN_SIGNATURE * self.match(passage.code[:1])
                name = passage.part.name.lower() if passage.part else ""
                passage.named = bool(name) and (name in exact or f"{name}(" in query.text.lower())
            if passage.score and folding.functions and self._is_aside(passage, query):
                passage.score *= _ABOUT_CODE
        self.best = max([passage.score for passage in self._passages], default=0) or 1
        for passage in self._passages:
            passage.score = 1.2 if passage.named else passage.score / self.best
        self._credit_neighbours()

    def leading(self, count: int) -> list[Passage]:
        return [each for each in nlargest(count, self._passages, key=lambda each: each.score) if each.score]

    def match(self, rows: range) -> float:
        """Not yet divided by `best`."""
        score = sum([word.score(rows) for word in self._words])
        return score / float(max(1, len(rows) / LONG_ROWS) ** 0.15)

    def used_by(self, passage: Passage) -> list[Passage]:
        return [each for each in self._named_in(self._text(passage.code)) if each is not passage]

    def _named_in(self, code: str) -> list[Passage]:
        return [each for name in sorted(_references(code)) for each in self._defined.get(name, ())]

    def fields_of(self, passage: Passage) -> list[str]:
        return sorted(set(_FIELD.findall(self._text(passage.code))))[:_MOST_FIELDS]

    def _text(self, rows: range) -> str:
        return "\n".join(self._lines[rows.start : rows.stop])

    def _is_aside(self, passage: Passage, query: Query) -> bool:
        if not (passage.part or passage.names):
            return True
        return "#[test]" in self._text(passage.rows[:3]) and "test" not in query.terms

    def _credit_neighbours(self) -> None:
        """An answer often goes on in what the best passages use, in their users, or near their fields."""
        texts = {each: self._text(each.code) for each in self._passages if each.is_function}
        credits: dict[Passage, float] = defaultdict(float)
        for leader in self.leading(LEADERS):
            for group, share in self._neighbours(leader, texts):
                others = set(group) - {leader}
                for passage in others:
                    credits[passage] = max(credits[passage], leader.score * share / len(others) ** _SPREAD)
        for passage, credit in credits.items():
            trust = _UNMATCHED + (_MATCHED - _UNMATCHED) * min(1, passage.score / _A_LITTLE)
            passage.score += credit * trust * max(0, 1 - passage.score)

    def _neighbours(
        self, leader: Passage, texts: dict[Passage, str]
    ) -> Iterator[tuple[list[Passage], float]]:
        names = set(leader.names)
        yield [each for each, body in texts.items() if uses_any(body, names)], _TO_CALLERS
        if not leader.is_function:
            return
        body = leader.code[1:]
        rows = nlargest(_BEST_ROWS, filter(self._of_row.__contains__, body), key=self._of_row.__getitem__)
        near = "\n".join(
            [self._text(range(max(body.start, row - 2), min(body.stop, row + 4))) for row in rows]
        )
        yield self.used_by(leader), _TO_CALLEES
        yield self._named_in(near), _TO_NEAR_CALLEES
        relatives = {each: text for each, text in texts.items() if each.owner is leader.owner}
        fields = self.fields_of(leader)
        for field in fields:
            holders = [each for each, text in relatives.items() if field in text]
            if len(holders) <= _MOST_SHARERS:
                yield holders, _TO_SHARERS if fields[1:] else _TO_CALLEES  # a setter is about its one field


def _references(code: str) -> set[str]:
    """The names that code calls or reads. `headers.get(` is hardly a call of this file's `get`."""
    return {
        name
        for holder, name, call in _REFERENCE.findall(code)
        if (call and holder in _OWN_OBJECT) or len(name) > 8 or "_" in name or not name.islower()
    }


def uses_any(code: str, names: set[str]) -> bool:
    return any(map(code.__contains__, names)) and not names.isdisjoint(_references(code))
