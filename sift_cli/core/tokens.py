"""Token counts: a quick estimate of o200k_base, or tiktoken's exact figure."""

from __future__ import annotations

from collections.abc import Callable, Container

from sift_cli.core.errors import SiftError
from sift_cli.core.patterns import lazy

Counter = Callable[[str], int]

_CLASSES = {
    "a": range(ord("a"), ord("z") + 1),
    "z": b"jkqvwxz",  # rare in words, so a sign of random text
    "A": range(ord("A"), ord("Z") + 1),
    "0": b"0123456789",
    " ": b" \t",
    "n": b"\r\n",
    "-": b"-=_*#~",
    "2": range(0xC0, 0xE2),  # UTF-8 lead bytes: alphabets,
    "s": b"\xe2",  # symbols and box drawing,
    "c": range(0xE3, 0xF0),  # Chinese, Japanese and Korean,
    "e": [*range(0xF0, 0x100), 0x1B],  # emoji and escape sequences
}
_CLASS_OF = {byte: ord(name) for name, members in _CLASSES.items() for byte in members}
_TABLE = bytes(_CLASS_OF.get(byte, ord(".")) for byte in range(256))
_CONTINUATION = bytes(range(0x80, 0xC0))

# Tokens per run of character classes, fitted by least squares on logs, code, JSON and prose.
_WEIGHTS = {
    b"a": 0.541, b"aa": -0.862, b"na": 0.675, b"A": 0.254,
    b"z": 0.313, b"zz": 6.521, b"zA": 2.503,
    b"0": 1.479, b"00": -1.39, b"000": -1.096,
    b".": 0.632, b"...": -1.377, b"-": 0.619, b"----": -2.426,
    b" ": 0.297, b"  ": 0.746, b"    ": -2.531, b"n": 0.572,
    b"2": 0.511, b" 2": -1.58, b"s": 0.949, b"ssss": -3.3, b"c": 0.802, b"e": 1.786,
}  # fmt: skip
_MERGING, _DEAREST, _FOR_A_SYMBOL = "─━═—█…┼┬┴", "⎯", 1.4
_SLICE = 128
_LETTER_SAMPLE = 3072
_LOWEST_ASCII, _LOWEST = 0.55, 0.1  # shares of the real count that the estimate may fall to
_LEAST_CORRECTION = 1.07  # a smaller one is within the margin that a view keeps
_NO_LETTERS = lazy("[^a-zа-я]+")


def estimate(text: str, sample: int = 1 << 16) -> int:
    """Tokens in `text`, judged from at most about `sample` characters spread over it."""
    if not text:
        return 0
    part = _spread(text, sample)
    classes = part.encode("utf-8", "replace").translate(_TABLE, _CONTINUATION)
    tokens = sum([classes.count(run) * weight for run, weight in _WEIGHTS.items() if run[-1] in classes])
    if runs := classes.count(b"ssss"):
        tokens += _unmerged(part, runs * 4)
    # The negative weights would let a long run of one sign count as nothing.
    return max(1, round(max(tokens, len(part) / 16) * len(text) / len(part)))


def _unmerged(text: str, symbols: int) -> float:
    """The weights take runs of symbols for rulers, but only a few symbols merge into long tokens."""
    others = max(0, symbols - sum(map(text.count, _MERGING)))
    return (others + text.count(_DEAREST)) * _FOR_A_SYMBOL


def _spread(text: str, sample: int) -> str:
    if len(text) <= sample * 1.5:
        return text
    step = len(text) * _SLICE // sample
    return "".join([text[at : at + _SLICE] for at in range(0, len(text), step)])


def corrected(text: str, tokens: int, ceiling: float) -> int:
    """An estimate of `text`, corrected if that could take it past the ceiling."""
    least = ceiling * (_LOWEST_ASCII if text.isascii() else _LOWEST)
    return round(tokens * correction(text)) if tokens > least else tokens


def correction(text: str) -> float:
    """The factor, 1 or more, by which `estimate` runs low here: it knows English, Chinese and code."""
    from sift_cli.core.letter_costs import COMMON, COSTS

    part = _spread(text, _LETTER_SAMPLE)
    factor = 1 + sum(filter(None, map(COSTS.get, letter_features(part, COMMON)))) / max(1, estimate(part))
    return factor if factor > _LEAST_CORRECTION else 1


def letter_features(text: str, common: Container[str]) -> list[str]:
    """Its pairs of Latin and Cyrillic letters, and its characters beyond ASCII with their blocks.

    Of Chinese and Korean characters, only the `common` ones have a token of their own.
    """
    lower = text.lower()
    words = _NO_LETTERS.sub("_", lower)
    features = list(map(str.__add__, words, words[1:]))
    for sign in "" if lower.isascii() else lower:
        if "\u3400" <= sign <= "\u9fff" or "\uac00" <= sign <= "\ud7af":
            features.append("#common" if sign in common else "#rare")
        elif sign > "\x7f":
            features += sign, f"#{ord(sign) >> 7:x}"
    return features


def rough(text: str) -> int:
    """The estimate for whole inputs, where speed matters more than the last few percent."""
    return estimate(text, max(6144, min(len(text) // 8, 1 << 17)))


def exact(name: str) -> Counter:
    """A counter for a tiktoken encoding or model. Its first use may download a vocabulary."""
    import tiktoken

    known = tiktoken.list_encoding_names()
    try:
        encoding = tiktoken.get_encoding(name) if name in known else tiktoken.encoding_for_model(name)
    except KeyError:
        raise SiftError(f"unknown tokenizer {name!r}; choose from {', '.join(known)}") from None
    except (OSError, ValueError) as error:
        raise SiftError(f"can't load the vocabulary of {name}: {error}") from None
    return lambda text: len(encoding.encode_ordinary(text))
