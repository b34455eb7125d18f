"""Results don't say what was searched for, so it is inferred from what the hits have in common."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy, lowered
from sift_cli.core.plan import Span
from sift_cli.core.ranking import Query

_WORD = lazy(r"\w{3,60}")
_MOST_TERMS = 4
_MOST_SPANS = 3
_MARGIN = 70
_TOKENS_OF_A_HIT = 40  # with its heading and its gap
# A quick sieve for results too many to try the full pattern on. It starts after the path.
KEYWORD = lazy(
    r"[\d:]*+\s*+(?:[a-z]++ ){0,2}(?:def|class|func|function|fn|fun|struct|type|interface|#define) "
)
_DEFINITION = lazy(
    r"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|async|abstract|final"
    r"|unsafe|typedef|declare|override|data|sealed)\s+){0,5}"
    r"(?:(?:def|class|function\*?|fn|fun|func(?: \([^)]{0,80}\))?|struct|enum|trait|interface|type"
    r"|module|record|#\s*define|macro_rules!)\s+(?:self\.)?(\w+)"
    r"|(?:(?:const|let|var|val)\s+)?(?:[\w$]+\.){0,4}([\w$]+)\s*[:=]\s*"
    r"(?:async\s+)?(?:function\b|\([^()]{0,200}\)\s*=>)"
    r"|(?<!\s)(?:(?:export )?(?:const|let|var|val)\s+)?(\w+)(?::[^=]{1,80})? =(?!=)"
    r"|(?!(?:return|else|new|await|throw|raise|if|case|yield|with|assert|for|while|not|and|or|go|defer)\b)"
    r"(?:[\w:<>,\[\]]+[ *&]+){1,5}(?:\w+::)?(\w+)\([^;]{0,300}[{,)]\s*$)"
)


def searched_for(texts: list[str]) -> list[str]:
    """A few words, in lower case, of which nearly every one of `texts` holds one."""
    left = [lowered(text) for text in texts]
    found: list[str] = []
    while len(left) > len(texts) // 20 and len(found) < _MOST_TERMS:
        words = Counter(word for text in left for word in dict.fromkeys(_WORD.findall(text)))
        holders = {word: sum([word in text for text in left]) for word, _ in words.most_common(30)}
        if not holders:
            break
        # With few hits many words are in all of them. The longest is the likeliest.
        found.append(max(holders, key=lambda word: (holders[word], len(word))))
        left = [text for text in left if found[-1] not in text]
    return found


def defines(text: str, words: list[str]) -> bool:
    """Whether a line defines a name that holds one of `words`."""
    # The name comes before any `=` or `(`, but for a method's receiver or a visibility.
    start = text if "func (" in text or "pub(" in text else text.partition("=")[0].partition("(")[0]
    match = any(map(start.lower().__contains__, words)) and _DEFINITION.match(text[:400])
    name = match[match.lastindex or 0].lower() if match else ""
    return any(word in name for word in words)


def clip(row: str, words: list[str]) -> list[Span]:
    """The parts of a long row to show: its start, and the first places where `words` occur."""
    lower = lowered(row)
    spans: list[Span] = []
    for word in words:
        at = lower.find(word)
        while at >= 0 and len(spans) < _MOST_SPANS:
            spans.append((max(0, at - _MARGIN), min(len(row), at + len(word) + _MARGIN)))
            at = lower.find(word, spans[-1][1])
    return [(0, 30 if spans else 240), *spans]


def counts(hits: list[str], query: Query, budget: float) -> list[str]:
    """How many hits hold the query's words, where the view may have room for only some of them."""
    words = query.exact or [word for word in _WORD.findall(query.text) if Query(word)]
    if len(words) > _MOST_TERMS:
        return []
    holders = list(map(str.lower, hits))
    for word in map(str.lower, words):
        holders = [text for text in holders if word in text]
    if not budget / _TOKENS_OF_A_HIT < len(holders) < len(hits):
        return []
    quoted = " and ".join([f'"{word}"' for word in words])
    return [f"[... {len(holders)} of {len(hits)} hits match {quoted}]"]
