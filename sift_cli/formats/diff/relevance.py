"""The parts of a diff that a query is about."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query
from sift_cli.formats.code.words import Word, relevance, words_in
from sift_cli.formats.diff.definitions import NAME, defined_in, opens_definition
from sift_cli.formats.diff.parse import Diff, File, Hunk

# A release's number names the whole diff, and not the line that states it. So do these words.
_OF_ANY_DIFF = lazy(
    r"(?i)\b(?:chang|upgrad|updat|fix|bump|break|broke|version|releas|diff|commit|patch|happen|differ)\w{0,6}"
    r"|\b(?:now|new|longer|anymore|since|still|gone|missing|done)\b"
    r"|(?<![\w.])v?\d+(?:\.\d+){1,2}(?![\d.]*\d)"
)
_IN_CODE = lazy(r"(?<![\w$])([a-z]{4,80}+)(?: ?=(?!=)|\()")  # a plain word that is set or called
_LEAST_COVERAGE = 0.35
_SHORTEST, _LONGEST = 8, 24  # lines of a piece
_IN_CONTEXT, _IN_HEADING = 0.7, 0.6
_LEADING, _MOST_LEADERS = 0.7, 6
# The best pieces pass on a share of their score, and less to each the more there are.
_TO_TIED, _TO_NEXT, _TO_FILE, _SPREAD = 0.9, 0.8, 0.4, 0.4
_ASIDE = 0.6  # tests and docs, against source
# A piece is shown if its score to this power reaches its share of the diff.
_STEEPNESS = 2.5
_LARGEST = 30_000  # characters; a larger diff doesn't make a piece cheaper to read
_LONGEST_LINE = 300


class _Piece:
    """A short hunk, or a stretch of a long one."""

    def __init__(self, diff: Diff, file: File, hunk: Hunk, rows: range) -> None:
        self.file = file
        self.hunk = hunk
        self.rows = rows
        self.changes = [diff.lines[at][:_LONGEST_LINE] for at in rows if diff.signs[at] != " "]
        self.size = sum([len(line) + 8 for line in self.changes]) + 100
        self.score = 0.0

    def strengths(self, diff: Diff, words: list[Word]) -> list[float]:
        """A word counts most in a change, and less in its context, its function's name or its file's."""
        headings = [range(self.hunk.start, self.hunk.start + 1), range(self.file.start, self.file.start + 1)]
        found = []
        for word in words:
            own = word.score(self.rows)
            if own and all(diff.signs[row] == " " for row in word.rows_in(self.rows)):
                own *= _IN_CONTEXT
            found.append(max(own, _IN_HEADING * max(map(word.score, headings))))
        return found


def lines_asked_about(diff: Diff, files: list[File], sources: list[File], query: Query) -> dict[int, float]:
    """With their scores. None if the diff lacks most of the query's words: it may answer in others."""
    query = Query(_OF_ANY_DIFF.sub(" ", query.text))
    words = words_in(diff.lines, query)
    if not words or len(words) < _LEAST_COVERAGE * len(query.terms):
        return {}
    pieces = [piece for file in files for hunk in file.hunks for piece in _pieces(diff, file, hunk)]
    if not _score(diff, pieces, set(sources), words):
        return {}
    _credit(pieces, _novel(diff))
    whole = min(_LARGEST, sum([piece.size for piece in pieces]))
    wanted = [piece for piece in pieces if piece.score**_STEEPNESS >= piece.size / whole]
    return {at: piece.score for piece in wanted for at in piece.rows}


def _score(diff: Diff, pieces: list[_Piece], sources: set[File], words: list[Word]) -> bool:
    """Returns whether any source matches. A changelog has the reader's words, so source is scored apart."""
    own = [piece for piece in pieces if piece.file in sources] or pieces
    strengths = {piece: piece.strengths(diff, words) for piece in pieces}
    for group, weight in ((pieces, _ASIDE), (own, 1)):
        for piece, score in zip(group, relevance([strengths[piece] for piece in group]), strict=True):
            piece.score = score * weight
    return any(piece.score for piece in own)


def _pieces(diff: Diff, file: File, hunk: Hunk) -> Iterator[_Piece]:
    """A long hunk is cut where a definition starts, or between two changes."""
    cuts = [hunk.start + 1]
    for at in range(hunk.start + 1 + _SHORTEST, hunk.end - _SHORTEST):
        size = at - cuts[-1]
        is_border = diff.signs[at - 2 : at + 1] == "   " or (
            len(diff.lines[at - 1]) < 2 and (size >= _LONGEST or opens_definition(diff.lines, at))
        )
        if size >= 2 * _LONGEST or (size >= _SHORTEST and is_border):
            cuts.append(at)
    return (_Piece(diff, file, hunk, range(*span)) for span in pairwise([*cuts, hunk.end]))


def _novel(diff: Diff) -> set[str]:
    """The names that only changed lines hold. They tell one change from another."""
    signed = list(zip(diff.signs, [line[:_LONGEST_LINE] for line in diff.lines], strict=True))
    changed = "\n".join([line for sign, line in signed if sign in "+-"])
    kept = NAME.findall("\n".join([line for sign, line in signed if sign == " "]))
    names = {name for name in NAME.findall(changed) if "_" in name or not name[1:].islower()}
    return names.union(_IN_CODE.findall(changed)).difference(kept)


def _credit(pieces: list[_Piece], novel: set[str]) -> None:
    """A change goes on beside the best pieces, in what they use, and in what uses them."""
    names = [set(NAME.findall("\n".join(piece.changes))) for piece in pieces]
    defined = [defined_in(piece.changes) for piece in pieces]
    credits = [0.0] * len(pieces)
    for best in nlargest(_MOST_LEADERS, range(len(pieces)), key=lambda at: pieces[at].score):
        leader = pieces[best]
        others = [at for at in range(len(pieces)) if at != best and leader.score >= _LEADING]
        tied = [at for at in others if names[at] & defined[best] or names[best] & defined[at]]
        in_file = [at for at in others if pieces[at].file is leader.file]
        beside = [at for at in in_file if abs(at - best) == 1]
        groups = [(tied, _TO_TIED), (beside, _TO_NEXT), (in_file, _TO_FILE)]
        groups += [([at for at in others if name in names[at]], _TO_TIED) for name in names[best] & novel]
        for group, share in groups:
            for at in group:
                credits[at] = max(credits[at], leader.score * share / len(group) ** _SPREAD)
    for piece, credit in zip(pieces, credits, strict=True):
        piece.score += credit * (1 - piece.score)
