"""Token counts: a quick estimate of o200k_base, or tiktoken's exact figure."""

from __future__ import annotations

from collections.abc import Callable

from sift_cli.core.errors import SiftError

Counter = Callable[[str], int]

_CLASSES = {
    "a": range(ord("a"), ord("z") + 1),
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
    b"a": 0.441, b"aaa": -1.084, b"A": 0.362, b"A0": 2.455,
    b"0": 1.391, b"00": -1.779, b"n0": -1.868,
    b".": 0.883, b"..": -1.304, b".n": -1.005, b"-": 0.784, b"--": -1.551,
    b" ": 0.263, b"    ": -0.828, b"n": 1.432,
    b"2": 0.235, b"s": 0.898, b"ssss": -3.147, b"c": 0.798, b"e": 1.668,
}  # fmt: skip
_SLICE = 128


def estimate(text: str, sample: int = 1 << 16) -> int:
    """Tokens in `text`, judged from at most about `sample` characters spread over it."""
    if not text:
        return 0
    part = text
    if len(text) > sample * 1.5:
        step = len(text) * _SLICE // sample
        part = "".join([text[at : at + _SLICE] for at in range(0, len(text), step)])
    classes = part.encode("utf-8", "replace").translate(_TABLE, _CONTINUATION)
    tokens = sum([classes.count(run) * weight for run, weight in _WEIGHTS.items()])
    # The negative weights would let a long run of one sign count as nothing.
    return max(1, round(max(tokens, len(part) / 16) * len(text) / len(part)))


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
