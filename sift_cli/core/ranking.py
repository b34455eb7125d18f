"""How well text answers the reader's query."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import ceil, fsum, log

from sift_cli.core.patterns import lazy

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean glues its endings on.
_UNSPACED_LETTER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_UNSPACED = lazy(f"({_UNSPACED_LETTER}+)")
# Accents and Indic vowel signs are not letters to `re`, but they don't end a word.
_MARKS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff]"
_WORD = lazy(rf"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*(?:{_MARKS}+[^\W\dA-Z_]*)*|\d+")
_QUOTED = lazy(r"""(?<!\w)(?:"([^"]{2,200})"|'([^']{2,200})'|`([^`]{2,200})`)(?!\w)|“([^”]{2,200})”""")
_IDENTIFIER = lazy(r"\w[_./:\\-]\w|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|\d{3}|^--?[A-Za-z]")
_BREAK = lazy(f"(?:{_UNSPACED_LETTER}|[\\s\u3000-\u303f\uff01-\uff1f“”])+")
_POSSESSIVE = lazy(r"(?<=\w)['’]s\b")
_INTERROGATIVE = lazy("为什么|為什麼|什么时候|什么|什麼|多少|哪[一个些里种位]?|如何|怎[么样]|何时|[谁誰吗]")
_STOP_WORDS = frozenset(
    """a about after all also an and any are as at be because been before but by can check confirm
    could did do does figure find for from get gets had has have how i if in into is it its look me
    my need no not of on or our out see should show so than that the their them then there these they
    this to us want was we were what when where whether which who whom whose why will with would you
    your actually aren come comes didn doesn happen happened happens isn just much really still wasn
    yet""".split()
)
_WIDE_WORDS = frozenset(
    """all every each any everywhere usages uses used callers references occurrences places rename replace
    remove count test tests tested testing spec specs doc docs documented documentation readme example
    examples changelog review summarise summarize else other""".split()
)
_SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "ed", "es", "s")

# A word's first letters, or one character of a pair, are a weaker match that works in any language.
_ROOT_LENGTH = 5
_ROOT_WEIGHT = 0.4
_CHARS_PER_WORD = 16  # only ratios of lengths matter, and a coarse measure lets more documents be alike
_K1, _B = 1.2, 0.6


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


def _roots(term: str) -> list[str]:
    """The weaker forms of a term, marked so that they can't be taken for terms."""
    if not term.isascii() and _UNSPACED.match(term):
        return [f"{letter}*" for letter in term if "\u3400" <= letter <= "\u9fff"]
    return [f"{term[:_ROOT_LENGTH]}*"] if len(term) >= _ROOT_LENGTH and not term.isdigit() else []


class Query:
    """False when there is nothing to rank by."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()

    def __bool__(self) -> bool:
        return bool(self.text and (self.terms or self.exact))

    @cached_property
    def terms(self) -> list[str]:
        text = _POSSESSIVE.sub("", self.text)
        words = _words(text if text.isascii() else _INTERROGATIVE.sub(" ", text))
        return list(dict.fromkeys(stem(word) for word in words if word.lower() not in _STOP_WORDS))

    @cached_property
    def exact(self) -> list[str]:
        """Quoted phrases, ids, flags and paths, in lower case."""
        phrases = ["".join(groups) for groups in _QUOTED.findall(self.text)]
        text = _POSSESSIVE.sub("", self.text)
        words = text.split() if text.isascii() else _BREAK.split(text)
        words = [word.strip(".,;:!?()[]{}<>\"'`") for word in words]
        names = [word for word in words if word.isascii() and _IDENTIFIER.search(word)]
        return list(dict.fromkeys(text.lower() for text in phrases + names))

    @cached_property
    def is_question(self) -> bool:
        """One question, which a fact answers, as opposed to a task or a topic."""
        text = self.text.lower()
        asks = text.startswith(("what ", "when ", "where ", "which ", "who ", "how many ", "how much "))
        if marks := sum(map(text.count, "?？؟")):
            return marks == 1
        return asks or bool(_INTERROGATIVE.search(text))

    @cached_property
    def is_wide(self) -> bool:
        """Whether it asks about more than the one place in a program's own code that matches best."""
        text = self.text.lower()
        return "how many" in text or not _WIDE_WORDS.isdisjoint(
            text.replace("?", " ").replace(",", " ").split()
        )

    def exact_matches(self, text: str) -> list[str]:
        """The phrases, ids and paths that `text` holds whole: `job-7` is not in `job-77`."""
        text = text.lower()
        return [needle for needle in self.exact if needle in text and _alone(needle).search(text)]

    def exact_holders(self, documents: Sequence[str]) -> list[list[int]]:
        """For each of `exact`, the documents that hold it whole."""
        lower = list(map(str.lower, documents)) if self.exact else []
        holders = []
        for needle in self.exact:
            likely = [index for index, text in enumerate(lower) if needle in text]
            holders.append([index for index in likely if _alone(needle).search(lower[index])])
        return holders

    def scores(self, documents: Sequence[str]) -> list[float]:
        """BM25, scaled to at most 1, plus at least 1 for an exact match. Imports numpy (0.1 s)."""
        scores = self.evidence(documents)
        best = max(scores, default=0) or 1.0
        scores = [score / best for score in scores]
        for holders in self.exact_holders(documents):
            for index in holders:
                scores[index] += 1 + 1 / len(holders)
        return scores

    def evidence(self, documents: Sequence[str]) -> list[float]:
        """Unscaled BM25: a word that one document in n holds is worth about log n."""
        if not self.terms or not documents:
            return [0.0] * len(documents)
        # Documents with the same likely words and about the same length are scored once.
        lengths = [len(text) // _CHARS_PER_WORD + 1 for text in documents]
        keys = list(zip(self._likely_words(documents), lengths, strict=True))
        kinds = Counter(keys)
        matches = {words: Counter(self._matches(words)) for words in {words for words, _ in kinds}}
        holders: Counter[str] = Counter()
        for (words, _), count in kinds.items():
            for term in matches[words]:
                holders[term] += count
        if not holders:
            return [0.0] * len(documents)
        worth = {term: self._weights[term] * log((len(documents) + 1) / n) for term, n in holders.items()}
        uses = sorted({(times, length) for words, length in kinds for times in matches[words].values()})
        gain = dict(zip(uses, _saturation(uses, sum(lengths) / len(lengths)), strict=True))
        score_of = {
            (words, length): fsum(
                [worth[term] * gain[times, length] for term, times in matches[words].items()]
            )
            for words, length in kinds
        }
        return [score_of[key] for key in keys]

    def coverage(self, text: str) -> float:
        """The share of the query's words that occur in `text`, from 0 to 1."""
        likely = " ".join(set(self._word_starts.findall(text)))
        found = sum([self._weights[term] for term in sorted(set(self._matches(likely)))])
        return found / (sum(self._weights.values()) or 1)

    @cached_property
    def _weights(self) -> dict[str, float]:
        roots = {root: _ROOT_WEIGHT for term in self.terms for root in _roots(term)}
        return roots | {term: 1 - _ROOT_WEIGHT if _roots(term) else 1 for term in self.terms}

    def _matches(self, words: str) -> list[str]:
        found = terms(words)
        found += [root for term in found for root in _roots(term)]
        return [term for term in found if term in self._weights]

    def _likely_words(self, documents: Sequence[str]) -> list[str]:
        """Each document's words that start like a term. One pass of one pattern finds them all."""
        text = "\0".join(documents)
        if text.count("\0") >= len(documents):
            text = "\0".join([document.replace("\0", " ") for document in documents])
        return " ".join(self._word_starts.findall(text)).split("\0")

    @cached_property
    def _word_starts(self) -> re.Pattern[str]:
        # Every branch starts with a literal, which lets `re` skip quickly to the next likely place.
        endings: dict[str, list[str]] = {}
        unspaced: set[str] = set()
        for term in self.terms:
            if not term.isascii() and _UNSPACED.match(term):
                unspaced.update(term)
            else:
                endings.setdefault(term[0], []).append(re.escape(term[1:_ROOT_LENGTH]))
        run = "".join(sorted(unspaced))
        branches = ["\0", *(f"{letter}[{run}]*" for letter in run)]
        for first, rests in endings.items():
            rest = f"(?i:{'|'.join(rests)})"
            if first.isdigit():
                branches.append(rf"{first}(?<!\d.){rest}\d*")
                continue
            tail = r"[^\W\d_]*" if first.isascii() else rf"(?:[^\W\d_]|{_MARKS})*"
            letter = "[A-Za-z]" if first.isascii() else r"[^\W\d_]"
            branches.append(f"{first}(?<!{letter}.){rest}{tail}")
            if first.upper() != first:
                branches.append(f"{first.upper()}(?:(?<![A-Z].)|(?=[a-z])){rest}{tail}")
        return re.compile("|".join(branches))


def _saturation(uses: list[tuple[int, int]], mean_length: float) -> list[float]:
    """What BM25 gives, apart from rarity, for a word that occurs so many times in a text of that length."""
    from rank_bm25 import BM25Plus

    scale = max([ceil(times / length) for times, length in uses])
    corpus = [["word"] * times + ["other"] * (length * scale - times) for times, length in uses]
    # The model measures a length against its own corpus. These parameters undo that, and give _K1 and _B.
    stretch = sum([length for _, length in uses]) / len(uses) / mean_length
    k1 = _K1 * (1 - _B + _B * stretch)
    model = BM25Plus(corpus, k1=k1, b=_K1 * _B * stretch / k1, delta=0)  # with no delta, plain BM25
    return list((model.get_scores(["word"]) / model.idf["word"] * (_K1 + 1) / (k1 + 1)).tolist())


@lru_cache(maxsize=256)
def _alone(needle: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(needle)}(?<![a-z0-9].{{{len(needle)}}})(?![a-z0-9])", re.DOTALL)
