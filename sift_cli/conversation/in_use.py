"""Choose the lines that a digest quotes of older text: those that show what the names in use are.

A name is in use if it was mentioned lately, by many passages, or by the assistant itself. The line that
shows it best is its declaration, or else a place where it is used.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from itertools import pairwise

from sift_cli.conversation.names import Names, stems
from sift_cli.conversation.passages import EDIT, OUTPUT, PROMPT, READ, REPORT, Passage
from sift_cli.conversation.quotes import LONGEST_PASSAGE, Quote, bare, code_of, file_names, quotes_of
from sift_cli.core.patterns import lazy

# The interest that one mention gives a name. It shrinks with age, and grows little with repeats.
_OWN_MENTION = 3  # by the user or the assistant
_MENTION = {READ: 1.7, REPORT: 1, OUTPUT: 0.15}
_DECAY, _REPEATS = 0.7, 0.25
_IN_AN_EDITED_FILE = 0.5  # which the agent tends to read again anyway
# The more names there are, the less likely is each.
_USUAL_NAMES, _CROWDING = 500, 0.4

WORTH = 0.0013  # the least interest for each character quoted
_DECLARATION, _FRAGMENT = 2.5, 0.7  # how much such a line tells, beside others
_LINE_CHARS, _HEADING_CHARS = 12, 250  # what a line and a heading cost their reader
_MOST_CHARS = 24000
_LONGEST_LINE = 400

_MODIFIERS = r"(?:(?:export|default|pub|public|private|protected|static|abstract|async) )*"
_BODIES = "def|class|func|function|fn|interface|struct|enum|trait|impl|type"
_DECLARES = lazy(rf"{_MODIFIERS}(?:{_BODIES}|import|from|(?<=export )const) ")
_OPENS = lazy(rf"(?: ?{_MODIFIERS}(?:{_BODIES}|const|var)|\s{{,4}}{_MODIFIERS}(?:def|fn)) ")
_IS_FRAGMENT = lazy(r"(?:if|else|elif|for|while|return|case)\b|[?:|&})\]]")

# A line on offer: its quote's number and its own, what a unit of interest is worth there, and its names.
_Offer = tuple[int, int, float, list[str]]


def chosen_quotes(passages: list[Passage], quotable: set[Passage], shown: str) -> list[Quote]:
    """Oldest first. The digest holds `shown` in any case, and quotes only what is `quotable`."""
    quotes = quotes_of([passage for passage in passages if passage in quotable])
    names = Names()
    wanted = _interest(passages, names)
    for name in names.of("\n".join([shown, *[quote.lines[at] for quote in quotes for at in quote.chosen]])):
        wanted.pop(name, None)
    _show_names(quotes, _offers(quotes, wanted, names), wanted)
    for quote in quotes:
        if quote.passage.files:
            _add_owners(quote)
        _close_gaps(quote)
    return [quote for quote in reversed(quotes) if quote.chosen]


def _interest(passages: list[Passage], names: Names) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    edited = {name for passage in passages if passage.kind == EDIT for name in file_names(passage)}
    for passage in passages:
        weight = _MENTION.get(passage.kind, _OWN_MENTION) / (1 + passage.age) ** _DECAY
        if passage.kind == READ and not edited.isdisjoint(file_names(passage)):
            weight *= _IN_AN_EDITED_FILE
        for name, count in Counter(names.of(passage.text[:LONGEST_PASSAGE])).items():
            found[name] += weight * count**_REPEATS
    asked = set(stems("\n".join([passage.text for passage in passages if passage.kind == PROMPT])))
    crowding = (_USUAL_NAMES / max(1, len(found))) ** _CROWDING
    # One that is made of the user's words counts double.
    return {name: value * crowding * (1 + _share(stems(name), asked)) for name, value in found.items()}


def _share(words: list[str], among: set[str]) -> float:
    return len([word for word in words if word in among]) / max(1, len(words))


def _offers(quotes: list[Quote], wanted: dict[str, float], names: Names) -> list[_Offer]:
    offers = []
    for order, quote in enumerate(quotes):
        for at, line in enumerate(quote.lines):
            if len(line) > _LONGEST_LINE or at in quote.chosen or at in quote.barred:
                continue
            if held := [name for name in dict.fromkeys(names.of(line)) if name in wanted]:
                code = bare(line)
                tells = (
                    _DECLARATION if _DECLARES.match(code) else _FRAGMENT if _IS_FRAGMENT.match(code) else 1
                )
                offers.append((order, at, tells / _cost(line), held))
    return offers


def _cost(line: str) -> int:
    return len(line.strip()) + _LINE_CHARS


def _show_names(quotes: list[Quote], offers: list[_Offer], wanted: dict[str, float]) -> None:
    """Choose twice: the second time only in the sources that turned out to be worth a heading."""
    surplus: dict[object, float] = defaultdict(float)
    for order, at, rate in _best_lines(offers, dict(wanted)):
        surplus[quotes[order].source] += (rate / WORTH - 1) * _cost(quotes[order].lines[at])
    sources = {None, *(quote.source for quote in quotes if quote.chosen)}
    sources |= {source for source, chars in surplus.items() if chars >= _HEADING_CHARS}
    room = _MOST_CHARS
    for order, at, _ in _best_lines(
        [offer for offer in offers if quotes[offer[0]].source in sources], wanted
    ):
        if (room := room - len(quotes[order].lines[at])) < 0:
            break
        quotes[order].chosen.add(at)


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
        code = code_of(quote.lines[at])
        if _OPENS.match(code):
            owner = at
        elif owner is not None and at in quote.chosen and code[:1].isspace() and owner not in quote.barred:
            quote.chosen.add(owner)


def _close_gaps(quote: Quote) -> None:
    """A gap that hides no more than its marker takes is not made."""
    edges = [-1, *sorted(quote.chosen), len(quote.lines)] if quote.chosen else []
    for before, after in pairwise(edges):
        gap = range(before + 1, after)
        if len(gap) < 3 and quote.barred.isdisjoint(gap) and sum(len(quote.lines[at]) for at in gap) <= 3:
            quote.chosen.update(gap)
