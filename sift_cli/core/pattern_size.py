"""Refuse a user's pattern whose counted repeats multiply, as in `(?:a{5000}){5000}`."""

from __future__ import annotations

from sift_cli.core.errors import SiftError
from sift_cli.core.patterns import lazy

MOST_REPEATED = 100_000  # a search takes about 200 bytes for each, before it has read anything

_TOKEN = lazy(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\(\?#[^)]*\)|\{(\d{1,12})(?:,\d*)?\}|.", 16)  # re.DOTALL
_VERBOSE = lazy(r"\(\?[a-zA-Z]*x")
_IGNORED_IF_VERBOSE = lazy(r"(\\.|\[\^?\]?(?:\\.|[^\]\\])*+\])|\s+|#[^\n]*", 16)


def refuse_huge(pattern: str, option: str) -> None:
    """`pattern` is valid, so its brackets match."""
    plain = _IGNORED_IF_VERBOSE.sub(r"\1", pattern) if _VERBOSE.search(pattern) else pattern
    sizes, last = [0], 0  # of each open group when written out, and of the latest item
    for token in _TOKEN.finditer(plain):
        if token[1] or token[0] == "+":
            sizes[-1] += last * int(token[1] or 1)  # a copy for each that must match, and one for the rest
        elif token[0] == "(":
            sizes.append(0)
        elif not token[0].startswith("(?#"):
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
        if sizes[-1] > MOST_REPEATED:
            raise SiftError(f"{option} repeats over {MOST_REPEATED} characters; use smaller counts, or *")
