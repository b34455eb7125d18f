"""Lines that look routine but for their words: one `Copying x: Read-only file system` among many copies."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import accumulate, chain

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.classify import without_parameters
from sift_cli.formats.log.reading import CROWD, Learned, Reading

_CHECKED = k.ACTIVITIES | {k.PASSED, k.REQUEST, k.REFRESH}
_FEWEST_STEPS, _FEWEST_COMPARED = 3, 12
_SENTENCE = 3  # more words than this
_AROUND_WORDS = ('"', " (", " [", ") ", "] ", ": ", ", ", ". ", "; ", "! ")
_USUAL, _MOST_ODD = 0.01, 0.03  # shares of the lines of a kind


def odd_routine(log: Reading) -> Learned:
    """A line is noise only if all of it is, so one with more words of its own than the others isn't."""
    rows = log.rows_of(*_CHECKED)
    if min(map(log.crowd.__getitem__, rows), default=CROWD) >= CROWD:
        return {}
    kinds, own_kinds, templates = log.kinds, log.own_kinds, log.templates
    groups: dict[str, dict[int, list[int]]] = {kind: defaultdict(list) for kind in _CHECKED}
    for row in rows:
        if kinds[row] == own_kinds[row]:
            groups[kinds[row]][templates[row]].append(row)
    return {
        row: k.PLAIN
        for kind, each in groups.items()
        if each
        for row in _odd_rows(log, kind, [*each.values()])
    }


def _odd_rows(log: Reading, kind: str, groups: list[list[int]]) -> list[int]:
    """`groups` are the rows of each template."""
    total = sum(map(len, groups))
    if kind in k.ACTIVITIES and total < (CROWD if kind == k.STEP else _FEWEST_STEPS):
        return [row for rows in groups for row in rows]
    if total < _FEWEST_COMPARED or min(map(len, groups)) >= CROWD:
        return []
    if len(groups) * 3 > total and _are_sentences(log, groups):
        return []
    ranked = sorted(zip(_own_words(log, groups, total), groups, strict=True), reverse=True)
    beyond = accumulate([len(rows) for _, rows in ranked])
    usual = next(
        own for (own, _), count in zip(ranked, beyond, strict=True) if count > max(1, total * _MOST_ODD)
    )
    if usual > (1 if kind == k.PASSED else 2):
        return []  # they are sentences, and some are longer
    odd = {row for own, rows in ranked if own > usual and len(rows) < CROWD for row in rows}
    # Several passes in a row with words of their own are a suite that is named in sentences.
    return [row for row in odd if kind != k.PASSED or odd.isdisjoint((row - 1, row + 1))]


def _are_sentences(log: Reading, groups: list[list[int]]) -> bool:
    sample = [log.bodies[rows[0]].split() for rows in groups[:: len(groups) // 7 + 1]]
    return min([sum(map(str.isalpha, words)) for words in sample]) > _SENTENCE


def _own_words(log: Reading, groups: list[list[int]], total: int) -> list[int]:
    """How many words a line of each group has that few lines of any group have."""
    text = without_parameters("\n".join([log.bodies[rows[0]] + " " for rows in groups]))
    for mark in _AROUND_WORDS:
        text = text.replace(mark, " ")
    words = [list(filter(str.isalpha, line.split())) for line in text.split("\n")]
    uses = Counter(chain.from_iterable(words))
    for rows, each in zip(groups, words, strict=True):
        if len(rows) > 1:
            uses.update(dict.fromkeys(each, len(rows) - 1))
    least = max(CROWD, total * _USUAL)
    usual = {word for word, count in uses.items() if count >= least} & log.frequent
    return [len(each) - sum(map(usual.__contains__, each)) for each in words]
