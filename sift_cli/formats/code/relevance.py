"""The parts of a source file that a query is about."""

from __future__ import annotations

import re
from heapq import nlargest
from itertools import accumulate

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, NAME, Job, Unit
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.nesting import Nesting
from sift_cli.formats.code.passages import Passage, paragraphs
from sift_cli.formats.code.scoring import LEADERS, LONG_ROWS, Scores, uses_any
from sift_cli.formats.code.words import Word, best_rows

_LITERAL = lazy(r"""[=:] ?(?:[-\d"'\[]|[Tt]rue|[Ff]alse|[A-Z_]{4})""")
_MOST_WEIGHED = 120
# A passage is shown if its score to this power, times _CAUTION, reaches its share of the file.
_STEEPNESS = 2.5
_CAUTION = 2.6  # divided by the root of all those powers: each of many matches is less likely the answer
_SIZE_WEIGHT = 0.7  # under 1, since a long function is likelier to hold the answer than a short one
_LARGEST_FILE = 30_000  # characters; a larger file doesn't make a passage cheaper to read
_SIGNATURE = 0.35  # the least score that earns one
_MOST_SIGNATURES = 12
_LONGEST_UNNAMED = 300  # rows; of a longer function only the matching paragraphs stay
_PARAGRAPH_ROWS = 10
_MOST_PARAGRAPHS = 3
_COMMENT_ROWS, _LEADERS_COMMENT_ROWS = 3, 32  # a longer comment is folded
_WITH_CONSTANTS = 3  # passages
_MOST_USES = 8
_MOST_SETTERS = 3  # of one field
_MOST_LINES = 12
_WHY = "the query is about it"


class Answer:
    """A missing answer costs the reader the whole file, so what is short is shown on little evidence."""

    def __init__(self, folding: Folding, nesting: Nesting, words: list[Word], job: Job) -> None:
        self._lines = folding.lines
        self._nesting = nesting
        self._words = words
        self._query = job.query
        self._guessed = job.guessed
        sizes = [len(line.strip()) + 4 for line in self._lines]
        self._size = min(sum(sizes), _LARGEST_FILE)
        for block in folding.comments if folding.functions else ():
            if len(block) > _PARAGRAPH_ROWS:  # most of it will be folded
                sizes[block.first : block.last + 1] = [
                    size // 4 for size in sizes[block.first : block.last + 1]
                ]
        self._offsets = [0, *accumulate(sizes)]
        self._comments = {block.first: block for block in folding.comments}
        self._scores = Scores(folding, words, job.query)
        self._ranked = self._scores.leading(_MOST_WEIGHED)
        self._rivals = max(1.0, sum([each.score**_STEEPNESS for each in self._ranked])) ** 0.5

    def units(self) -> list[Unit]:
        """Best first. There are none if the query is about something else."""
        units: list[Unit] = []
        signatures = 0
        for rank, passage in enumerate(self._ranked[:LEADERS] if self._guessed else self._ranked):
            if passage.named or self._is_worth(passage.score, passage.code, leads=rank == 0):
                units += self._whole(passage, leads=passage.named or rank < 1)
            elif passage.part:
                units += self._in_part(passage)
                if passage.score >= _SIGNATURE and (signatures := signatures + 1) <= _MOST_SIGNATURES:
                    units.append(self._unit(range(passage.part.first, passage.part.head + 1), 0))
            if rank < _WITH_CONSTANTS:
                units += self._constants(passage)
            if passage.named or rank == 0:
                units += self._uses(passage)
        return units + self._single_lines() if units else []

    def _is_worth(self, score: float, rows: range, leads: bool = False) -> bool:
        if len(rows) > _LONGEST_UNNAMED:
            return False
        size = self._offsets[rows.stop] - self._offsets[rows.start] + 80  # with its gap
        share = size / self._size
        return leads or bool(_CAUTION * score**_STEEPNESS / self._rivals >= share**_SIZE_WEIGHT)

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
        if len(comment) <= (_LEADERS_COMMENT_ROWS if leads else _COMMENT_ROWS):
            comment = range(0)
        units = [self._unit([row for row in passage.rows if row not in comment[2:]], score)]
        units += self._best_paragraphs(comment, passage.score)
        if len(passage.code) > LONG_ROWS:  # in case the whole doesn't fit
            units += self._in_part(passage)
            units += [self._unit(rows, -5) for rows in paragraphs(self._lines, passage.code, _PARAGRAPH_ROWS)]
        return units

    def _constants(self, passage: Passage) -> list[Unit]:
        """Those that it uses, and those that they are made from."""

        def used_by(user: Passage) -> list[Passage]:
            used = [each for each in self._scores.used_by(user) if not each.is_function]
            short = [each for each in used if len(each.code) <= 2 * _PARAGRAPH_ROWS]
            return nlargest(_MOST_USES, short, key=lambda each: each.score)

        direct = used_by(passage)
        constants = dict.fromkeys([*direct, *(other for each in direct for other in used_by(each))])
        return [self._unit(each.code, 0) for each in constants][:_MOST_USES]

    def _in_part(self, passage: Passage) -> list[Unit]:
        if len(passage.rows) <= LONG_ROWS:
            return []
        return self._best_paragraphs(passage.rows, passage.score)

    def _best_paragraphs(self, rows: range, most: float) -> list[Unit]:
        found = paragraphs(self._lines, rows, _PARAGRAPH_ROWS)
        matches = [self._scores.match(each) for each in found]
        best = max([*matches, self._scores.best * most / 2]) or 1
        scores = [most * match / best for match in matches]
        chosen = nlargest(_MOST_PARAGRAPHS, range(len(found)), key=scores.__getitem__)
        return [
            self._unit(found[at], scores[at] - 1) for at in chosen if self._is_worth(scores[at], found[at])
        ]

    def _uses(self, leader: Passage) -> list[Unit]:
        names = set(leader.names if leader.is_function else ())
        likely = [row for name in names for row in self._nesting.rows if name in self._lines[row]]
        rows = [row for row in likely if row not in leader.rows and uses_any(self._lines[row], names)]
        why = f"uses {''.join(names)}"
        return [Unit(self._nesting.placed([row]), BODY, why, 1) for row in rows if len(rows) <= _MOST_USES]

    def _single_lines(self) -> list[Unit]:
        """Those with an id, a path or a phrase from the query, and those that may hold a value."""
        rows = sorted({row for holders in self._query.exact_holders(self._lines) for row in holders})
        few = rows if len(rows) <= 3 * _MOST_USES else []
        units = [Unit(self._nesting.placed([row]), NAME, "matches the query", 8) for row in few]
        if self._guessed:
            return units
        others = best_rows(self._words, set(self._nesting.rows), _MOST_LINES) + self._setters(self._ranked[0])
        return units + [self._unit([row], -1) for row in others]

    def _setters(self, leader: Passage) -> list[int]:
        """The lines that give a value to the fields which it reads, such as an option's default."""
        found = []
        for field in self._scores.fields_of(leader):
            sets = re.compile(rf"(?<!\w){field}(?: ?[-+|]?=(?!=)|: )").search
            rows = [row for row in self._nesting.rows if field in self._lines[row]]
            rows = [row for row in rows if row not in leader.rows and sets(self._lines[row])]
            if len(rows) > _MOST_SETTERS:  # most only pass it on
                rows = [row for row in rows if _LITERAL.search(self._lines[row])]
            found += rows if len(rows) <= _MOST_SETTERS else []
        return found
