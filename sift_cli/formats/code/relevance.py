"""The parts of a source file that a query is about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, NAME, Job, Unit
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.nesting import Nesting
from sift_cli.formats.code.passages import Passage, paragraphs, passages_of
from sift_cli.formats.code.words import Word

_IDENTIFIER = lazy(r"[\w$]+")
_REFERENCE = lazy(r"(\b\w*+\.|\.|)(?<![\w$])([A-Za-z_$][\w$]{2,}+)(\(?)")
_FIELD = lazy(r"(?:self\.|this\.|->|@|\b[a-z]\.)(#?\w{4,80}+)(?!\()")
_OWN_OBJECT = ("", "self.", "this.", "cls.")

_IN_SIGNATURE = 0.6  # what a word there counts for, beside its count in the whole function
_ABOUT_CODE = 0.3  # imports and remarks, against what a function does
_LONG_ROWS = 40  # a longer passage holds some words by chance
# The best passages pass on a share of their score, and less to each the more there are.
_LEADERS = 6
_TO_CALLEES, _TO_CALLERS, _TO_SHARERS = 0.7, 0.6, 0.7
_SPREAD = 0.6
_MOST_FIELDS, _MOST_SHARERS = 20, 5
_MOST_WEIGHED = 120
# A passage is shown if its score to this power, times _CAUTION, reaches its share of the file.
_STEEPNESS = 2.5
_CAUTION = 1.3
_SIZE_WEIGHT = 0.7  # under 1, since a long function is likelier to hold the answer than a short one
_LARGEST_FILE = 30_000  # characters; a larger file doesn't make a passage cheaper to read
_SIGNATURE = 0.35  # the least score that earns one
_MOST_SIGNATURES = 12
_LONGEST_UNNAMED = 300  # rows; of a longer function only the matching paragraphs stay
_PARAGRAPH_ROWS = 10
_MOST_PARAGRAPHS = 3
_LONG_COMMENT = 8
_MOST_USES = 8
_WHY = "the query is about it"


class Answer:
    """Scores run from 0 to about 1, for the best match. A missing answer costs the reader the whole file."""

    def __init__(self, folding: Folding, nesting: Nesting, words: list[Word], job: Job) -> None:
        self._lines = folding.lines
        self._nesting = nesting
        self._words = words
        self._query = job.query
        self._guessed = job.guessed
        sizes = [len(line.strip()) + 4 for line in self._lines]
        self._size = min(sum(sizes), _LARGEST_FILE)
        for block in folding.comments if folding.functions else ():
            if len(block) > _LONG_COMMENT:  # it will be folded
                sizes[block.first : block.last + 1] = [
                    size // 4 for size in sizes[block.first : block.last + 1]
                ]
        self._offsets = [0, *accumulate(sizes)]
        self._comments = {block.first: block for block in folding.comments}
        self._passages = passages_of(folding)
        self._defined: dict[str, list[Passage]] = defaultdict(list)
        for passage in self._passages:
            for name in passage.names:
                self._defined[name].append(passage)
        self._has_functions = bool(folding.functions)
        self._score()

    def units(self) -> list[Unit]:
        """Best first. There are none if the query is about something else."""
        ranked = [each for each in nlargest(_MOST_WEIGHED, self._passages, key=_by_score) if each.score > 0]
        units: list[Unit] = []
        signatures = 0
        for rank, passage in enumerate(ranked[:_LEADERS] if self._guessed else ranked):
            if passage.named or self._is_worth(passage.score, passage.code, leads=rank == 0):
                units += self._whole(passage, leads=passage.named or rank < 1)
                units += self._constants(passage) if passage.is_function and rank < _LEADERS else []
            elif passage.part:
                units += self._in_part(passage)
                if passage.score >= _SIGNATURE and (signatures := signatures + 1) <= _MOST_SIGNATURES:
                    units.append(self._unit(range(passage.part.first, passage.part.head + 1), 0))
            if passage.named or rank == 0:
                units += self._uses(passage)
        return units + self._mentions() if units else []

    def _score(self) -> None:
        exact = set(_IDENTIFIER.findall(" ".join(self._query.exact)))
        for passage in self._passages:
            passage.score = self._match(passage.rows)
            if passage.score and passage.is_function:
                passage.score += _IN_SIGNATURE * self._match(passage.code[:1])
                name = passage.part.name.lower() if passage.part else ""
                passage.named = bool(name) and (name in exact or f"{name}(" in self._query.text.lower())
            if self._has_functions and not (passage.part or passage.names):
                passage.score *= _ABOUT_CODE
        self._best = max(map(_by_score, self._passages), default=0) or 1
        for passage in self._passages:
            passage.score = 1.2 if passage.named else passage.score / self._best
        self._credit_neighbours()

    def _match(self, rows: range) -> float:
        score = sum([word.score(rows) for word in self._words])
        return score / float(max(1, len(rows) / _LONG_ROWS) ** 0.15)

    def _credit_neighbours(self) -> None:
        """An answer often goes on in what the best passages use, in their users, or near their fields."""
        texts = {each: self._text(each.code) for each in self._passages if each.is_function}
        credits: dict[Passage, float] = defaultdict(float)
        for leader in nlargest(_LEADERS, self._passages, key=_by_score):
            for group, share in self._neighbours(leader, texts) if leader.score else ():
                others = set(group) - {leader}
                for passage in others:
                    credits[passage] = max(credits[passage], leader.score * share / len(others) ** _SPREAD)
        for passage, credit in credits.items():
            passage.score += credit * max(0, 1 - passage.score)

    def _neighbours(
        self, leader: Passage, texts: dict[Passage, str]
    ) -> Iterator[tuple[list[Passage], float]]:
        text, names = texts.get(leader, ""), set(leader.names)
        yield self._used_by(text), _TO_CALLEES
        yield [each for each, body in texts.items() if _uses_any(body, names)], _TO_CALLERS
        fields = sorted(set(_FIELD.findall(text)))[:_MOST_FIELDS]
        relatives = {each: body for each, body in texts.items() if each.owner is leader.owner}
        for field in fields:
            holders = [each for each, body in relatives.items() if field in body]
            if len(holders) <= _MOST_SHARERS:
                yield holders, _TO_SHARERS

    def _used_by(self, code: str) -> list[Passage]:
        return [each for name in sorted(_references(code)) for each in self._defined.get(name, ())]

    def _text(self, rows: range) -> str:
        return "\n".join(self._lines[rows.start : rows.stop])

    def _is_worth(self, score: float, rows: range, leads: bool = False) -> bool:
        if len(rows) > _LONGEST_UNNAMED:
            return False
        size = self._offsets[rows.stop] - self._offsets[rows.start] + 80  # with its gap
        share = size / self._size
        return leads or bool(_CAUTION * score**_STEEPNESS >= share**_SIZE_WEIGHT)

    def _unit(self, rows: range | list[int], score: float) -> Unit:
        # A comment has no place of its own among the blocks, so the code below it gives that.
        placed = next((row for row in rows if self._nesting.parents[row] >= 0), rows[0])
        return Unit(sorted({*self._nesting.placed([placed]), *rows}), NAME, _WHY, 10 + score)

    def _whole(self, passage: Passage, leads: bool) -> list[Unit]:
        """Of a long comment, only the best passages keep more than the start and what matches."""
        score = passage.score + (1 if passage.named else 0)
        comment = range(passage.rows.start, passage.code.start)
        if passage.part and (docstring := self._comments.get(passage.part.head + 1)):
            comment = range(docstring.first, docstring.last + 1)
        if len(comment) <= (4 * _LONG_COMMENT if leads else _LONG_COMMENT):
            comment = range(0)
        units = [self._unit([row for row in passage.rows if row not in comment[2:]], score)]
        units += self._best_paragraphs(comment, passage.score)
        if len(passage.code) > _LONG_ROWS:  # in case the whole doesn't fit
            units += self._in_part(passage)
            units += [self._unit(rows, -5) for rows in paragraphs(self._lines, passage.code, _PARAGRAPH_ROWS)]
        return units

    def _constants(self, function: Passage) -> list[Unit]:
        used = [each for each in self._used_by(self._text(function.code)) if not each.is_function]
        return [self._unit(each.code, 0) for each in used if len(each.code) <= 2 * _PARAGRAPH_ROWS][
            :_MOST_USES
        ]

    def _in_part(self, passage: Passage) -> list[Unit]:
        if len(passage.rows) <= _LONG_ROWS:
            return []
        return self._best_paragraphs(passage.rows, passage.score)

    def _best_paragraphs(self, rows: range, most: float) -> list[Unit]:
        found = paragraphs(self._lines, rows, _PARAGRAPH_ROWS)
        matches = [self._match(each) for each in found]
        best = max([*matches, self._best * most / 2]) or 1
        scores = [most * match / best for match in matches]
        chosen = nlargest(_MOST_PARAGRAPHS, range(len(found)), key=scores.__getitem__)
        return [
            self._unit(found[at], scores[at] - 1) for at in chosen if self._is_worth(scores[at], found[at])
        ]

    def _uses(self, leader: Passage) -> list[Unit]:
        names = set(leader.names if leader.is_function else ())
        likely = [row for name in names for row in self._nesting.rows if name in self._lines[row]]
        rows = [row for row in likely if row not in leader.rows and _uses_any(self._lines[row], names)]
        why = f"uses {''.join(names)}"
        return [Unit(self._nesting.placed([row]), BODY, why, 1) for row in rows if len(rows) <= _MOST_USES]

    def _mentions(self) -> list[Unit]:
        """Lines with an id, a path or a phrase from the query."""
        rows = sorted({row for holders in self._query.exact_holders(self._lines) for row in holders})
        few = rows if len(rows) <= 3 * _MOST_USES else []
        return [Unit(self._nesting.placed([row]), NAME, "matches the query", 8) for row in few]


def _by_score(passage: Passage) -> float:
    return passage.score


def _references(code: str) -> set[str]:
    """The names that code calls or reads. `headers.get(` is hardly a call of this file's `get`."""
    return {
        name
        for holder, name, call in _REFERENCE.findall(code)
        if (call and holder in _OWN_OBJECT) or len(name) > 8 or "_" in name or not name.islower()
    }


def _uses_any(code: str, names: set[str]) -> bool:
    return any(map(code.__contains__, names)) and not names.isdisjoint(_references(code))
