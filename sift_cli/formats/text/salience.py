"""What a reader needs when there is no query to go by, and what merely repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import log

from sift_cli.core.patterns import lazy
from sift_cli.core.ranking import Query
from sift_cli.formats.shared.error_words import FAULT_NAMES
from sift_cli.formats.text.blocks import HEADING, PROSE, TABLE, Block
from sift_cli.formats.text.passages import Passage

_PUNCTUATION = ".,;:!\"'“”‘’*()。，！"
_FILLERS = frozenset(["a", "an", "the", "also", "just", "very", "really", "again", "please", ""])
_SHORTEST_REPEAT = 50  # "Default: none." says something new under each option
_DIGITS = dict.fromkeys(map(ord, "0123456789"))
_CAUTION = lazy(
    r"\b(?:must|never|warning|caution|important|deprecated|breaking|security|required|do not|don't"
    rf"|cannot|{'|'.join(FAULT_NAMES)})\b"
)
_DECORATION = lazy(r"\[?!\[|<(?:img|a|p align)\b|\[[^\]]{1,80}\]: http")  # badges, logos, link targets
_WARNING_STEMS = ("arning", "ARNING", "aution", "eprecated", "must not")
_SAMPLED = 4000
_GOOD_MATCH = 0.6
_URGENT_SHARE = 0.3


def repeats(passages: list[Passage], among: Iterable[int]) -> set[int]:
    """The passages that say what an earlier one did.

    Only case, spacing, punctuation and filler words may differ: a number or a "not" is a new fact. So is
    the same sentence under another option or function, or under a second heading.
    """
    seen: dict[tuple[str, Block | None], list[int]] = {}
    found = set()
    wordings = cache(_plain_word)
    for index in among:
        block = passages[index].block
        if block.kind != PROSE:
            continue
        wording = " ".join(filter(None, map(wordings, passages[index].text.split())))
        term = block.parent if block.parent is not block.section else None
        earlier = seen.setdefault((wording, term), [])
        if earlier:
            long = len(wording.encode("utf-8", "replace")) >= _SHORTEST_REPEAT
            boilerplate = len(earlier) > 1 or passages[earlier[0]].block.section is block.section
            if earlier[-1] == index - 1 or (long and boilerplate):
                found.add(index)
        earlier.append(index)
    return found


def _plain_word(word: str) -> str:
    word = word.strip(_PUNCTUATION)
    if word.isalpha() and len(word) > 1:  # case matters in flags and names
        word = word.lower()
    return "" if word in _FILLERS else word


def promising(rows: list[str], blocks: list[Block], query: Query, room: float) -> list[Block]:
    """Of a text far longer than `room` characters: the start, the end, warnings and the best matches."""
    texts = ["\n".join(rows[block.start : block.end]) for block in blocks]
    everywhere = range(len(blocks))
    matches = query.scores(texts) if query else []
    best = sorted(range(len(matches)), key=lambda at: -matches[at])
    warnings = (at for at in everywhere if any(map(texts[at].__contains__, _WARNING_STEMS)))
    chosen: set[int] = set()
    for candidates, left in (
        (everywhere, 6 * room),
        (everywhere[::-1], room / 4),
        (warnings, room),
        (best, room),
    ):
        for at in candidates:
            chosen.add(at)
            if (left := left - len(texts[at])) < 0:
                break
    return [blocks[at] for at in sorted(chosen)]


def in_reading_order(passages: list[Passage], query: Query, room: float) -> list[Passage]:
    """For a text that nearly fits: whole paragraphs from the top, after the few that must not be missed."""
    matches = query.scores([passage.text for passage in passages])
    sizes: Counter[Block] = Counter()
    urgency: dict[Block, float] = {}
    for index, (passage, match) in enumerate(zip(passages, matches, strict=True)):
        block = passage.block
        sizes[block] += len(passage.text)
        opens = index > 0 and passages[index - 1].block is block.section
        own = 1 + match if match > _GOOD_MATCH else 1 if _CAUTION.search(passage.text.lower()) else 0
        urgency[block] = max(urgency.get(block, 0), own, 0.5 if opens else 0)
    urgency[passages[-1].block] = float("inf")
    first = set()
    room *= _URGENT_SHARE
    for block in sorted(urgency, key=lambda block: -urgency[block]):
        if urgency[block] and sizes[block] <= room:
            first.add(block)
            room -= sizes[block]
    return sorted(passages, key=lambda passage: passage.block not in first)


def weigh(passages: list[Passage]) -> list[float]:
    """Openings, warnings and the document's own subject count for, and look-alikes against."""
    subject = _subject_words(passages)
    shapes: Counter[str] = Counter()
    scores = []
    block: Block | None = None
    in_block = in_section = 0
    for index, passage in enumerate(passages):
        if passage.block is block:
            in_block += 1
        else:
            block, in_block = passage.block, 0
            in_section = 0 if block.kind == HEADING else in_section + 1
        lower = passage.text.lower()
        words = lower.split()
        shape = lower.translate(_DIGITS)
        score = 3 / (1 + index / 20) + 1 / (len(passages) - index) + 1 - index / len(passages)
        score += 1 / (1 + in_block) + 1 / max(1, in_section)
        score += 0.5 * min(1, len(subject.intersection(words)) / 4)
        if _CAUTION.search(lower):
            score += 0.7
        if _DECORATION.match(lower):
            score, in_section = 0, in_section if in_block else in_section - 1
        elif in_section == 1 and not in_block:
            score += 1
        else:
            score -= log(1 + shapes[shape]) + (0.3 if block.kind == TABLE else 0)
        shapes[shape] += 1
        scores.append(score)
    return scores


def _subject_words(passages: list[Passage]) -> set[str]:
    """The most frequent long words; short ones are grammar in most languages."""
    sample = passages[:: len(passages) // _SAMPLED + 1]
    counts = Counter(
        word for passage in sample for word in set(passage.text.lower().split()) if len(word) > 5
    )
    return {word for word, _ in counts.most_common(40)}
