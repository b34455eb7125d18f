"""What a reader needs when there is no query to go by, and what merely repeats."""

from __future__ import annotations

from collections import Counter
from math import log

from sift_cli.core.patterns import lazy
from sift_cli.formats.text.blocks import HEADING, PROSE, TABLE, Block
from sift_cli.formats.text.passages import Passage

_PUNCTUATION = ".,;:!\"'“”‘’*()。，！"
_FILLERS = frozenset(["a", "an", "the", "also", "just", "very", "really", "again", "please", ""])
_SHORTEST_REPEAT = 50  # "Default: none." says something new under each option
_DIGITS = dict.fromkeys(map(ord, "0123456789"))
_CAUTION = lazy(
    r"\b(?:must|never|warning|caution|important|deprecated|breaking|security|required|do not|don't"
    r"|cannot|error|failed|fatal)\b"
)
_DECORATION = lazy(r"\[?!\[|<(?:img|a|p align)\b|\[[^\]]{1,80}\]: http")  # badges, logos, link targets
_SAMPLED = 4000


def repeats(passages: list[Passage]) -> dict[int, int]:
    """Each passage that says what an earlier one did, and that one.

    Only case, spacing, punctuation and filler words may differ: a number or a "not" is a new fact. So is
    the same sentence under another option or function, or under a second heading.
    """
    seen: dict[tuple[str, Block | None], list[int]] = {}
    found = {}
    for index, passage in enumerate(passages):
        block = passage.block
        if block.kind != PROSE:
            continue
        words = [word.strip(_PUNCTUATION) for word in passage.text.split()]
        # Case matters in flags and names.
        words = [word.lower() if word.isalpha() and len(word) > 1 else word for word in words]
        wording = " ".join([word for word in words if word not in _FILLERS])
        term = block.parent if block.parent is not block.section else None
        earlier = seen.setdefault((wording, term), [])
        if earlier:
            long = len(wording.encode("utf-8", "replace")) >= _SHORTEST_REPEAT
            boilerplate = len(earlier) > 1 or passages[earlier[0]].block.section is block.section
            if earlier[-1] == index - 1 or (long and boilerplate):
                found[index] = earlier[0]
        earlier.append(index)
    return found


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
