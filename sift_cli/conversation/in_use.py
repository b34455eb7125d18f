"""Choose the lines that a digest quotes: those that the reader's next steps are likely to need.

Recent reads, edits and output stay whole, since an edit must quote its file exactly. Of the rest, a line
stays if it shows what a name in use is: its declaration, or else a place where it is used.
"""

from __future__ import annotations

import heapq
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sift_cli.calls import effects
from sift_cli.conversation import arguments, remarks
from sift_cli.conversation.names import Names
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
from sift_cli.core import pins
from sift_cli.core.patterns import lazy

# The most characters with which a passage of the last reply stays whole. It shrinks with age.
WHOLE = {
    READ: 12000,
    EDIT: 32000,
    OUTPUT: 1000,
    REPORT: 12000,
    CALL: 600,
    ANSWER: 6000,
    REMARK: 3000,
    THOUGHT: 1000,
}
WHOLE_DECAY = 1.2
AFTER_A_PROMPT = 0.4
AFTER_AN_EDIT = 0.5
# What the assistant's words keep, however old.
LEAST_WORDS = {ANSWER: 500, REMARK: 200, THOUGHT: 0}
RECENT = 2
MOST_WORDS = 16000
DECISIONS_SHARE = 0.6
MOST_WHOLE = 32000

# How much a mention says that a name is in use.
INTEREST = {PROMPT: 3, ANSWER: 3, REMARK: 3, THOUGHT: 3, CALL: 3, EDIT: 3, READ: 1.7, REPORT: 1, OUTPUT: 0.15}
INTEREST_DECAY = 0.7
COUNT_POWER = 0.25
WORTH = 0.001  # of interest, for each character quoted
DECLARATION = 2.5
FRAGMENT = 0.7
LINE_CHARS = 12
HEADING_CHARS = 80
MOST_CHARS = 24000
_LOOK_BACK_CHARS = 2_000_000
_LONGEST_PASSAGE = 200_000
_LONGEST_LINE = 400
_TELLING_LINE = 16
_SEEN_WHOLE = 16_000  # a longer result may have been cut before its reader got it

NUMBERED = lazy(r"\s*\d+(?:\t|→|[:|] ?)")
_LEAD = lazy(r"^(?:\s*\d+(?:\t|→|[:|] ?)|\+)")
_FRAGMENT = lazy(r"(?:if|else|elif|for|while|return|case)\b|[?:|&})\]]")
_MODIFIERS = r"(?:(?:export|default|pub|public|private|protected|static|abstract|async) )*"
_BODIES = "def|class|func|function|fn|interface|struct|enum|trait|impl|type"
_DECLARES = lazy(rf"{_MODIFIERS}(?:{_BODIES}|import|from|(?<=export )const) ")
_OPENS = lazy(rf"(?: ?{_MODIFIERS}(?:{_BODIES}|const|var)|\s{{,4}}{_MODIFIERS}(?:def|fn)) ")


@dataclass(slots=True, eq=False)
class Quote:
    """What may be quoted of a passage, and the numbers of the lines that are."""

    passage: Passage
    lines: list[str]
    barred: set[int] = field(default_factory=set)  # replaced by a later edit, or a credential
    chosen: set[int] = field(default_factory=set)

    @property
    def source(self) -> object:
        """Quotes of one source share a heading."""
        passage = self.passage
        return (passage.kind, *passage.files) if passage.files else "" if passage.kind in WORDS else passage


def quotes(passages: list[Passage], left_out: set[Passage], shown: str) -> list[Quote]:
    """Oldest first. The digest holds `shown` in any case, and quotes nothing of what is `left_out`."""
    found = _candidates([passage for passage in passages if passage not in left_out])
    names = Names()
    wanted = _interest(passages, names)
    texts = [shown, *[quote.lines[at] for quote in found for at in quote.chosen]]
    for name in names.of("\n".join(texts)):
        wanted.pop(name, None)
    _show_names(found, wanted, names)
    for quote in found:
        if quote.passage.files:
            _add_owners(quote)
        _close_gaps(quote)
    return [quote for quote in reversed(found) if quote.chosen]


def _candidates(passages: list[Passage]) -> list[Quote]:
    """Newest first, with the lines chosen that stay whatever names they hold."""
    found, weight = [], 1.0
    to_read, for_words, for_whole = _LOOK_BACK_CHARS, MOST_WORDS, MOST_WHOLE
    replaced: dict[str, set[str]] = defaultdict(set)  # by file, the lines that later edits removed
    quoted: set[str] = set()
    for passage in reversed(passages):
        limit = WHOLE.get(passage.kind, 0) / (1 + passage.age) ** WHOLE_DECAY
        if passage.kind == PROMPT:
            weight = AFTER_A_PROMPT
        elif passage.kind in WORDS and for_words > 0:
            lines = remarks.sentences(passage.text)
            limit = max(limit, LEAST_WORDS[passage.kind])
            chosen = remarks.chosen(
                lines, limit, passage.age <= RECENT, only_decisions=for_words < MOST_WORDS * DECISIONS_SHARE
            )
            found.append(Quote(passage, lines, chosen=chosen))
            for_words -= sum(len(lines[at]) for at in chosen)
        elif (
            passage.call
            and len(passage.text) <= min(to_read, _LONGEST_PASSAGE)
            and (lines := _quotable(passage))
        ):
            to_read -= len(passage.text)
            found.append(quote := Quote(passage, lines))
            edited = _bar_lines(quote, replaced)
            limit *= weight * (AFTER_AN_EDIT if edited and passage.kind == READ else 1)
            if sum(map(len, lines)) <= min(limit, for_whole):
                _keep_whole(quote, quoted)
                for_whole -= sum(len(lines[at]) for at in quote.chosen)
    return found


def _quotable(passage: Passage) -> list[str]:
    """Not what the call's own line says: a short command, or that an edit was made."""
    call, text = passage.call, passage.text
    assert call
    if passage.kind == EDIT:
        text = "" if passage.failed and effects.is_edit(call) else arguments.written(call)
    elif passage.kind == CALL:
        text = "\n".join(call.commands) or text
        text = text if len(text) > 300 or call.commands and len(text) > 100 else ""
    elif effects.is_edit(call) and not passage.failed:
        text = ""
    return text.strip("\n").replace("\r\n", "\n").split("\n") if text.strip() else []


def _bar_lines(quote: Quote, replaced: dict[str, set[str]]) -> bool:
    """Returns whether a later edit changed one of its files."""
    passage = quote.passage
    files = [os.path.basename(path) for path in passage.files]
    edited = any(name in replaced for name in files)
    if gone := set().union(*(replaced.get(name, ()) for name in files)):
        quote.barred = {at for at, line in enumerate(quote.lines) if _bare(line) in gone}
    if passage.result and len(passage.text) > _SEEN_WHOLE:
        text = "\n".join(quote.lines)
        for start, end, why in pins.find(text):
            if why in pins.EXPOSING:
                first = text.count("\n", 0, start)
                quote.barred.update(range(first, first + text.count("\n", start, end) + 1))
    if passage.kind == EDIT and passage.call:
        lost = set(map(str.strip, arguments.quoted(passage.call))) - set(map(_bare, quote.lines))
        for name in files:
            replaced[name] |= {line for line in lost if len(line) >= _TELLING_LINE}
    return edited


def _keep_whole(quote: Quote, quoted: set[str]) -> None:
    """Unless a newer quote shows most of it."""
    telling = {bare for bare in map(_bare, quote.lines) if len(bare) >= _TELLING_LINE}
    if 3 * len(telling - quoted) >= len(telling):
        quote.chosen = set(range(len(quote.lines))) - quote.barred
        quoted |= telling


def _bare(line: str) -> str:
    return _LEAD.sub("", line, 1).strip()


def _interest(passages: list[Passage], names: Names) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    for passage in passages:
        weight = INTEREST[passage.kind] / (1 + passage.age) ** INTEREST_DECAY
        for name, count in Counter(names.of(passage.text[:_LONGEST_PASSAGE])).items():
            found[name] += weight * count**COUNT_POWER
    return found


# A line on offer: its quote's number and its own, what a unit of interest is worth there, and its names.
_Offer = tuple[int, int, float, list[str]]


def _show_names(found: list[Quote], wanted: dict[str, float], names: Names) -> None:
    """Choose twice: the second time only in the sources that turned out to be worth a heading."""
    offers: list[_Offer] = []
    for order, quote in enumerate(found):
        for at, line in enumerate(quote.lines):
            if len(line) > _LONGEST_LINE or at in quote.chosen or at in quote.barred:
                continue
            if held := [name for name in dict.fromkeys(names.of(line)) if name in wanted]:
                bonus = (
                    DECLARATION
                    if _DECLARES.match(bare := _bare(line))
                    else FRAGMENT
                    if _FRAGMENT.match(bare)
                    else 1
                )
                offers.append((order, at, bonus / (len(line.strip()) + LINE_CHARS), held))
    surplus: dict[object, float] = defaultdict(float)
    for order, at, rate in _best_lines(offers, dict(wanted)):
        surplus[found[order].source] += (rate / WORTH - 1) * (
            len(found[order].lines[at].strip()) + LINE_CHARS
        )
    sources = {"", *(quote.source for quote in found if quote.chosen)}
    sources |= {source for source, chars in surplus.items() if chars >= HEADING_CHARS}
    room = MOST_CHARS
    for order, at, _ in _best_lines([offer for offer in offers if found[offer[0]].source in sources], wanted):
        if (room := room - len(found[order].lines[at])) < 0:
            break
        found[order].chosen.add(at)


def _best_lines(offers: list[_Offer], wanted: dict[str, float]) -> list[tuple[int, int, float]]:
    """Take the line that shows the most interest for its length, until none is worth its place."""
    heap = [(-offer[2] * sum([wanted[name] for name in offer[3]]), offer) for offer in offers]
    heapq.heapify(heap)
    taken = []
    while heap and -heap[0][0] >= WORTH:
        before, offer = heapq.heappop(heap)
        order, at, share, held = offer
        now = -share * sum([wanted.get(name, 0) for name in held])
        if now > before:
            heapq.heappush(heap, (now, offer))
            continue
        taken.append((order, at, -now))
        for name in held:
            wanted.pop(name, None)
    return taken


def _add_owners(quote: Quote) -> None:
    """A line from a body must not seem to belong to the declaration that happens to be shown above it."""
    owner = None
    for at in range(max(quote.chosen, default=-1) + 1):
        code = _LEAD.sub("", quote.lines[at], 1)
        if _OPENS.match(code):
            owner = at
        elif owner is not None and at in quote.chosen and code[:1].isspace() and owner not in quote.barred:
            quote.chosen.add(owner)


def _close_gaps(quote: Quote) -> None:
    """A gap that hides no more than its marker takes is not made."""
    edges = [-1, *sorted(quote.chosen), len(quote.lines)] if quote.chosen else []
    for before, after in zip(edges, edges[1:], strict=False):
        gap = range(before + 1, after)
        if len(gap) < 3 and quote.barred.isdisjoint(gap) and sum(len(quote.lines[at]) for at in gap) <= 3:
            quote.chosen.update(gap)
