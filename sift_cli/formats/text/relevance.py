"""Which passages answer a query."""

from __future__ import annotations

from collections import defaultdict
from math import exp

from sift_cli.core.ranking import Query
from sift_cli.formats.text.blocks import Block
from sift_cli.formats.text.passages import Passage

# How much a match counts for a passage when it is in that other place.
_PARAGRAPH = 2.0
_PREVIOUS_SENTENCE = 0.25
_NEXT_SENTENCE = 0.1
_PARENT = 1.5
_NEXT_PARAGRAPH = 0.8

_MIN_ODDS = 0.6
_TASK_CUT = 0.35
_GAP_CHARS = 40


def weigh(passages: list[Passage], query: Query, structured: bool) -> list[float]:
    """An answer often lacks the query's words, which stand in the text around it or above it."""
    own = query.evidence([passage.text for passage in passages])
    texts: dict[Block, list[str]] = defaultdict(list)
    opening: dict[Block | None, float] = {None: 0}
    for passage, score in zip(passages, own, strict=True):
        texts[passage.block].append(passage.text)
        opening.setdefault(passage.block, score)
    blocks = list(texts)
    whole = query.evidence([" ".join(parts) for parts in texts.values()])
    around = {}
    for index, block in enumerate(blocks):
        around[block] = _PARAGRAPH * whole[index] + _PARENT * opening.get(block.parent, 0)
        if structured:
            near = [at for at in (index - 1, index + 1) if 0 <= at < len(blocks)]
            near = [at for at in near if blocks[at].section is block.section]
            around[block] += _NEXT_PARAGRAPH * max([whole[at] for at in near], default=0)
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


def on_topic(scores: list[float]) -> list[int]:
    """A task needs more than one fact, so all that comes near the best match stays."""
    bar = max(scores) * _TASK_CUT
    return [index for index, score in enumerate(scores) if score >= bar]
