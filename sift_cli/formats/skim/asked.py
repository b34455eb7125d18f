"""The lines that are wanted whatever they look like: pins, and those that match the query."""

from __future__ import annotations

import re
from collections import Counter

from sift_cli.core import pins
from sift_cli.core.patterns import Needles, lowered, with_line_numbers
from sift_cli.core.plan import Job
from sift_cli.core.source import Source
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.skim.loaded import Block

# With fewer first bytes than these, the automaton searches for single bytes, which is ten times slower.
_CONTROL_HINTS = Needles(["\n::", " ::", "\t::", "##vso[", "add-mask", "stop-commands", "set-output"])
_TERMS_BESIDE_IDS, _SHORT_WORD = 8, 4
_PER_ID, _PER_TERM = 300, 60  # lines loaded


def control_lines(block: Block) -> list[int]:
    if not (block.data.startswith(b"::") or _CONTROL_HINTS.find(block.data)):
        return []
    return block.numbers([start for start, _ in pins.control_lines(block.data.decode("latin-1"))])


def pinned_lines(block: Block, job: Job) -> list[int]:
    """Past the budget, a credential or a tag in the middle of the input is no pin."""
    fits = job.tokens <= job.budget
    if not (fits or job.keep):
        return []
    text = block.text
    if job.keep and ("\r" in text or "\x1b" in text or "Z " in text[:100]):
        text = "\n".join(Cleaned(Source.of(text)).rows)  # as the reader will see it
    found = pins.find(text, job.keep) if fits else sorted(pins.kept(text, job.keep))
    numbers: set[int] = set()
    for (row, _), (start, end, _) in zip(
        with_line_numbers(text, [pin[0] for pin in found]), found, strict=True
    ):
        numbers.update(range(block.first + row, block.first + row + text.count("\n", start, end - 1) + 1))
    return sorted(number for number in numbers if number < block.end)


class Matches:
    """Counts the lines with each of the query's ids and words."""

    def __init__(self, job: Job) -> None:
        query = job.query
        self._ids = query.exact
        terms = [] if job.guessed else query.terms[: _TERMS_BESIDE_IDS if self._ids else None]
        self._patterns = {needle: _line_with(needle, needle in self._ids) for needle in [*terms, *self._ids]}
        self._counts: Counter[str] = Counter()
        self._loaded_together: Counter[int] = Counter()

    def wanted(self, block: Block) -> list[int]:
        """The first lines and the last with each needle, and the first that have several."""
        if not self._patterns:
            return []
        lower = lowered(block.text)
        rows: list[int] = []
        needles_in: Counter[int] = Counter()
        for needle, pattern in self._patterns.items():
            offsets = list(map(re.Match.start, pattern.finditer(lower)))
            room = max(0, (_PER_ID if needle in self._ids else _PER_TERM) - self._counts[needle])
            self._counts[needle] += len(offsets)
            rows += dict(with_line_numbers(lower, offsets[:room] + offsets[room:][-1:]))
            if len(self._patterns) > 1 and len(offsets) * 10 <= block.end - block.first:
                needles_in.update(list(dict(with_line_numbers(lower, offsets))))
        for row, count in needles_in.items():
            if count > 1 and self._loaded_together[count] < _PER_TERM:
                self._loaded_together[count] += 1
                rows.append(row)
        return [block.first + row for row in rows]

    def unloaded(self, source: Source) -> dict[str, int]:
        lower = lowered(source.text) if self._patterns else ""
        return {
            needle: max(0, self._counts[needle] - len(pattern.findall(lower)))
            for needle, pattern in self._patterns.items()
        }


def _line_with(needle: str, is_id: bool) -> re.Pattern[str]:
    """As the log format counts: an id stands alone, and a short word starts a word."""
    expression, size = re.escape(needle), len(needle)
    if is_id:
        expression += rf"(?<![a-z0-9].{{{size}}})(?![a-z0-9])"
    elif size <= _SHORT_WORD and needle.isascii():
        expression += rf"(?<![^\W_].{{{size}}})"
    return re.compile(expression + ".*")
