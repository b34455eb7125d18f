"""Choose what a digest quotes of older text: the declarations and passages that hold the names in use.

A name is in use if it was mentioned lately, by many passages, or by the assistant itself. A line of code is
never quoted alone, since no reader could use it.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from itertools import pairwise

from sift_cli.conversation import blocks
from sift_cli.conversation.names import Names, stems
from sift_cli.conversation.passages import EDIT, OUTPUT, PROMPT, READ, REPORT, WORDS, Passage
from sift_cli.conversation.quotes import LONGEST_PASSAGE, Quote, code_of, file_names, quotes_of

# The interest that one mention gives a name. It shrinks with age, and grows little with repeats.
_OWN_MENTION = 3  # by the user or the assistant
_MENTION = {READ: 1.7, REPORT: 1, OUTPUT: 0.15}
_DECAY, _REPEATS = 0.7, 0.25
_IN_AN_EDITED_FILE = 0.5  # which the agent tends to read again anyway
_FETCH_CHARS, _USUAL_FETCH, _LONGEST_FETCH, _COST_POWER = 3000, 12_000, 80_000, 1
# The more names there are, the less likely is each.
_USUAL_NAMES, _CROWDING = 500, 0.4

WORTH = 0.0014  # the least interest for each character quoted
_DECLARATION = 1.5  # how much more it tells than a passage
_BLOCK_CHARS, _HEADING_CHARS = 12, 250  # what a cut and a heading cost their reader
_MOST_CHARS = 24000
_LONGEST_LINE = 400

# A block on offer: its quote's number, its range, its cost, the worth of a unit of interest, its names.
_Offer = tuple[int, int, int, int, float, list[str]]


def chosen_quotes(passages: list[Passage], quotable: set[Passage], shown: str) -> list[Quote]:
    """Oldest first. The digest holds `shown` in any case, and quotes only what is `quotable`."""
    quotes = quotes_of([passage for passage in passages if passage in quotable])
    names = Names()
    wanted = _interest(passages, names)
    for name in names.of("\n".join([shown, *[quote.lines[at] for quote in quotes for at in quote.chosen]])):
        wanted.pop(name, None)
    _show_names(quotes, _offers(quotes, wanted, names), wanted)
    for quote in quotes:
        if quote.passage.kind in (READ, EDIT) and quote.chosen:
            _add_owners(quote)
        _close_gaps(quote)
    return [quote for quote in reversed(quotes) if quote.chosen]


def _interest(passages: list[Passage], names: Names) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    costs: dict[str, float] = {}  # of fetching the passage that last mentioned it
    edited = {name for passage in passages if passage.kind == EDIT for name in file_names(passage)}
    for passage in passages:
        weight = _MENTION.get(passage.kind, _OWN_MENTION) / (1 + passage.age) ** _DECAY
        if passage.kind == READ and not edited.isdisjoint(file_names(passage)):
            weight *= _IN_AN_EDITED_FILE
        counts = Counter(names.of(passage.text[:LONGEST_PASSAGE]))
        for name, count in counts.items():
            found[name] += weight * count**_REPEATS
        cost = min(_FETCH_CHARS + len(passage.text), _LONGEST_FETCH) / _USUAL_FETCH
        costs.update(dict.fromkeys(counts, cost**_COST_POWER))
    asked = set(stems("\n".join([passage.text for passage in passages if passage.kind == PROMPT])))
    crowding = (_USUAL_NAMES / max(1, len(found))) ** _CROWDING
    # One that is made of the user's words counts double.
    return {
        name: value * crowding * costs[name] * (1 + _share(stems(name), asked))
        for name, value in found.items()
    }


def _share(words: list[str], among: set[str]) -> float:
    return len([word for word in words if word in among]) / max(1, len(words))


def _blocks(quote: Quote) -> list[tuple[range, float]]:
    """A sentence stands alone, and so does a line of output: a hit, a path or a message."""
    if quote.passage.kind in (*WORDS, OUTPUT):
        return [(range(at, at + 1), 1) for at, line in enumerate(quote.lines) if not line[:1].isspace()]
    code = list(map(code_of, quote.lines))
    declared = [(block, _DECLARATION) for block in blocks.declarations(code)]
    return declared + [(block, 1) for block in blocks.passages(code)]


def _offers(quotes: list[Quote], wanted: dict[str, float], names: Names) -> list[_Offer]:
    offers = []
    for order, quote in enumerate(quotes):
        for block, tells in _blocks(quote) if len(quote.chosen) < len(quote.lines) else []:
            lines = quote.lines[block.start : block.stop]
            if max(map(len, lines)) > _LONGEST_LINE or not quote.barred.isdisjoint(block):
                continue
            if held := [name for name in dict.fromkeys(names.of("\n".join(lines))) if name in wanted]:
                cost = sum([len(line.strip()) + 2 for line in lines]) + _BLOCK_CHARS
                offers.append((order, block.start, block.stop, cost, tells / cost, held))
    return offers


def _show_names(quotes: list[Quote], offers: list[_Offer], wanted: dict[str, float]) -> None:
    """Choose twice: the second time only in the sources that turned out to be worth a heading."""
    surplus: dict[object, float] = defaultdict(float)
    for (order, _, _, cost, *_), rate in _best(offers, dict(wanted)):
        surplus[quotes[order].source] += (rate / WORTH - 1) * cost
    sources = {None, *(quote.source for quote in quotes if quote.chosen)}
    sources |= {source for source, chars in surplus.items() if chars >= _HEADING_CHARS}
    room = _MOST_CHARS
    offers = [offer for offer in offers if quotes[offer[0]].source in sources]
    for (order, start, stop, cost, *_), _ in _best(offers, wanted):
        if (room := room - cost) < 0:
            break
        quotes[order].chosen.update(range(start, stop))


def _best(offers: list[_Offer], wanted: dict[str, float]) -> list[tuple[_Offer, float]]:
    """Take the block that shows the most interest for its length, until none is worth its place."""

    def rate(offer: _Offer) -> float:
        return offer[4] * sum([wanted.get(name, 0) for name in offer[5]])

    heap = [(-rate(offer), offer) for offer in offers]
    heapq.heapify(heap)
    taken = []
    while heap and -heap[0][0] >= WORTH:
        before, offer = heapq.heappop(heap)
        if (now := rate(offer)) < -before:
            heapq.heappush(heap, (-now, offer))
            continue
        taken.append((offer, now))
        for name in offer[5]:
            wanted.pop(name, None)
    return taken


def _add_owners(quote: Quote) -> None:
    """A passage must not seem to belong to the declaration that happens to be shown above it."""
    code = list(map(code_of, quote.lines))
    declared = {block.start: block for block in blocks.declarations(code)}
    owner: range | None = None
    for at in range(max(quote.chosen) + 1):
        inside = owner is not None and blocks.indent(code[at]) > blocks.indent(code[owner.start])
        if at in declared and not (inside and at in quote.chosen):
            owner = declared[at]
        elif owner and inside and at in quote.chosen and quote.barred.isdisjoint(owner):
            quote.chosen.update(owner)
            owner = declared.get(at, owner)


def _close_gaps(quote: Quote) -> None:
    """A gap that hides no more than its marker takes is not made."""
    edges = [-1, *sorted(quote.chosen), len(quote.lines)] if quote.chosen else []
    for before, after in pairwise(edges):
        gap = range(before + 1, after)
        if len(gap) < 3 and quote.barred.isdisjoint(gap) and sum(len(quote.lines[at]) for at in gap) <= 3:
            quote.chosen.update(gap)
