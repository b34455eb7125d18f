"""Patterns for lines that have the same punctuation, and the same sort of token in each column."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

SEPARATORS = rb' \t\r\[\](),="*;`{}|'
# The sorts of column. In a token's shape, each run of digits is one zero.
WORD, NUMBER, ANY = b"word", b"number", b"any"
NUMBER_SHAPES = frozenset((b"0", b":0", b"0.0", b":0.0"))
REST = b"\n"  # in place of the last separator, where only the start of a line was read

_WILDCARD = b"[^" + SEPARATORS + rb"\n]+"
_HEX = re.compile(rb"[0-9a-fA-Fx-]+")
_MOST_WORDS = 64  # a column with more holds names
_MOST_NUMBERS = 24  # a column with no more may hold a status, so that a new value is news
_MOST_STATES = 40_000
_LONGEST_STATUS = 5
_USUAL = 3  # times that a value or a length occurs before a pattern takes it in


class Column:
    """`values` are those that it matches, until `general` matches more."""

    def __init__(self, sort: bytes, takes_zero: bool) -> None:
        self.sort = sort
        self.values: set[bytes] = set()
        self.general = b""
        self._shared: set[bytes] = set()
        self._digits = 0
        self._takes_zero = takes_zero

    def expression(self) -> bytes:
        if self.general:
            return self.general
        choice = _choice(frozenset(self.words))
        return choice.replace(b"0", b"[0-9]+") if self.sort == WORD else choice

    @property
    def words(self) -> set[bytes]:
        return self.values | self._shared

    @property
    def is_wildcard(self) -> bool:
        return self.general == _WILDCARD

    def learn_words(self, shapes: Iterable[bytes], usual: set[bytes], shared: set[bytes]) -> None:
        """Columns that vary after the same start, as a level or a logger's name does, share their words."""
        seen = set(shapes)
        if len(seen | self.values) > _MOST_WORDS:
            self.general = _WILDCARD
            return
        self.values |= seen & usual
        if len(self.values) > 1:
            self._shared = shared
            if len(shared) < 2 * _MOST_WORDS:
                shared |= self.values

    def learn_any(self, tokens: Iterable[bytes]) -> None:
        is_hex = not self.is_wildcard and _HEX.fullmatch(b"".join(tokens))
        self.general = _HEX.pattern if is_hex else _WILDCARD

    def learn_numbers(self, tokens: Sequence[bytes]) -> None:
        counts = Counter(tokens)
        usual = {value for value, count in counts.items() if count >= _USUAL}
        is_counter = len(usual) != 1 and all((len(a), a) <= (len(b), b) for a, b in pairwise(tokens))
        repeats = len(counts) * 8 <= len(tokens) or max(counts.values()) * 3 >= len(tokens)
        if usual and (repeats or self.values) and not (self.general or (is_counter and not self.values)):
            self.values |= usual
            if len(self.values) <= _MOST_NUMBERS and max(map(len, usual)) <= _LONGEST_STATUS:
                return
        # A measurement ten times any before it has more digits, and so doesn't match.
        lengths = sorted([len(token.lstrip(b":").partition(b".")[0]) for token in tokens])
        self._digits = 30 if is_counter else max(self._digits, lengths[-min(_USUAL, len(lengths))])
        self._takes_zero |= any(token.lstrip(b":").startswith(b"0") for token in [*counts, *self.values])
        first = b"[0-9]" if self._takes_zero else b"[1-9]"
        self.general = b":?" + first + b"[0-9]{0,%d}" % min(self._digits - 1, 99) + rb"(?:\.[0-9]+)?"


class Pattern:
    def __init__(self, label: str, separators: Sequence[bytes], sorts: Sequence[bytes]) -> None:
        self.label = label
        self.separators = separators
        # `0 failed` is no error.
        self.columns = [Column(sort, takes_zero=not label) for sort in sorts]

    @property
    def is_complete(self) -> bool:
        return all(column.general or column.values for column in self.columns)

    def fixed_words(self) -> set[bytes]:
        fixed = [column.words for column in self.columns if not column.general]
        return {word for words in fixed if len(words) == 1 for word in words}

    def parts(self) -> list[bytes]:
        expressions = [column.expression() for column in self.columns]
        return [
            _separator(separator) + expression
            for separator, expression in zip(self.separators, [*expressions, rb"\n"], strict=True)
        ]


@lru_cache(maxsize=4096)
def _choice(values: frozenset[bytes]) -> bytes:
    escaped = sorted(map(re.escape, values))
    return escaped[0] if len(escaped) == 1 else b"(?:" + b"|".join(escaped) + b")"


@lru_cache(maxsize=4096)
def _separator(text: bytes) -> bytes:
    return rb"[^\n]*" if text == REST else re.escape(text).replace(b"\\ ", b" +")


def one_of(patterns: Iterable[Pattern]) -> bytes:
    """An expression for one line, with its line end. What patterns start with is matched only once."""
    return _factored([pattern.parts() for pattern in patterns], 0)


def _factored(lines: list[list[bytes]], start: int) -> bytes:
    end = start
    while end < len(lines[0]) and all(parts[end] == lines[0][end] for parts in lines):
        end += 1
    shared = b"".join(lines[0][start:end])
    if end == len(lines[0]):
        return shared
    branches: dict[bytes, list[list[bytes]]] = {}
    for parts in lines:
        branches.setdefault(parts[end], []).append(parts)
    return shared + b"(?:" + b"|".join([_factored(branch, end) for branch in branches.values()]) + b")"


def is_tractable(patterns: Sequence[Pattern]) -> bool:
    """Whether RE2 could keep all states of their automaton. Otherwise it runs fifty times slower.

    Where one pattern has a wildcard and another a word, both stay alive, and each such set of patterns
    needs states of its own.
    """
    states, index = 0, 0
    alive = {frozenset(patterns)}
    while alive:
        branches: dict[tuple[frozenset[Pattern], bytes], list[Pattern]] = {}
        for group in alive:
            for pattern in group:
                if index < len(pattern.columns):
                    branches.setdefault((group, pattern.separators[index]), []).append(pattern)
        alive = set()
        for branch in branches.values():
            by_token = _survivors(branch, index)
            alive.update(by_token.values())
            if (states := states + sum(map(len, by_token))) > _MOST_STATES:
                return False
        index += 1
    return True


def _survivors(patterns: list[Pattern], index: int) -> dict[bytes, frozenset[Pattern]]:
    """Those that go on after each word or value, after any other number, and after anything else."""
    by_token: dict[bytes, list[Pattern]] = {ANY: []}
    for pattern in patterns:
        column = pattern.columns[index]
        general = NUMBER if column.sort == NUMBER else ANY
        for token in (general,) if column.general else column.words:
            by_token.setdefault(token, []).append(pattern)
    return {token: frozenset(own + by_token[ANY]) for token, own in by_token.items() if own}
