"""Which passages answer a query."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from math import exp

from sift_cli.core.ranking import Query
from sift_cli.formats.text.blocks import CODE, PROSE, Block
from sift_cli.formats.text.passages import Passage

# How much a match counts for a passage when it is in that other place.
_PARAGRAPH = 2.0
_PREVIOUS_SENTENCE = 0.25
_NEXT_SENTENCE = 0.1
_PARENT = 1.5
_PREVIOUS_PARAGRAPH = 1.0
_NEXT_PARAGRAPH = 0.4
_FADING = 0.7  # with each paragraph further back
_EXACT = 0.6  # an id or a phrase, against the best match of words

_CAVEATS = ("Note", "NOTE", "Warning", "WARNING", "Caution", "However", "But ", "Otherwise", "Unless")
_BACK_REFERENCES = ("This ", "These ")
_FIRST, _NEXT = ("First,", "Firstly"), ("Second,", "Secondly", "Third,", "Thirdly", "Finally,")
_LONGEST_SERIES = 30  # passages
_MIN_ODDS = 0.75  # below 1, since a miss costs a turn as well as the whole text
_GOOD_MATCH = 0.45  # of the best score
_WEAK_MATCH = 0.22
_SHORT_VIEW = 5000  # characters
_WHOLE_BLOCK = 1000
_GAP_CHARS, _SHORT_GAP = 40, 400


def weigh(passages: list[Passage], query: Query, exact: list[list[int]], structured: bool) -> list[float]:
    """An answer often lacks the query's words, which stand in the text around it or above it.

    `exact` lists the passages that hold each of the query's ids and phrases.
    """
    own = query.evidence([passage.text for passage in passages])
    texts: dict[Block, list[str]] = defaultdict(list)
    for passage in passages:
        texts[passage.block].append(passage.text)
    whole = dict(zip(texts, query.evidence([" ".join(parts) for parts in texts.values()]), strict=True))
    best = max(own) or 1
    for holders in filter(None, exact):
        bonus = _EXACT * best / len(holders) ** 0.5
        for index in holders:
            own[index] += bonus
        for block in {passages[index].block for index in holders}:
            whole[block] += bonus

    around = {block: _PARAGRAPH * score for block, score in whole.items()}
    carried = 0.0
    for previous, block in pairwise(whole):
        if block.parent:
            around[block] += _PARENT * whole[block.parent]
        if structured and block.section is previous.section:
            carried = max(_PREVIOUS_PARAGRAPH * whole[previous], _FADING * carried)
            around[block] += carried
            around[previous] += _NEXT_PARAGRAPH * whole[block]
        else:
            carried = 0
    scores = [score + around[passage.block] for passage, score in zip(passages, own, strict=True)]
    for index in range(1, len(passages)):
        if passages[index - 1].block is passages[index].block:
            scores[index] += _PREVIOUS_SENTENCE * own[index - 1]
            scores[index - 1] += _NEXT_SENTENCE * own[index]
    return scores


def likely_answers(passages: list[Passage], scores: list[float]) -> list[int]:
    """A passage is worth its tokens if its chance of being the answer is near its share of the text.

    So one clear answer gives a short view, and doubt a longer one.
    """
    best = max(scores)
    doubt = 0.5 + best / 10  # the lead that makes a passage e times as likely
    odds = [exp((score - best) / doubt) for score in scores]
    sizes = [len(passage.text) + _GAP_CHARS for passage in passages]
    bar = _MIN_ODDS * sum(odds) / sum(sizes)
    return [index for index, size in enumerate(sizes) if odds[index] >= bar * size]


def on_topic(passages: list[Passage], scores: list[float]) -> list[int]:
    """A task needs more than one fact, so every paragraph that comes near the best match stays.

    Weaker matches stay too while the view is short.
    """
    best = max(scores)
    members: dict[Block, list[int]] = defaultdict(list)
    for index, passage in enumerate(passages):
        members[passage.block].append(index)
    room = min(_SHORT_VIEW, sum([len(passage.text) for passage in passages]) // 4)
    chosen: set[int] = set()
    for index in sorted(range(len(scores)), key=lambda index: -scores[index]):
        if scores[index] < best * (_WEAK_MATCH if room > 0 else _GOOD_MATCH):
            break
        if index not in chosen:
            group = members[passages[index].block]
            if len(group) > 12 or sum([len(passages[at].text) for at in group]) > _WHOLE_BLOCK:
                group = [index]
            chosen.update(group)
            room -= sum([len(passages[at].text) for at in group])
    return sorted(chosen | _rest_of_sections(passages, chosen) | _between(passages, sorted(chosen)))


def _between(passages: list[Passage], chosen: list[int]) -> set[int]:
    """A few sentences between two matches of one section are on their topic."""
    near = [
        range(a + 1, b) for a, b in pairwise(chosen) if passages[a].block.section is passages[b].block.section
    ]
    return {at for gap in near if sum([len(passages[at].text) for at in gap]) <= _SHORT_GAP for at in gap}


def _rest_of_sections(passages: list[Passage], chosen: set[int]) -> set[int]:
    """A section that mostly matches is about the query, and so are its other sentences."""
    sections: dict[Block | None, list[int]] = defaultdict(list)
    for index, passage in enumerate(passages):
        sections[passage.block.section].append(index)
    rest: set[int] = set()
    for heading, members in sections.items():
        sizes = {index: len(passages[index].text) for index in members}
        left = sum([size for index, size in sizes.items() if index not in chosen])
        if heading and left <= min(_SHORT_VIEW / 2, sum(sizes.values()) / 2):
            rest.update(members)
    return rest


def with_companions(passages: list[Passage], scores: list[float], chosen: set[int]) -> set[int]:
    """Add the code after a sentence and the sentence before code, what a colon, a heading or a term
    announces, a caveat, a sentence that refers back, the second point after a first, and a short passage
    between two chosen ones.

    Each gets nearly its partner's score.
    """
    added = set()
    for index in sorted(chosen):
        passage, block = passages[index], passages[index].block
        partners = []
        if block.kind == CODE and index and passages[index - 1].block.kind == PROSE:
            partners.append(index - 1)
        if index + 1 < len(passages):
            following = passages[index + 1]
            announces = passage.text.rstrip().endswith((":", "：")) or following.block.parent is block
            example = following.block.kind == CODE and following.block.start != block.start
            bridges = index + 2 in chosen and len(following.text) < 3 * _GAP_CHARS
            if announces or example or bridges or following.text.startswith(_CAVEATS + _BACK_REFERENCES):
                partners.append(index + 1)
        if passage.text.startswith(_FIRST):
            below = range(index + 1, min(len(passages), index + _LONGEST_SERIES))
            same = [at for at in below if passages[at].block.section is block.section]
            partners += [at for at in same if passages[at].text.startswith(_NEXT)]
        for partner in partners:
            scores[partner] = max(scores[partner], scores[index] * 0.9)
        added.update(partners)
    return chosen | added
