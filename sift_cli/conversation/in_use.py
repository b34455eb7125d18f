"""Choose the lines that a digest quotes: those that the reader's next steps are likely to need.

Recent reads and edits stay whole, since an edit must quote its file exactly. Of the rest, a line stays
if it shows what a name in use is: its declaration, or else a place where it is used.
"""

from __future__ import annotations

import heapq
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sift_cli.conversation import arguments
from sift_cli.conversation.passages import (
    ANSWER,
    CALL,
    EDIT,
    OUTPUT,
    PROMPT,
    READ,
    REMARK,
    REPORT,
    THOUGHT,
    WORDS,
    Passage,
)
from sift_cli.core.patterns import lazy

# The most characters with which a passage of the last reply stays whole. It shrinks with age.
WHOLE = {
    READ: 12000,
    EDIT: 8000,
    OUTPUT: 1000,
    REPORT: 12000,
    CALL: 600,
    ANSWER: 12000,
    REMARK: 3000,
    THOUGHT: 1000,
}
WHOLE_DECAY = 1.2
AFTER_A_PROMPT = 0.4
AFTER_AN_EDIT = 0.5
SHORT_WORDS = 240

# How much a mention says that a name is in use.
INTEREST = {PROMPT: 3, ANSWER: 3, REMARK: 3, THOUGHT: 3, CALL: 3, EDIT: 3, READ: 1, REPORT: 1, OUTPUT: 0.5}
INTEREST_DECAY = 0.7
COUNT_POWER = 0.5
WORTH = 0.008  # of interest, for each character quoted
DECLARATION = 1.5
LINE_CHARS = 16
MOST_CHARS = 20000
_LOOK_BACK_CHARS = 2_000_000
_LONG_LINE = 240
_TELLING_LINE = 16

_NAME = lazy(r"\b[A-Za-z_][\w-]*+(?:\.[A-Za-z]\w*+)?")
_COMPOUND = lazy(r"[a-z][A-Z]|[^\W_][_.]+[^\W_]|[A-Za-z]\d")
_NUMBER = lazy(r"^(?:\s*\d+(?:\t|→|[:|] ?)|\+)")
_DECLARES = lazy(
    r"\s*(?:(?:export|default|pub|public|private|protected|static|abstract|async) )*"
    r"(?:def|class|func|function|fn|type|interface|struct|enum|trait|const) "
)
_SENTENCE_END = lazy(r"(?<=[.!?。]) (?=[^a-z])")


@dataclass(slots=True, eq=False)
class Quote:
    """What may be quoted of a passage, and the numbers of the lines that are."""

    passage: Passage
    lines: list[str]
    stale: set[int] = field(default_factory=set)  # replaced by a later edit
    chosen: set[int] = field(default_factory=set)

    @property
    def whole(self) -> bool:
        return len(self.chosen) == len(self.lines)


def quotes(passages: list[Passage], shown: str) -> dict[Passage, Quote]:
    """`shown` is what the digest holds in any case."""
    found = _candidates(passages)
    names = _Names()
    interest = names.interest(passages)
    known = set(names.of(shown))
    for quote in found:
        known.update(names.of("\n".join([quote.lines[at] for at in quote.chosen])))
    _show_names(found, {name: value for name, value in interest.items() if name not in known}, names)
    for quote in found:
        _close_gaps(quote)
    return {quote.passage: quote for quote in found}


def _candidates(passages: list[Passage]) -> list[Quote]:
    """Newest first, with the lines chosen that stay whatever names they hold."""
    found, room, weight = [], _LOOK_BACK_CHARS, 1.0
    replaced: dict[str, set[str]] = defaultdict(set)  # by file, the lines that later edits removed
    quoted: set[str] = set()
    for passage in reversed(passages):
        if passage.kind == PROMPT:
            weight = AFTER_A_PROMPT
            continue
        if len(passage.text) > room:
            continue
        room -= len(passage.text)
        quote = Quote(passage, _lines(passage))
        found.append(quote)
        files = [os.path.basename(path) for path in passage.files]
        gone = set().union(*(replaced.get(name, ()) for name in files))
        size = sum(map(len, quote.lines))
        limit = WHOLE[passage.kind] / (1 + passage.age) ** WHOLE_DECAY
        if passage.kind not in WORDS:
            limit *= weight * (AFTER_AN_EDIT if passage.kind == READ and gone else 1)
        if gone:
            quote.stale = {at for at, line in enumerate(quote.lines) if _bare(line) in gone}
        if passage.kind in WORDS:
            quote.chosen = _ends(quote.lines, max(limit, 0 if passage.kind == THOUGHT else SHORT_WORDS))
        elif size <= limit and not _says_nothing(passage):
            telling = {bare for bare in map(_bare, quote.lines) if len(bare) >= _TELLING_LINE}
            if passage.failed or 3 * len(telling - quoted) >= len(telling):
                quote.chosen = set(range(len(quote.lines))) - quote.stale
                quoted |= telling
        if passage.kind == EDIT and passage.call and not passage.failed:
            lost = set(map(str.strip, arguments.removed(passage.call))) - set(map(_bare, quote.lines))
            for name in files:
                replaced[name] |= {line for line in lost if len(line) >= _TELLING_LINE}
    return found


def _says_nothing(passage: Passage) -> bool:
    from sift_cli.calls.effects import is_edit

    if passage.result:
        return is_edit(passage.result.call) and not passage.failed
    return passage.kind == CALL and "\n" not in "".join(passage.call.commands if passage.call else "")


def _lines(passage: Passage) -> list[str]:
    text = passage.text
    if passage.kind == EDIT and passage.call:
        text = arguments.written(passage.call)
    elif passage.kind == CALL and passage.call and passage.call.script:
        text = "\n".join(passage.call.commands) or text
    lines = text.strip("\n").replace("\r\n", "\n").split("\n") if text.strip() else []
    if passage.kind not in WORDS:
        return lines
    return [
        part for line in lines for part in (_SENTENCE_END.split(line) if len(line) > _LONG_LINE else [line])
    ]


def _bare(line: str) -> str:
    return _NUMBER.sub("", line, 1).strip()


def _ends(lines: list[str], room: float) -> set[int]:
    """What was found is said first, and what was decided last."""
    chosen: set[int] = set()
    for order, share in ((range(len(lines)), 0.5), (range(len(lines) - 1, -1, -1), 1)):
        left = room * share
        for at in order:
            if at in chosen or (left := left - len(lines[at])) < 0 and chosen:
                break
            if len(lines[at]) <= 2 * _LONG_LINE or left >= 0:
                chosen.add(at)
                room -= len(lines[at])
    return chosen


class _Names:
    """Identifiers and file names made of several words: those that a reader can't guess."""

    def __init__(self) -> None:
        self._parts: dict[str, list[str]] = {}

    def of(self, text: str) -> list[str]:
        found = []
        for word in _NAME.findall(text):
            parts = self._parts.get(word)
            if parts is None:
                owner, _, member = word.partition(".")
                candidates = [owner, member] if len(member) > 5 else [word, owner] if member else [word]
                parts = self._parts[word] = [n for n in candidates if 7 < len(n) < 60 and _COMPOUND.search(n)]
            found += parts
        return found

    def interest(self, passages: list[Passage]) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for passage in passages:
            weight = INTEREST[passage.kind] / (1 + passage.age) ** INTEREST_DECAY
            for name, count in Counter(self.of(passage.text[:200_000])).items():
                found[name] += weight * count**COUNT_POWER
        return found


def _show_names(found: list[Quote], wanted: dict[str, float], names: _Names) -> None:
    """Take the line that shows the most interest for its length, until none is worth its place."""
    heap = []
    for order, quote in enumerate(found):
        for at, line in enumerate(quote.lines):
            if len(line) > 2 * _LONG_LINE or at in quote.chosen or at in quote.stale:
                continue
            if held := [name for name in dict.fromkeys(names.of(line)) if name in wanted]:
                cost = len(line) + LINE_CHARS
                share = (DECLARATION if _DECLARES.match(_bare(line)) else 1) / cost
                heap.append((-share * sum([wanted[name] for name in held]), order, at, share, held))
    heapq.heapify(heap)
    room = MOST_CHARS
    while heap and -heap[0][0] >= WORTH and room > 0:
        before, order, at, share, held = heapq.heappop(heap)
        now = -share * sum([wanted.get(name, 0) for name in held])
        if now > before:
            heapq.heappush(heap, (now, order, at, share, held))
            continue
        found[order].chosen.add(at)
        room -= len(found[order].lines[at])
        for name in held:
            wanted.pop(name, None)


def _close_gaps(quote: Quote) -> None:
    """A gap that hides no more than its marker takes is not made."""
    edges = [-1, *sorted(quote.chosen), len(quote.lines)] if quote.chosen else []
    for before, after in zip(edges, edges[1:], strict=False):
        gap = range(before + 1, after)
        if (
            len(gap) < 4
            and quote.stale.isdisjoint(gap)
            and sum(len(quote.lines[at].strip()) for at in gap) <= 12
        ):
            quote.chosen.update(gap)
