"""How well text answers the reader's query."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache

from sift_cli.core.patterns import lazy

_WORD = lazy(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_UNSPACED = lazy("([\u3040-\u30ff\u3400-\u9fff]+)")
_QUOTED = lazy(r"""(?<!\w)(?:"([^"]{2,200})"|'([^']{2,200})'|`([^`]{2,200})`|“([^”]{2,200})”)(?!\w)""")
_IDENTIFIER = lazy(r"\w[_./:\\-]\w|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|\d{3}")
_STOP_WORDS = frozenset(
    """a about after all also an and any are as at be because been before but by can check confirm
    could did do does figure find for from get gets had has have how i if in into is it its look me
    my need no not of on or our out see should show so than that the their them then there these they
    this to us want was we were what when where whether which who whom whose why will with would you
    your""".split()
)
_SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "ed", "es", "s")


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    word = word.lower()
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word[: -len(suffix)]
            break
    if len(word) > 3 and (word[-1] in "ey" or (word[-1] == word[-2] and word[-1].isalpha())):
        word = word[:-1]
    return word


def _words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text)
    words = []
    for index, part in enumerate(_UNSPACED.split(text)):
        if index % 2:
            words += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        else:
            words += _WORD.findall(part)
    return words


def terms(text: str) -> list[str]:
    """Stems, with identifiers split at case and underscores, and Chinese and Japanese as pairs."""
    return list(map(stem, _words(text)))


class Query:
    """False when there is nothing to rank by."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()

    def __bool__(self) -> bool:
        return bool(self.text and (self.terms or self.exact))

    @cached_property
    def terms(self) -> list[str]:
        return list(
            dict.fromkeys(stem(word) for word in _words(self.text) if word.lower() not in _STOP_WORDS)
        )

    @cached_property
    def exact(self) -> list[str]:
        """Quoted phrases, ids and paths, in lower case."""
        phrases = ["".join(groups) for groups in _QUOTED.findall(self.text)]
        words = [word.strip(".,;:!?()[]{}<>\"'`") for word in self.text.split()]
        names = [word for word in words if word.isascii() and _IDENTIFIER.search(word)]
        return list(dict.fromkeys(text.lower() for text in phrases + names))

    def exact_matches(self, text: str) -> list[str]:
        """The phrases, ids and paths that `text` holds whole: `job-7` is not in `job-77`."""
        text = text.lower()
        return [needle for needle in self.exact if needle in text and _stands_alone(needle, text)]

    def scores(self, documents: Sequence[str]) -> list[float]:
        """BM25, scaled to at most 1, plus at least 1 for an exact match. Imports numpy (0.1 s)."""
        if not self or not documents:
            return [0.0] * len(documents)
        scores = self._bm25(documents)
        best = max(scores) or 1.0
        scores = [score / best for score in scores]
        for needle in self.exact:
            holders = [i for i, text in enumerate(documents) if needle in text.lower()]
            holders = [i for i in holders if _stands_alone(needle, documents[i].lower())]
            for index in holders:
                scores[index] += 1 + 1 / len(holders)
        return scores

    def _bm25(self, documents: Sequence[str]) -> list[float]:
        # A stem is a prefix of its word, so a document without any needn't be split into words.
        wanted = self.terms
        lower = map(str.lower, documents)
        likely = [i for i, text in enumerate(lower) if any(map(text.__contains__, wanted))]
        scores = [0.0] * len(documents)
        corpus = [terms(documents[index]) for index in likely]
        if not any(corpus):
            return scores
        from rank_bm25 import BM25Plus

        # With no delta this is plain BM25 with weights that stay positive on a tiny corpus.
        # The unmatched documents count toward a term's rarity, so they go in as stand-ins.
        filler = [""] * (sum(map(len, corpus)) // len(corpus))
        unmatched = min(len(documents) - len(likely), 4 * len(likely) + 200)
        found = BM25Plus(corpus + [filler] * unmatched, k1=1.2, delta=0).get_scores(wanted)
        for index, score in zip(likely, found.tolist(), strict=False):
            scores[index] = score
        return scores


def _stands_alone(needle: str, text: str) -> bool:
    at = text.find(needle)
    while at >= 0:
        around = text[at - 1 : at] + text[at + len(needle) : at + len(needle) + 1]
        if not any(sign.isalnum() and sign.isascii() for sign in around):
            return True
        at = text.find(needle, at + 1)
    return False
