"""The learnt patterns, compiled."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from threading import Thread

import re2

from sift_cli.core.patterns import Needles
from sift_cli.formats.skim.labels import ALARMS, alarms
from sift_cli.formats.skim.patterns import REST, SEPARATORS, Pattern, one_of

_WORTH_A_THREAD, _FEW_UNMATCHED = 300_000, 30  # bytes, and lines in the block before
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.max_mem = 48 << 20
_OPTIONS.log_errors = False
_OPTIONS.longest_match = True  # the order of alternatives then makes no states of its own


class Matcher:
    def __init__(self, learnt: Iterable[Pattern] = ()) -> None:
        patterns = list(learnt)
        self._run = re2.compile(b"(?:%s)*" % one_of(patterns) if patterns else b"", _OPTIONS).match
        self._is_settled = False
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
        self._alarms = Needles([alarm for alarm in ALARMS if alarm.lstrip().encode() not in words])

    def search(self, data: bytes, most: int) -> tuple[list[int], list[int]]:
        """The offsets of the first lines that no pattern matches, and of error words under a wildcard."""
        later: list[list[int]] = []
        thread, middle = None, len(data)
        if self._is_settled and len(data) >= _WORTH_A_THREAD:
            # RE2 lets go of the interpreter's lock, so a second core can take the larger part.
            middle = data.index(b"\n", len(data) * (4 if self._has_wildcards else 5) // 10) + 1
            thread = Thread(target=lambda: later.append(self._unmatched(data, middle, len(data), most)))
            thread.start()
        found = self._unmatched(data, 0, middle, most)
        hidden = alarms(data, self._alarms) if self._has_wildcards else []
        if thread:
            thread.join()
            found = (found + later[0])[:most]
        self._is_settled = len(found) < min(most, _FEW_UNMATCHED)
        return found, hidden

    def _unmatched(self, data: bytes, at: int, end: int, most: int) -> list[int]:
        found: list[int] = []
        while len(found) < most and (at := self._run(data, at, end).end()) < end:
            found.append(at)
            at = data.index(b"\n", at) + 1
        return found

    def matching(self, lines: list[bytes], label: str = "") -> list[bool]:
        """Which lines a pattern matches: one with this label, or any."""
        if not label:
            return [self._run(line + b"\n").end() > 0 for line in lines]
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


def _by_error_word(patterns: list[Pattern], label: str) -> re.Pattern[bytes] | None:
    """A quicker search, where the label's patterns all have a word that says so and that no other has."""
    own = [pattern.fixed_words() for pattern in patterns if pattern.label == label]
    others = [column.words for pattern in patterns if pattern.label != label for column in pattern.columns]
    for word in sorted(set.intersection(*own).difference(*others)):
        if word.isalpha() and alarms(word):
            edge = b"[%s\\n]" % SEPARATORS
            return re.compile(rb"%s(?<=%s%s)(?=%s).*" % (word, edge, word, edge))
    return None
