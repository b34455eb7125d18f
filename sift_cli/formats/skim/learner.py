"""Lines that no pattern matches wait here. Those that turn out to be many give a pattern, and leave."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, repeat

from sift_cli.formats.skim.labels import labels_of
from sift_cli.formats.skim.patterns import ANY, NUMBER, NUMBER_SHAPES, REST, SEPARATORS, WORD, Pattern

_TOKEN = re.compile(b"([^" + SEPARATORS + b"]+)")
_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_MOST_TOKENS = 100  # of a line
_MOST_PATTERNS = 3000

# How many lines make a pattern. Fewer are rare, and all stay.
_MANY = 100
_MANY_WHEN_BUSY, _BUSY = 24, 3000  # in a log so varied that this many lines have had to wait
_FEW = 3
_WORDS_TO_SHARE = 10
_MANY_LABELLED = 160
_MANY_UNLIKE = 1000  # lines that share little more than their punctuation
_FREQUENT = 8  # a token that occurs less often is a name or an id
_USUAL_SHARE = 0.005  # of all lines so far
_MOST_WORDINGS = 10  # of one punctuation; the others share a pattern
_EXAMPLES, _MORE_EXAMPLES, _EARLY_PATTERNS = 2, 24, 20

Key = tuple[str, tuple[bytes, ...], tuple[bytes, ...]]  # a label, separators, and words or sorts


class Line:
    __slots__ = ("data", "is_example", "label", "number", "separators", "shapes")

    def __init__(self, number: int, data: bytes, label: str, shape: bytes) -> None:
        self.number = number
        self.data = data
        self.label = label
        self.is_example = False
        parts = _TOKEN.split(shape, _MOST_TOKENS)
        if len(parts) > 2 * _MOST_TOKENS:
            parts[-1] = REST
        self.separators, self.shapes = tuple(parts[::2]), parts[1::2]


def lines_of(numbers: list[int], texts: list[bytes], labels: dict[int, str]) -> Iterator[Line]:
    text = b"\n".join(texts).translate(_TO_ZERO)
    for run in (b"0", b" "):
        while run * 2 in text:
            text = text.replace(run * 4, run).replace(run * 2, run)
    return map(Line, numbers, texts, map(labels.get, range(len(texts)), repeat("")), text.split(b"\n"))


class Learner:
    def __init__(self) -> None:
        self.patterns: dict[Key, Pattern] = {}
        self._tokens = dict.fromkeys(NUMBER_SHAPES, NUMBER)  # and each frequent word, as itself
        self._usual: set[bytes] = set()  # words that are in many lines
        self._exemplified: set[bytes] = set()
        self._starts: Counter[object] = Counter()  # of outlines, with the number of patterns that have each
        self._shared: dict[Key, set[bytes]] = defaultdict(set)  # the words that follow a common start
        self._wordings: Counter[Key] = Counter()
        self._waited = 0
        self.strays = 0  # in the last lesson, the lines whose outline few others had

    def learn(self, lines: list[Line], lines_so_far: int) -> bool:
        """Returns whether a pattern was made or changed. Marks the lines that should stand for it."""
        self._waited += len(lines)
        many = _MANY if self._waited < _BUSY else _MANY_WHEN_BUSY
        for shape, count in Counter(chain.from_iterable([line.shapes for line in lines])).items():
            if count >= _FREQUENT and len(self._tokens) < 50_000:
                self._tokens.setdefault(shape, shape)
                if count >= min(many, lines_so_far * _USUAL_SHARE):
                    self._usual.add(shape)
        changed, self.strays = False, 0
        for outline, wordings in self._grouped(lines).items():
            size = sum(map(len, wordings.values()))
            self.strays += size if size < _FEW else 0
            changed |= self._learn_outline(outline, wordings, _MANY_LABELLED if outline[0] else many)
        return changed

    def _grouped(self, lines: list[Line]) -> dict[Key, dict[Key, list[Line]]]:
        """By outline, which has the sort of each token, and then by wording."""
        wordings: dict[Key, list[Line]] = {}
        token = self._tokens.get
        for line in lines:
            words = tuple(map(token, line.shapes, repeat(ANY)))
            wordings.setdefault((line.label, line.separators, words), []).append(line)
        outlines: dict[Key, dict[Key, list[Line]]] = {}
        for (label, separators, words), alike in wordings.items():
            sorts = tuple([word if word is ANY or word is NUMBER else WORD for word in words])
            outlines.setdefault((label, separators, sorts), {})[label, separators, words] = alike
        return outlines

    def _learn_outline(self, outline: Key, wordings: dict[Key, list[Line]], many: int) -> bool:
        changed = False
        rest: list[Line] = []
        is_varied = outline in self.patterns or len(wordings) + self._wordings[outline] > _MOST_WORDINGS
        for key, alike in wordings.items():
            is_known = key in self.patterns
            if len(alike) >= many and (is_known or not is_varied):
                self._wordings[outline] += 0 if is_known else 1
                changed |= self._learn_pattern(key, outline[2], alike)
            else:
                rest += alike
        if len(rest) >= many and is_varied:
            rest.sort(key=lambda line: line.number)
            changed |= self._learn_pattern(outline, outline[2], rest)
        return changed

    def _learn_pattern(self, key: Key, sorts: tuple[bytes, ...], lines: list[Line]) -> bool:
        is_new = key not in self.patterns
        if is_new and (len(self.patterns) >= _MOST_PATTERNS or _is_too_vague(sorts, lines)):
            return False
        pattern = self.patterns.get(key) or Pattern(key[0], key[1], sorts)
        examples = self._learn_columns(pattern, sorts, lines)
        if not pattern.is_complete or (is_new and pattern.label and not _is_labelled(pattern, lines[0])):
            return False
        if is_new:
            examples += lines[: _MORE_EXAMPLES if len(self.patterns) < _EARLY_PATTERNS else _EXAMPLES]
        self.patterns[key] = pattern
        for line in examples:
            line.is_example = True
        return True

    def _learn_columns(self, pattern: Pattern, sorts: tuple[bytes, ...], lines: list[Line]) -> list[Line]:
        """Returns the first line with each new word, and with each value that is new in its column."""
        firsts: list[int] = []
        rows = [_TOKEN.findall(line.data)[:_MOST_TOKENS] for line in lines]
        shapes = zip(*[line.shapes for line in lines], strict=True)
        for index, (tokens, shaped) in enumerate(zip(zip(*rows, strict=True), shapes, strict=True)):
            column = pattern.columns[index]
            if column.sort == WORD:
                start = pattern.label, tuple(pattern.separators[: index + 1]), ()
                self._starts[start, sorts[:index]] += 0 if column.values else 1
                # Columns with many words that differ a little would multiply the automaton's states.
                is_shared = (
                    self._starts[start, sorts[:index]] * 2 > len(self.patterns)
                    or len(column.values.union(shaped)) >= _WORDS_TO_SHARE
                )
                column.learn_words(shaped, self._usual, self._shared[start] if is_shared else set())
                new = column.values.intersection(shaped) - self._exemplified
                self._exemplified |= new
                firsts += map(shaped.index, new)
            elif column.sort == ANY:
                column.learn_any(tokens)
            else:
                known = set(column.values)
                column.learn_numbers(tokens)
                firsts += () if column.general else map(tokens.index, column.values - known)
        return [lines[index] for index in firsts]


def _is_too_vague(sorts: tuple[bytes, ...], lines: list[Line]) -> bool:
    """Such a pattern would match most rare lines too."""
    columns = list(zip(sorts, lines[0].shapes, strict=True))
    names = sum([sort == ANY and b"0" not in shape for sort, shape in columns])
    words = sum([sort == WORD and shape.strip(b":.").isalpha() for sort, shape in columns])
    return names >= max(2, words) and len(lines) < _MANY_UNLIKE


def _is_labelled(pattern: Pattern, line: Line) -> bool:
    """Whether what makes the line an error is fixed in the pattern, so that its count will be true."""
    parts = _TOKEN.split(line.data, _MOST_TOKENS)
    for index, column in enumerate(pattern.columns):
        if column.is_wildcard:
            parts[2 * index + 1] = b"x"
    if pattern.separators[-1] == REST:
        parts.pop()
    return labels_of([b"".join(parts)]).get(0) == pattern.label
