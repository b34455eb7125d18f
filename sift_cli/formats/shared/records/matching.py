"""The records that answer a query."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from itertools import accumulate, compress, islice
from operator import methodcaller

from sift_cli.core.patterns import lazy, lowered
from sift_cli.core.ranking import Query, terms
from sift_cli.formats.shared.records.column import BATCH
from sift_cli.formats.shared.records.questions import as_records_write

_WORD = lazy(r"[^\W_]+")
_FEW, _MANY, _SAMPLED = 25, 50, 60
_CHEAP_CHARS = 1500  # of rows that may be shown for one word
_CATEGORY = 0.25
_ROOT = 5  # letters
_MOST_HOLDERS = 1000
_BYSTANDERS = 3000
_LONG_TEXT = 4000
_TELLING = 0.6  # the evidence of a word that about half of the records hold


def matches(items: Sequence[object], query: Query, text: Callable[[object], str] = str) -> dict[int, float]:
    """The items that answer the query, scored from 0 to 2. What most of them hold tells none apart."""
    if not query or not items:
        return {}
    sample = items[:3] if len(items) <= _FEW else items[:: len(items) // _SAMPLED | 1]
    query = as_records_write(query, " ".join([text(item)[:500] for item in sample]))
    rows = range(len(items)) if len(items) <= BATCH else _shortlist(items, query, text)
    found = _scores([_excerpt(text(items[row]), query) for row in rows], query) if rows else {}
    return {rows[index]: score for index, score in found.items()}


def _shortlist(items: Sequence[object], query: Query, text: Callable[[object], str]) -> list[int]:
    """The first holders of each word and of all the common ones, and a sample to show how rare words are."""
    needles = _patterns(query)
    left = dict.fromkeys(needles, _MOST_HOLDERS)
    rows: set[int] = set()
    with_all: list[int] = []
    for start in range(0, len(items), BATCH):
        texts = list(map(text, items[start : start + BATCH]))
        lower = lowered("\n".join(texts))
        ends: list[int] = []
        for needle, pattern in needles.items():
            if hits := [hit.start() for hit in islice(pattern.finditer(lower), left[needle])]:
                ends = ends or list(accumulate([len(text) + 1 for text in texts]))
                rows.update([start + bisect_right(ends, hit) for hit in hits])
                left[needle] -= len(hits)
        common = [pattern for needle, pattern in needles.items() if not left[needle]]
        if len(common) > 1 and len(with_all) < _MOST_HOLDERS:
            with_all += [start + at for at in _holding(texts, common)]
    rows.update(with_all[:_MOST_HOLDERS])
    return sorted(rows.union(range(0, len(items), len(items) // _BYSTANDERS))) if rows else []


def _holding(texts: list[str], patterns: Iterable[re.Pattern[str]]) -> list[int]:
    found, texts = list(range(len(texts))), list(map(str.lower, texts))
    for pattern in patterns:
        hits = list(map(pattern.search, texts))
        found, texts = list(compress(found, hits)), list(compress(texts, hits))
    return found


def query_words(text: str, query: Query) -> tuple[str, ...]:
    """The query's names and words that `text` holds, as it spells them: `Europe` for `European`."""
    lower = lowered(text)
    exact = [text[(at := lower.find(needle)) : at + len(needle)] for needle in query.exact_matches(text)]
    named = terms(" ".join(exact))
    left = {term[:_ROOT]: at for at, term in enumerate(query.terms) if term not in named}
    words = {}
    for word in dict.fromkeys(_WORD.findall(_excerpt(text, query))):
        if held := [left.pop(root) for root in {term[:_ROOT] for term in terms(word)} if root in left]:
            words[min(held)] = word
    return (*filter(None, exact), *[words[at] for at in sorted(words)])


def holders(rows: Sequence[int], words: Sequence[str], text_of: Callable[[int], str]) -> list[int]:
    """Every row that holds all of these whole words, in any case."""
    patterns = [
        re.compile(rf"{re.escape(word)}(?<![^\W_].{{{len(word)}}})(?![^\W_])")
        for word in map(str.lower, words)
    ]
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    return [batch[at] for batch in batches for at in _holding(list(map(text_of, batch)), patterns)]


def _excerpt(text: str, query: Query) -> str:
    """Ranking is slow on megabytes, and only reads what is near the query's words."""
    if len(text) <= _LONG_TEXT:
        return text
    lower = lowered(text)
    hits = [hit for pattern in _patterns(query).values() for hit in islice(pattern.finditer(lower), 10)]
    return " ".join([text[:200], *[text[max(0, hit.start() - 40) : hit.end() + 40] for hit in hits]])


def _patterns(query: Query) -> dict[str, re.Pattern[str]]:
    """A short word must start a word; a longer one may also be the second half of an identifier."""
    patterns = {}
    for needle in [*query.terms, *query.exact]:
        short = len(needle) < 4 and needle.isascii()
        patterns[needle] = re.compile(
            re.escape(needle) + (rf"(?<![a-z0-9].{{{len(needle)}}})" if short else "")
        )
    return patterns


def _scores(texts: Sequence[str], query: Query) -> dict[int, float]:
    evidence = query.evidence(texts)
    best = max(evidence) or 1.0
    lower = list(map(str.lower, texts))
    holders = dict(zip(query.exact, query.exact_holders(texts), strict=True))
    for needle, rows in holders.items():
        # A long name that stands alone nowhere may be glued to an escape: `raw%2Freport.csv`.
        if not rows and len(needle) > 6 and not needle[-1].isdigit():
            holders[needle] = [row for row, text in enumerate(lower) if needle in text]
    exact = [rows for rows in holders.values() if 0 < len(rows) <= max(1, len(texts) * 0.6)]
    enough = best * (0.9 if exact else 0.6)
    wanted = {row for row, score in enumerate(evidence) if score >= enough} if best >= _TELLING else set()
    # A question may name several things, so a word that few records hold counts whatever else
    # matches, unless it is only a part of an id that was found whole.
    parts = terms(" ".join(filter(holders.get, holders)))
    named = {row for term in set(query.terms).difference(parts) for row in _few_holders(term, texts, lower)}
    wanted |= named
    if len(named) <= _FEW and not query.is_wide:
        exact = [_narrowed(rows, named, len(texts)) for rows in exact]
    wanted.update(_second_topics(set(query.terms).difference(parts), wanted.union(*exact), lower, evidence))
    found = {row: evidence[row] / best for row in sorted(wanted)}
    for rows in exact:
        found.update({row: evidence[row] / best / 2 + 1 + 0.5 / len(rows) for row in rows})
    return found


def _narrowed(holders: list[int], named: set[int], records: int) -> list[int]:
    """A value that a large share of the records have, such as a year, only says which `named` are meant."""
    is_category = len(holders) > max(_MANY, records * _CATEGORY)
    return (is_category and sorted(named.intersection(holders))) or holders


def _second_topics(
    words: set[str], found: set[int], lower: Sequence[str], evidence: list[float]
) -> list[int]:
    """The best holders of each word that none of the rows `found` so far has."""
    rows: list[int] = []
    for word in sorted(words) if 0 < len(found) <= _FEW else ():
        if len(word) > 3 and not any(word in lower[row] for row in found):
            holding = [row for row, text in enumerate(lower) if evidence[row] and word in text]
            rows += (
                nlargest(_FEW // 2, holding, key=evidence.__getitem__)
                if len(holding) <= min(_FEW, len(lower) / 2)
                else ()
            )
    return rows


def _few_holders(term: str, texts: Sequence[str], lower: Sequence[str]) -> list[int]:
    """A long word may end otherwise: `Australia` for `Australian`."""
    cheap = _CHEAP_CHARS / (1 + len(texts[len(texts) // 2]))
    few = min(max(3, min(max(_FEW, cheap), len(texts) / 6)), len(texts) / 2)
    for start in (term, term[:-2]) if len(term) >= _ROOT + 2 else (term,):
        likely = [row for row, text in enumerate(lower) if start in text]
        if len(likely) > few * 8:
            break
        is_held = term.__eq__ if start == term else methodcaller("startswith", start)
        if rows := [row for row in likely if any(map(is_held, terms(texts[row])))]:
            return rows if len(rows) <= few else []
    return []
