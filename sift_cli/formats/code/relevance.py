"""The parts of a source file that a query is about."""

from __future__ import annotations

from heapq import nlargest

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA, NAME, Unit
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.nesting import Nesting
from sift_cli.formats.code.outline import COMMENT, FUNCTION, Part

_IDENTIFIER = lazy(r"[\w$]+")
_ATTRIBUTES = ("@", "#[", "[", "template")
_LEADERS = 3
_LONGEST_UNNAMED = 200  # rows; of a longer part only the matching blocks stay, unless the query names it
_MOST_USES = 8


class Passage:
    """A function with the comment above it, a literal, or a comment."""

    def __init__(self, part: Part, start: int, lines: list[str], owner: str) -> None:
        self.part = part
        self.name = part.name.lower() if part.role == FUNCTION else ""
        self.rows = range(start, part.last + 1)
        self.text = "\n".join([owner, part.name, part.name, *lines[start : part.last + 1]])
        self.score = 0.0
        self.named = False


def units(folding: Folding, nesting: Nesting, query: Query) -> list[Unit]:
    passages = _passages(folding)
    _score(passages, query)
    ranked = [passage for passage in nlargest(40, passages, key=_by_score) if passage.score > 0]
    if not ranked:
        return []
    best = ranked[0].score
    leaders = [passage for passage in ranked[:_LEADERS] if passage.score >= best * 0.6]
    leaders += [passage for passage in ranked if passage.named and passage not in leaders]
    found: list[Unit] = []
    for leader in leaders:
        found += _whole(leader, NAME, 20 + leader.score, nesting, query)
        found += _uses(leader, nesting)
    _credit_neighbours(leaders, passages)
    for passage in nlargest(40, passages, key=_by_score):
        if passage not in leaders and passage.score >= min(best, 1.5) * 0.4:
            found += _whole(passage, EXTRA, passage.score, nesting, query)
    return found + _mentions(nesting, query)


def _by_score(passage: Passage) -> float:
    return passage.score


def _passages(folding: Folding) -> list[Passage]:
    lines = folding.lines
    owners = [""] * len(lines)
    for part in folding.types:
        owners[part.first : part.last + 1] = [part.name] * len(part)
    comments = {block.last: block for block in folding.comments}
    heads = {part.head for part in folding.functions}
    passages = []
    for part in [*folding.functions, *folding.data]:
        above = part.first - 1
        while above > max(0, part.first - 6) and lines[above].lstrip().startswith(_ATTRIBUTES):
            above -= 1
        if above > 0 and not lines[above].strip() and lines[above - 1].endswith("*/"):
            above -= 1
        doc = comments.pop(above, None)
        passages.append(Passage(part, doc.first if doc else above + 1, lines, owners[part.first]))
    for block in comments.values():
        if block.first - 1 not in heads and block.first not in folding.licence:
            declared = Part(COMMENT, "", block.first, block.first, min(block.last + 1, len(lines) - 1), True)
            passages.append(Passage(declared, block.first, lines, owners[block.first]))
    return passages


def _score(passages: list[Passage], query: Query) -> None:
    wanted = set(query.terms)
    words = set(_IDENTIFIER.findall(query.text.lower()))
    exact = set(_IDENTIFIER.findall(" ".join(query.exact)))
    for passage, score in zip(passages, query.scores([passage.text for passage in passages]), strict=True):
        # What a function does outweighs what is said about it.
        passage.score = score * (0.75 if passage.part.role == COMMENT else 1)
        if passage.name and score:
            name = terms(passage.part.name)
            passage.score += 0.3 * sum(term in wanted for term in name) / max(2, len(name))
            passage.named = passage.name in exact or f"{passage.name}(" in query.text.lower()
            passage.score += 2 if passage.named else 0.3 * (passage.name in words)


def _credit_neighbours(leaders: list[Passage], passages: list[Passage]) -> None:
    """An answer often goes on in what the best functions call, or in what calls them."""
    functions = [passage for passage in passages if passage.part.role == FUNCTION and passage not in leaders]
    for leader in leaders:
        used = set(_IDENTIFIER.findall(leader.text.lower()))
        callees = [passage for passage in functions if passage.name in used]
        callers = [passage for passage in functions if _names(passage.text, leader.name)]
        for group, share in ((callees, 0.5), (callers, 0.6)):
            for passage in group:
                passage.score += min(leader.score, 1.5) * share / len(group) ** 0.5


def _names(text: str, name: str) -> bool:
    return len(name) > 2 and name in (lower := text.lower()) and name in _IDENTIFIER.findall(lower)


def _whole(passage: Passage, tier: int, score: float, nesting: Nesting, query: Query) -> list[Unit]:
    """The passage with its comment. Failing that, without it, or else just its matching blocks."""
    why = "the query is about it"
    code = range(passage.part.first, passage.rows.stop)
    found = []
    if len(code) <= _LONGEST_UNNAMED or passage.named:
        found = [Unit(nesting.placed(code), tier, why, score), Unit(passage.rows, tier, why, score - 0.3)]
    if len(code) > 60 and tier == NAME:
        found += nesting.answers([row for row in code if nesting.lines[row].strip()], query)[:8]
        if passage.named:
            found += [Unit(code[at : at + 20], NAME, why, 5) for at in range(0, len(code), 20)]
    return found


def _uses(leader: Passage, nesting: Nesting) -> list[Unit]:
    rows = [row for row in nesting.rows if row not in leader.rows and _names(nesting.lines[row], leader.name)]
    if len(rows) > _MOST_USES:
        return []
    return [Unit(nesting.placed([row]), BODY, f"uses {leader.part.name}", 1) for row in rows]


def _mentions(nesting: Nesting, query: Query) -> list[Unit]:
    """Lines with an id, a path or a phrase from the query."""
    rows = [row for row in nesting.rows if query.exact_matches(nesting.lines[row])] if query.exact else []
    tier = NAME if len(rows) <= 3 * _MOST_USES else EXTRA
    return [Unit(nesting.placed([row]), tier, "matches the query", 8 * (tier == NAME)) for row in rows[:200]]
