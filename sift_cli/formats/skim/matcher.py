"""The learnt patterns, compiled."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import pairwise

import re2

from sift_cli.formats.skim.labels import ALARMS, Alarms
from sift_cli.formats.skim.loaded import Block
from sift_cli.formats.skim.patterns import REST, SEPARATORS, Pattern, one_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from concurrent.futures import Executor

_WORTH_A_THREAD, _FEW_UNMATCHED = 300_000, 200  # bytes, and lines in the block before
_BLOCKS_BEFORE_A_THREAD, _PARTS = 2, 2
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.max_mem = 48 << 20
_OPTIONS.log_errors = False
_OPTIONS.longest_match = True  # the order of alternatives then makes no states of its own


class Matcher:
    def __init__(self, learnt: Iterable[Pattern] = ()) -> None:
        patterns = list(learnt)
        run = re2.compile(b"(?:%s)*" % one_of(patterns) if patterns else b"", _OPTIONS).match
        self._unmatched = partial(_unmatched, run)  # a method would make a cycle through `_begun`
        self.has_patterns = bool(patterns)
        self._settled_blocks = 0
        self._begun: _Shared | None = None
        re2.purge()  # or its cache would hold on to each earlier automaton
        # RE2 costs too much for each match, so lines that are counted are found by `re`.
        self.labels = labels = sorted({pattern.label for pattern in patterns} - {""})
        self._labelled = {
            label: re.compile(rb"\n(?=%s)" % one_of([each for each in patterns if each.label == label]))
            for label in labels
        }
        self._finders = {label: _by_error_word(patterns, label) or self._labelled[label] for label in labels}
        columns = [column for pattern in patterns for column in pattern.columns]
        self._has_wildcards = any(column.is_wildcard for column in columns) or any(
            pattern.separators[-1] == REST for pattern in patterns
        )
        words = b" ".join({value for column in columns for value in column.words}).lower()
        self._alarms = Alarms([alarm for alarm in ALARMS if alarm.lstrip().encode() not in words])

    def search(self, data: bytes, most: int, upcoming: bytes) -> tuple[list[int], list[int]]:
        """The offsets of the first lines that no pattern matches, and of error words under a wildcard.

        RE2 lets go of the interpreter's lock, so a second core starts on what is `upcoming`.
        """
        begun, self._begun = self._begun, None
        if self._settled_blocks >= _BLOCKS_BEFORE_A_THREAD and len(upcoming) >= _WORTH_A_THREAD:
            self._begun = _Shared(self._unmatched, upcoming, most)
        hidden = self._hidden_alarms(data)
        is_begun = begun and begun.most >= most and begun.data == data
        found = begun.finished()[:most] if begun and is_begun else self._unmatched(data, 0, len(data), most)
        self._settled_blocks = self._settled_blocks + 1 if len(found) < min(most, _FEW_UNMATCHED) else 0
        return found, hidden

    def _hidden_alarms(self, data: bytes) -> list[int]:
        return self._alarms.offsets(data) if self._has_wildcards else []

    def matching(self, lines: list[bytes], label: str = "") -> list[bool]:
        """Which lines a pattern matches: one with this label, or any."""
        if not label:
            data = b"\n".join([*lines, b""])  # a call costs as much as twenty lines
            unmatched = set(Block(data, 0).numbers(self._unmatched(data, 0, len(data), len(lines))))
            return [row not in unmatched for row in range(len(lines))]
        pattern = self._labelled.get(label)
        return [bool(pattern and pattern.match(b"\n%s\n" % line)) for line in lines]

    def labelled(self, data: bytes) -> Iterator[tuple[str, list[int]]]:
        """For each label, an offset in each line that its patterns match."""
        for label, finder in self._finders.items():
            yield label, list(map(re.Match.start, finder.finditer(b"\n" + data)))

    def counts(self, data: bytes) -> Iterator[tuple[str, int]]:
        """How many offsets `labelled` would give."""
        for label, finder in self._finders.items():
            yield label, len(finder.findall(b"\n" + data))


def _unmatched(run: Callable[..., re.Match[bytes]], data: bytes, at: int, end: int, most: int) -> list[int]:
    found: list[int] = []
    while len(found) < most and (at := run(data, at, end).end()) < end:
        found.append(at)
        at = data.index(b"\n", at) + 1
    return found


class _Shared:
    """A search in parts. The helper takes them from the start, and whoever wants the result from the end."""

    def __init__(self, search: Callable[[bytes, int, int, int], list[int]], data: bytes, most: int) -> None:
        self.data = data
        self.most = most
        cuts = [data.index(b"\n", len(data) * part // _PARTS) + 1 for part in range(1, _PARTS)]
        self._tasks = [partial(search, data, *span, most) for span in pairwise([0, *cuts, len(data)])]
        self._futures = [_helper().submit(task) for task in self._tasks]

    def finished(self) -> list[int]:
        tasks, futures = self._tasks, self._futures
        own = {part: tasks[part]() for part in reversed(range(_PARTS)) if futures[part].cancel()}
        return [at for part in range(_PARTS) for at in (own[part] if part in own else futures[part].result())]


def _by_error_word(patterns: list[Pattern], label: str) -> re.Pattern[bytes] | None:
    """A quicker search, where the label's patterns all have a word that says so and that no other has."""
    own = [pattern.fixed_words() for pattern in patterns if pattern.label == label]
    others = [column.words for pattern in patterns if pattern.label != label for column in pattern.columns]
    for word in sorted(set.intersection(*own).difference(*others)):
        if word.isalpha() and Alarms(ALARMS).offsets(word):
            edge = b"[%s\\n]" % SEPARATORS
            return re.compile(rb"%s(?<=%s%s)(?=%s).*" % (word, edge, word, edge))
    return None


@cache
def _helper() -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1)
