"""Choose what a digest quotes of older text: the declarations, calls and passages with the names in use.

A name is in use if it was mentioned lately, by many passages, or by the assistant itself. Part of a statement
is never quoted alone, since no reader could use it.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from sift_cli.conversation import blocks
from sift_cli.conversation.names import Names, stems
from sift_cli.conversation.passages import EDIT, OUTPUT, PROMPT, READ, REPORT, WORDS, Passage
from sift_cli.conversation.quotes import LONGEST_PASSAGE, Quote, code_of, file_names, quotes_of

# The interest that one mention gives a name. It shrinks with age, and grows little with repeats.
_OWN_MENTION = 5  # by the user or the assistant
_MENTION = {READ: 1.7, REPORT: 1, OUTPUT: 0.15}
_DECAY, _REPEATS = 0.7, 0.25
_IN_AN_EDITED_FILE = 0.5  # which the agent tends to read again anyway
_FETCH_CHARS, _USUAL_FETCH, _LONGEST_FETCH = 3000, 12_000, 80_000
# The more names there are, the less likely is each.
_USUAL_NAMES, _CROWDING = 500, 0.4

WORTH = 0.0014  # the least interest for each character quoted
_DECLARATION, _PASSAGE, _CALL = 1.2, 0.7, 1.0  # how much each tells of a name
_ROUNDS = 2
_LINE_CHARS = 2
_BLOCK_CHARS, _HEADING_CHARS = 12, 250  # what a cut and a heading cost their reader
_MOST_CHARS = 24000
_LONGEST_LINE = 400


class _Offer(NamedTuple):
    quote: int
    lines: list[int]
    costs: list[int]  # of every line of the quote
    tells: float
    names: list[str]


def chosen_quotes(passages: list[Passage], quotable: set[Passage], shown: str) -> list[Quote]:
    """Oldest first. The digest holds `shown` in any case, and quotes only what is `quotable`."""
    quotes = quotes_of([passage for passage in passages if passage in quotable])
    names = Names()
    wanted = _interest(passages, names)
    for name in names.of("\n".join([shown, *[quote.lines[at] for quote in quotes for at in quote.chosen]])):
        wanted.pop(name, None)
    _show_names(quotes, _offers(quotes, wanted, names), wanted)
    for quote in quotes:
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
        costs.update(dict.fromkeys(counts, cost))
    asked = set(stems("\n".join([passage.text for passage in passages if passage.kind == PROMPT])))
    crowding = (_USUAL_NAMES / max(1, len(found))) ** _CROWDING
    # One that is made of the user's words counts double.
    return {
        name: value * crowding * costs[name] * (1 + _share(stems(name), asked))
        for name, value in found.items()
    }


def _share(words: list[str], among: set[str]) -> float:
    return len([word for word in words if word in among]) / max(1, len(words))


def _blocks(quote: Quote) -> list[tuple[list[int], float]]:
    """Lines that can stand together, and how much they tell. Code comes with the declarations around it."""
    if quote.passage.kind in (*WORDS, OUTPUT):
        return [([at], 1) for at, line in enumerate(quote.lines) if blocks.stands_alone(line)]
    code = list(map(code_of, quote.lines))
    declared = blocks.declarations(code)
    owners = blocks.owners(code, declared)
    found = [(block, _DECLARATION) for block in declared]
    found += [(block, _PASSAGE) for block in blocks.passages(code)]
    found += [(block, _CALL) for block in blocks.calls(code) if owners[block.start]]
    return [(sorted({*chain(*owners[block.start]), *block}), tells) for block, tells in found]


def _offers(quotes: list[Quote], wanted: dict[str, float], names: Names) -> list[_Offer]:
    offers = []
    for order, quote in enumerate(quotes):
        if len(quote.chosen) == len(quote.lines):
            continue
        held = [[name for name in names.of(line) if name in wanted] for line in quote.lines]
        barred = quote.barred | {at for at, line in enumerate(quote.lines) if len(line) > _LONGEST_LINE}
        costs = [len(line.strip()) + _LINE_CHARS for line in quote.lines]
        for block, tells in _blocks(quote) if any(held) else []:
            if barred.isdisjoint(block) and (shown := {name: None for at in block for name in held[at]}):
                offers.append(_Offer(order, block, costs, tells, list(shown)))
    return offers


def _show_names(quotes: list[Quote], offers: list[_Offer], wanted: dict[str, float]) -> None:
    """Choose twice: the second time only in the sources that turned out to be worth a heading."""
    surplus: dict[object, float] = defaultdict(float)
    for offer, cost, rate in _best(offers, dict(wanted)):
        surplus[quotes[offer.quote].source] += (rate / WORTH - 1) * cost
    sources = {None, *(quote.source for quote in quotes if quote.chosen)}
    sources |= {source for source, chars in surplus.items() if chars >= _HEADING_CHARS}
    room = _MOST_CHARS
    for offer, cost, _ in _best([offer for offer in offers if quotes[offer.quote].source in sources], wanted):
        if (room := room - cost) < 0:
            break
        quotes[offer.quote].chosen.update(offer.lines)


def _best(offers: list[_Offer], wanted: dict[str, float]) -> Iterator[tuple[_Offer, int, float]]:
    """Take the block that shows the most interest for its cost, until none is worth its place.

    A declaration is paid for once, so a second round finds more that is worth its place under it.
    """
    taken: dict[int, set[int]] = defaultdict(set)

    def worth(offer: _Offer) -> float:
        return offer.tells * sum([wanted.get(name, 0) for name in offer.names])

    def cost(offer: _Offer) -> int:
        return _BLOCK_CHARS + sum([offer.costs[at] for at in offer.lines if at not in taken[offer.quote]])

    left = offers
    for _ in range(_ROUNDS):
        left = [offer for offer in left if worth(offer)]
        heap = [(-worth(offer) / cost(offer), order) for order, offer in enumerate(left)]
        heapq.heapify(heap)
        while heap and -heap[0][0] >= WORTH:
            before, order = heapq.heappop(heap)
            offer = left[order]
            if (rate := worth(offer) / cost(offer)) < -before:
                heapq.heappush(heap, (-rate, order))
                continue
            yield offer, cost(offer), rate
            taken[offer.quote].update(offer.lines)
            for name in offer.names:
                wanted.pop(name, None)


def _close_gaps(quote: Quote) -> None:
    """A gap that hides no more than its marker takes is not made."""
    edges = [-1, *sorted(quote.chosen), len(quote.lines)] if quote.chosen else []
    for before, after in pairwise(edges):
        gap = range(before + 1, after)
        if len(gap) < 3 and quote.barred.isdisjoint(gap) and sum(len(quote.lines[at]) for at in gap) <= 3:
            quote.chosen.update(gap)
