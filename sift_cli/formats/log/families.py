"""In a long log, a name recurs often enough to pass for wording. Families group lines in spite of that."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import chain

from sift_cli.formats.log.reading import CROWD, Reading

_ONE_IN = 100  # a word on fewer lines than one in this many is taken for a name
_MOST_COMPARED, _LONGEST_COMPARED = 2000, 20  # templates, and words in one


def large_families(log: Reading, least: int) -> dict[int, object]:
    """The family of each template that differs from `least` or more other lines only in names."""
    words_of = dict(zip(log.templates, map(log.words.__getitem__, log.shapes), strict=True))
    crowd_of = dict(zip(log.templates, log.crowd, strict=True))
    uses = Counter(chain.from_iterable([words for each, words in words_of.items() if crowd_of[each] <= 1]))
    for template, words in words_of.items():
        for word in set(words) if (crowd := crowd_of[template]) > 1 else ():
            uses[word] += crowd
    wording = {word for word, count in uses.items() if count * _ONE_IN >= len(log.rows)} & log.frequent
    names = (
        _interchangeable([words for template, words in words_of.items() if crowd_of[template] > 1]) & wording
    )
    names -= log.alarms
    wording -= names
    family_of: dict[int, object] = {}
    sizes: Counter[object] = Counter()
    for template, words in words_of.items():
        constant, named = tuple(filter(wording.__contains__, words)), sum(map(names.__contains__, words))
        if 2 * (len(constant) + named) >= len(words):
            family_of[template] = family = len(words), named, constant
            sizes[family] += crowd_of[template]
    return {template: family for template, family in family_of.items() if sizes[family] >= least}


def _interchangeable(lines: list[list[str]]) -> set[str]:
    """The words of which many take turns in one place of otherwise equal lines."""
    places: dict[object, set[str]] = defaultdict(set)
    for words in lines[:_MOST_COMPARED]:
        for at, word in enumerate(words if len(words) <= _LONGEST_COMPARED else ()):
            places[at, *words[:at], *words[at + 1 :]].add(word)
    return {word for words in places.values() if len(words) >= CROWD for word in words}
