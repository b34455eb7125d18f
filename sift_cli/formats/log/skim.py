"""Reduce a huge log, block by block, to the lines that might be shown.

Looking at each line in Python is ten times too slow, so a block's lines are counted by shape in C,
and only shapes that are new, or known to matter, are looked at.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, count, filterfalse

from sift_cli.core import pins
from sift_cli.core.patterns import Needles, ascii_lower, lazy, lowered, positions, with_line_numbers
from sift_cli.core.plan import Job
from sift_cli.core.source import BLOCK, Source, encode
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.excerpt import Excerpt
from sift_cli.formats.log.keeper import LONG_LINE, Keeper
from sift_cli.formats.log.reading import Reading

# A shape is a line without these bytes. A log whose shapes don't repeat moves on to the next level.
_LOWER = b"0123456789abcdefghijklmnopqrstuvwxyz"
_LEVELS = (_LOWER[:16] + b"ABCDEF", _LOWER + b"ABCDEF", _LOWER + _LOWER[10:].upper())
_NOVEL_SHAPES, _NOVEL_BLOCKS = 2000, 2
_FEW_SHAPES = 200  # up to this many new shapes in a block, each is kept
_TABLE_BYTES = 12 << 20
_COMMON = 6
_PER_ERROR_SHAPE = 200
_STEMS = Needles(k.TROUBLE_STEMS)
_NONE = re.compile(rb'\w{1,20}"?[=: ]+(?:0\b|null|false)')
_MOST_FIELDS, _FIELD_LINES = 3, 100  # each field costs a pass, so only lines this common get one
_ZERO_COUNT = lazy(r"\b0( fail| error)")
_COUNTER = lazy(r"(?i)(?:err|fail|exit|\brc|code|status)\w{0,8}\"?[=: ] ?(?=0\b)")


def skim(blocks: Iterable[str], job: Job, first_line: int) -> Source:
    # Once it has freed this much at a time, glibc reuses each block's memory instead of returning it
    # to the system and faulting it in again, which took a fifth of a skim. No page of it is touched.
    bytes(16 * BLOCK)
    keeper = Keeper(job, first_line)
    skimmer = _Skimmer(job, keeper)
    unfinished: Excerpt | None = None
    for block in blocks:
        if unfinished or "\n" not in block:
            part, newline, block = block.partition("\n")
            if not unfinished and len(part) <= LONG_LINE:
                block = part + "\n"  # the last line
            else:
                unfinished = unfinished or Excerpt(job)
                unfinished.feed(part.removesuffix("\r") if newline else part)
                if newline:
                    keeper.add_excerpt(unfinished)
                    unfinished = None
        if block:
            skimmer.add(block)
    if unfinished:
        keeper.add_excerpt(unfinished)
    return keeper.source(skimmer.is_common)


class _Skimmer:
    def __init__(self, job: Job, keeper: Keeper) -> None:
        self.job = job
        self.keeper = keeper
        self.level = self.novel_blocks = self.table_bytes = 0
        self.counts: dict[bytes, int] = {}  # of this level's shapes, until they are common
        self.common: list[set[bytes]] = [set() for _ in _LEVELS]
        self.watched: dict[bytes, tuple[str, int]] = {}  # a shape's reason, and how often it was kept
        self.fields: dict[str, re.Pattern[str]] = {}  # find statuses and counters that aren't the usual
        self.values: Counter[str] = Counter()
        self.pinned: set[str] = set()
        self.found: dict[int, int] = {}  # errors that a search found, by shape

    def is_common(self, line: str) -> bool:
        for common, deleted in zip(self.common[: self.level + 1], _LEVELS, strict=False):
            shape = encode(line).translate(None, deleted)
            if shape in common or shape + b"\r" in common:
                return True
        return False

    def add(self, text: str) -> None:
        period = text.find("\n") + 1
        repeats = 0
        if len(text) > 2000 * period and text.endswith(text[:period]) and text[period:] == text[:-period]:
            repeats = len(text) // period - 2000  # one line over and over, as from `yes`
            text = text[: 2000 * period]
        data = encode(text)
        shapes = data.translate(None, _LEVELS[self.level]).split(b"\n")
        shapes.pop()
        self.keeper.start_block(text, len(shapes) + repeats)
        here = Counter(filterfalse(self.common[self.level].__contains__, shapes))
        new = list(filterfalse(self.counts.__contains__, here))
        if new:
            self._look_at(new, shapes, here)
        if self.watched and (watched := self.watched.keys() & shapes):
            for row in compress(count(), map(watched.__contains__, shapes)):
                self._keep_watched(row, shapes[row])
        self._search_digits(text)
        self._search_asked(text)
        if self.level:
            self._search_letters(text if text.isascii() else data.decode("latin-1"), data.lower())
        self._remember(new, here)

    def _remember(self, new: list[bytes], here: Counter[bytes]) -> None:
        if self.table_bytes < _TABLE_BYTES:
            self.table_bytes += sum(map(len, new)) + 100 * len(new)
            for shape, times in here.items():
                self.counts[shape] = total = self.counts.get(shape, 0) + times
                if total >= _COMMON:
                    self.common[self.level].add(shape)
        self.novel_blocks = self.novel_blocks + 1 if len(new) > _NOVEL_SHAPES else 0
        if self.novel_blocks >= _NOVEL_BLOCKS and self.level + 1 < len(_LEVELS):
            self.level, self.novel_blocks, self.table_bytes = self.level + 1, 0, 0
            self.counts.clear()
            self.watched.clear()

    def _look_at(self, new: list[bytes], shapes: list[bytes], here: Counter[bytes]) -> None:
        """The first line of each shape that hasn't been seen before."""
        if len(new) < 10:
            rows = list(map(shapes.index, new))
        else:
            firsts = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
            rows = list(map(firsts.__getitem__, new))
        lines = list(map(self.keeper.lines.__getitem__, rows))
        for index, reason in _judged(lines, strict=len(rows) > _FEW_SHAPES).items():
            if len(self.watched) < 20_000:
                self.watched[new[index]] = reason, 0
        for index, alike in self._rare(lines, [here[shape] for shape in new]).items():
            if alike >= _FIELD_LINES:
                self._learn_fields(lines[index][:LONG_LINE])
            if self.keeper.allows("rare"):
                self.keeper.keep(rows[index], rows[index] + 1)

    def _rare(self, lines: list[str], counts: list[int]) -> dict[int, int]:
        """Of too many new lines, those that are rarest by a coarser shape, and the commonest.

        Each comes with the count of its look-alikes.
        """
        if len(lines) <= _FEW_SHAPES:
            return dict(enumerate(counts))
        outlines = encode("\n".join(lines)).translate(None, _LEVELS[min(self.level + 1, 2)]).split(b"\n")
        here = Counter(outlines)
        chosen = sorted(here, key=here.__getitem__)[:_FEW_SHAPES] + [
            shape for shape, _ in here.most_common(5)
        ]
        return {outlines.index(outline): here[outline] for outline in chosen} | {
            counts.index(max(counts)): max(counts)
        }

    def _keep_watched(self, row: int, shape: bytes) -> None:
        if shape not in self.watched:
            return
        reason, times = self.watched[shape]
        self.watched[shape] = reason, times + 1
        if not self._keep(row, reason, times) or (reason == "error" and times >= _PER_ERROR_SHAPE):
            del self.watched[shape]

    def _keep(self, row: int, reason: str, times: int = 0) -> bool:
        """Keep a line with the rest of its pin, or at first with the block of its error."""
        keeper = self.keeper
        line, start, end = keeper.lines[row], row, row + 1
        if reason == "pin" and line in self.pinned and not self.job.keep and "<" not in line:
            return True
        if not keeper.allows(reason, is_first=not times):
            return False
        if reason == "pin":
            self.pinned.add(line)
        if reason == "error" and times < 3:
            start, end = row - 3, row + 40
        elif reason == "pin" and ("<" in line or "-----" in line or line.rstrip().endswith("\\")):
            rest = "\n".join(keeper.lines[row : row + 400])[: len(line) + 40_000]
            ends = [stop for at, stop, _ in pins.find(rest) if at <= len(line)]
            end += rest.count("\n", 0, max(ends, default=0))
            while end < len(keeper.lines) and keeper.lines[end - 1].rstrip().endswith("\\"):
                end += 1
            end += 40 * (end == len(keeper.lines))  # it may go on in the next block
        keeper.keep(start, end)
        return True

    def _keep_at(self, text: str, offsets: list[int], reason: str) -> None:
        for row in dict(with_line_numbers(text, offsets)):
            if not self._keep(row, reason, 3 * (reason == "error" and len(offsets) > 3)):
                break

    def _learn_fields(self, line: str) -> None:
        if len(self.fields) >= _MOST_FIELDS:
            return
        anchors = {match[0]: r"[1-9]\d*" for match in _COUNTER.finditer(line)}
        status = v.STATUS.search(line)
        if status and ("status" in line.lower() or any(map(line.__contains__, v.METHODS))):
            before = line[max(0, status.start(1) - 2) : status.start(1)]
            anchors[before if before[0] in '"|>' or before[-1] != " " else " "] = r"[45]\d\d(?![\w.:])"
        for word in _ZERO_COUNT.findall(line):
            anchors[word] = rf"(?<!\b0{word})(?<=\d{word})"
        for anchor, value in anchors.items():
            self.fields.setdefault(anchor, re.compile(re.escape(anchor) + value))

    def _search_digits(self, text: str) -> None:
        """Statuses and counts, which no shape shows: the first few lines with each unusual value."""
        offsets = []
        for pattern in self.fields.values():
            for match in pattern.finditer(text):
                if self.values[match[0]] < 20 and len(self.values) < 2000:
                    self.values[match[0]] += 1
                    offsets.append(match.start())
        self._keep_at(text, sorted(offsets), "error")

    def _search_asked(self, text: str) -> None:
        if self.job.keep and ("\r" in text or "\x1b" in text or "Z " in text[:100]):
            text = "\n".join(Cleaned(Source.of(text)).rows)  # as the reader will see it
        for pattern in self.job.keep:
            self._keep_at(text, [match.start() for match in pattern.finditer(text)], "pin")
        if query := self.job.query:
            lower = lowered(text)
            for needle in query.exact + query.terms[:8]:
                if self.values[needle] < 100:
                    found = positions(lower, needle)
                    self._keep_at(text, found[:20], "query")
                    self.values[needle] += len(found)

    def _search_letters(self, text: str, lower: bytes) -> None:
        """The error words and pins that a coarse shape hides. `text` has a character for each byte."""
        self._keep_at(text, [start for start, _, _ in pins.find(text, lower=lower)], "pin")
        row = last = 0
        for at in _error_words(lower):
            line = text[max(0, at - 200) : at].rpartition("\n")[2] + text[at : at + 400].partition("\n")[0]
            shape = hash(encode(line).translate(None, _LEVELS[0]))
            times = self.found.get(shape, 0)
            if times >= _PER_ERROR_SHAPE or (times and self.keeper.is_full("error")):
                continue
            if len(self.found) < 100_000:
                self.found[shape] = times + 1
            if v.DECLARED_ERROR.search(line):
                row, last = row + text.count("\n", last, at), at
                if not self._keep(row, "error", times) and not times:
                    break


def _error_words(lower: bytes) -> Iterator[int]:
    """Offsets of error words, but not of those in `test_error` or `errors=0`."""
    for at, _ in _STEMS.find(lower):
        if (not at or lower[at - 1] not in b"_/=-") and not _NONE.match(lower, at):
            yield at


def _judged(lines: list[str], strict: bool) -> dict[int, str]:
    """Which lines are errors or pins. Unless `strict`, an error word is enough."""
    text = "\n".join(lines)
    lower = ascii_lower(text)
    found = {
        index: "error"
        for index in dict(with_line_numbers(text, list(_error_words(lower))))
        if not strict or v.DECLARED_ERROR.search(lines[index][:LONG_LINE])
    }
    if not strict:
        clean = Reading(Cleaned(Source.of(text + "\n")).rows)
        found |= dict.fromkeys(clean.rows_of(k.ERROR, k.TITLE, k.TROUBLE), "error")
    starts = [start for start, _, _ in pins.find(text, lower=lower)]
    pinned = [index for index, _ in with_line_numbers(text, starts)]
    pinned += compress(count(), [line.startswith(("$ ", "+ ", "PS ")) for line in lines])
    return found | dict.fromkeys(pinned, "pin")
