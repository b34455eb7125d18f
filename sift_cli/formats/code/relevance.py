"""The parts of a source file that a query is about."""

from __future__ import annotations

from heapq import nlargest

from sift_cli.core.patterns import lazy, positions
from sift_cli.core.plan import BODY, EXTRA, NAME, Unit
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.code.folding import Folding
from sift_cli.formats.code.nesting import Nesting
from sift_cli.formats.code.outline import COMMENT, FUNCTION, Part

_IDENTIFIER = lazy(r"[\w$]+")
_FIELD_SET = lazy(r"(?:\.|->|@)(\w{3,80}) = ")
_ATTRIBUTES = ("@", "#[", "[", "template")
_LEADERS = 3
_STRETCH = 600  # characters
_LONGEST_UNNAMED = 300  # rows; of a longer part only the matching blocks stay, unless the query names it
_MOST_USES = 8


class Passage:
    """A function with the comment above it, a literal, or a comment."""

    def __init__(self, part: Part, start: int, lines: list[str], owner: str) -> None:
        self.part = part
        self.name = part.name.lower() if part.role == FUNCTION else ""
        self.rows = range(start, part.last + 1)
        self.text = "\n".join([owner, part.name, part.name, *lines[start : part.last + 1]])
        self.code = "\n".join(lines[part.head + 1 : part.last + 1]).lower()
        self.score = 0.0
        self.named = False


def units(folding: Folding, nesting: Nesting, query: Query) -> list[Unit]:
    passages = _passages(folding)
    _score(passages, query)
    ranked = [passage for passage in nlargest(40, passages, key=_by_score) if passage.score > 0]
    if not ranked:
        return []
    best = min(ranked[0].score, 2 if ranked[0].named else 1.2)
    comments = [passage for passage in ranked if passage.part.role == COMMENT]
    code = [passage for passage in ranked if passage.part.role != COMMENT]
    leaders = [passage for passage in code[:_LEADERS] + comments[:2] if passage.score >= best * _bar(passage)]
    leaders += [passage for passage in ranked if passage.named and passage not in leaders]
    found: list[Unit] = []
    for leader in leaders:
        found += _whole(leader, NAME, 20 + leader.score, nesting, query)
        found += _uses(leader, nesting)
    _credit_neighbours(leaders, passages)
    for passage in nlargest(40, passages, key=_by_score):
        if passage not in leaders and passage.score >= min(best, 1.2) * 0.55:
            found += _whole(passage, EXTRA, passage.score, nesting, query)
    return found + _mentions(nesting, query)


def _bar(passage: Passage) -> float:
    """The share of the best score that earns a passage its length."""
    return 0.6 if len(passage.rows) < 60 else 0.8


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
    texts = [passage.text for passage in passages]
    # Lines with an exact match always stay. Here one only adds weight, lest it crowd out the other words.
    loose = Query(query.text)
    loose.exact = []
    holders = {index for index, text in enumerate(texts) if query.exact and query.exact_matches(text)}
    for index, score in enumerate(_best_stretches(texts, loose)):
        passage = passages[index]
        if index in holders:
            score += 0.4
        # What a function does outweighs what is said about it.
        passage.score = score * (0.75 if passage.part.role == COMMENT else 1)
        if passage.name:
            name = terms(passage.part.name)
            passage.score += 0.3 * sum(term in wanted for term in name) / max(2, len(name))
            passage.named = passage.name in exact or f"{passage.name}(" in query.text.lower()
            if passage.named:
                passage.score += 2
            elif passage.name in words and score > 0:
                passage.score += 0.3


def _best_stretches(texts: list[str], query: Query) -> list[float]:
    """Each text's score, or that of its best stretch: one branch of a long function may be the answer."""
    owners, documents = list(range(len(texts))), list(texts)
    for index, text in enumerate(texts):
        if len(text) > 2 * _STRETCH:
            lines = text.split("\n")
            step = len(lines) * _STRETCH // len(text) + 1
            for at in range(0, len(lines), step):
                owners.append(index)
                documents.append("\n".join(lines[at : at + step]))
    best = [0.0] * len(texts)
    for index, score in zip(owners, query.scores(documents), strict=True):
        best[index] = max(best[index], score)
    return best


def _credit_neighbours(leaders: list[Passage], passages: list[Passage]) -> None:
    """An answer often goes on in what the best functions call, or in what calls them."""
    functions = [passage for passage in passages if passage.part.role == FUNCTION and passage not in leaders]
    for leader in [leader for leader in leaders if leader.part.role != COMMENT]:
        callees = [passage for passage in functions if _refers(leader.code, passage.name)]
        # A setter takes effect where its field is read.
        names = {leader.name, *(_FIELD_SET.findall(leader.code) if len(leader.part) < 8 else ())}
        callers = [passage for passage in functions if any(_refers(passage.code, name) for name in names)]
        for group in (callees, callers):
            for passage in group:
                passage.score += min(leader.score, 1.2) * 0.6 / len(group) ** 0.75


def _refers(code: str, name: str) -> bool:
    """Whether lower-case `code` calls `name`. A long name may also be a field or a callback."""
    if len(name) < 3 or name not in code:
        return False
    for at in positions(code, name):
        before, after = code[max(0, at - 6) : at], code[at + len(name) : at + len(name) + 1]
        if _IDENTIFIER.match(before[-1:]) or _IDENTIFIER.match(after):
            continue
        # `headers.get(` is hardly a call of this file's `get`.
        own = not before.endswith(".") or before.endswith(("self.", "this."))
        if (own and after == "(") or len(name) > 8 or "_" in name:
            return True
    return False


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
    rows = [
        row
        for row in nesting.rows
        if row not in leader.rows and _refers(nesting.lines[row].lower(), leader.name)
    ]
    if len(rows) > _MOST_USES:
        return []
    return [Unit(nesting.placed([row]), BODY, f"uses {leader.part.name}", 1) for row in rows]


def _mentions(nesting: Nesting, query: Query) -> list[Unit]:
    """Lines with an id, a path or a phrase from the query."""
    rows = [row for row in nesting.rows if query.exact_matches(nesting.lines[row])] if query.exact else []
    tier, score = (NAME, 8) if len(rows) <= 3 * _MOST_USES else (EXTRA, 0)
    return [Unit(nesting.placed([row]), tier, "matches the query", score) for row in rows[:200]]
