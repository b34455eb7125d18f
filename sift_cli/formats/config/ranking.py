"""Rank settings that don't all fit. Each comes with the lines that say whose it is."""

from __future__ import annotations

from collections import Counter
from heapq import nlargest
from itertools import compress, groupby

from sift_cli.core.patterns import lazy, lowered, positions, with_line_numbers
from sift_cli.core.plan import BODY, NAME, Unit
from sift_cli.formats.code.nesting import MOST_UNITS, Nesting
from sift_cli.formats.config import scan
from sift_cli.formats.shared.records.failures import with_error_words

_NAMING_KEYS = frozenset(["name", "id", "title", "package", "kind"])
_STATE_KEYS = frozenset(["status", "state", "phase", "reason", "result", "message", "error", "last state"])
_KEY = lazy(r"^[^:=]*[:=]\s*")
_REPEAT = -20  # the score of a line that an earlier record has too
_RUN = 12
_COMPLAINTS = ("fail", "error", "fatal", "denied", "refused", "corrupt", "cannot", " bad ")
_FEW = 5


class Settings:
    def __init__(self, nesting: Nesting) -> None:
        self.nesting = nesting
        self.texts = [nesting.lines[row].strip() for row in nesting.rows]
        self.keys = [text.partition(":")[0].partition("=")[0] for text in self.texts]
        self.key_counts = Counter(self.keys)
        self._names = self._naming_rows()

    def _naming_rows(self) -> dict[int, list[int]]:
        """By the row that opens a record, those that name it: `name`, or `metadata.name`."""
        names: dict[int, list[int]] = {}
        parents, lines = self.nesting.parents, self.nesting.lines
        for row in self._rows_with(_NAMING_KEYS, " \t"):
            owner, rows = parents[row], [row]
            if owner >= 0 and lines[owner].strip() == "metadata:":
                owner, rows = parents[owner], [owner, row]
            if len(names.setdefault(owner, [])) < 3:
                names[owner] += rows
        return names

    def _rows_with(self, keys: frozenset[str], signs: str) -> list[int]:
        """Those whose key, without these signs around it, is one of `keys`."""
        spelled = {key for key in self.key_counts if key.strip(signs).lower() in keys}
        return list(compress(self.nesting.rows, map(spelled.__contains__, self.keys)))

    def named(self, rows: list[int]) -> list[int]:
        """`rows`, with the names of the records that they open."""
        return sorted({*rows, *[name for row in [-1, *rows] for name in self._names.get(row, ())]})

    def errors(self, rows: list[int]) -> list[Unit]:
        return [Unit(self.named(self.nesting.placed([row])), NAME, "an error", 5) for row in rows[:20]]

    def units(self, kinds: list[int]) -> list[Unit]:
        """Failures and rare values first, then outer keys before inner ones, and repeats last."""
        nesting, scores = self.nesting, self._scores(kinds)
        units = self.errors(self.failing() + self._complaining())
        units += [Unit(self.named(nesting.placed([row])), NAME, "a rare value", 4) for row in self._odd()]
        best = nlargest(MOST_UNITS, [row for row in scores if scores[row] > _REPEAT], key=scores.__getitem__)
        units += [Unit(self.named(nesting.placed([row])), BODY, "a setting", scores[row]) for row in best]
        # Whole passages from the top, since repeats scattered over every record would only be gaps.
        for _, run in groupby(enumerate(nesting.rows[:MOST_UNITS]), lambda entry: entry[0] // _RUN):
            rows = [row for _, row in run]
            units.append(Unit(self.named(nesting.placed(rows)), BODY, "a setting", _REPEAT))
        return units

    def _odd(self) -> list[int]:
        """Where each key has its own name but nearly all have the same value, those that don't."""
        if len(self.key_counts) * 2 <= len(self.keys):
            return []
        sample = range(0, len(self.keys), len(self.keys) // 200 + 1)
        [(usual, count)] = Counter([self.texts[at][len(self.keys[at]) :] for at in sample]).most_common(1)
        if count < len(sample) * 0.9:
            return []
        return [
            row for row, text in zip(self.nesting.rows, self.texts, strict=True) if not text.endswith(usual)
        ][:50]

    def failing(self) -> list[int]:
        lines = self.nesting.lines
        states = {row: _KEY.sub("", lines[row], 1) for row in self._rows_with(_STATE_KEYS, "- \t")}
        failed = set(with_error_words(list(set(states.values())), are_states=True))
        return [row for row, state in states.items() if state in failed]

    def _complaining(self) -> list[int]:
        """A report may only look like settings. A word of failure that few of its values hold stands out."""
        text = lowered("\n".join(self.texts))
        hits = [at for word in _COMPLAINTS if text.count(word) <= _FEW for at in positions(text, word)]
        lines = dict.fromkeys(line for line, _ in with_line_numbers(text, sorted(hits)))
        values = {at: self.texts[at][len(self.keys[at]) :].lower() for at in lines}
        return [self.nesting.rows[at] for at in lines if any(word in values[at] for word in _COMPLAINTS)]

    def _scores(self, kinds: list[int]) -> dict[int, float]:
        key_counts, text_counts = self.key_counts, Counter(self.texts)
        commonest = dict.fromkeys(key_counts, 0)
        for text, key in dict(zip(self.texts, self.keys, strict=True)).items():
            commonest[key] = max(commonest[key], text_counts[text])
        has_records = len(self._names) > 3 and len(key_counts) * 8 < len(self.keys)
        seen: set[str] = set()
        scores: dict[int, float] = {}
        for row, key, text in zip(self.nesting.rows, self.keys, self.texts, strict=True):
            score = -self.nesting.levels[row] - len(text) // 60 - (3 if kinds[row] == scan.CONTINUED else 0)
            is_rare = commonest[key] >= 5 * text_counts[text] and commonest[key] * 2 > key_counts[key]
            if has_records and key not in seen:  # the first record shows what the others hold
                score = 7
            elif is_rare or (has_records and key_counts[key] * 10 <= len(self._names) and ":" in text):
                score += 6
            elif text in seen:
                score = _REPEAT if has_records else score - 4
            elif key.lstrip("- ").rstrip().lower() == "name":
                score += 1
            seen.add(text)
            seen.add(key)
            scores[row] = score
        return scores
