"""Input as numbered lines of text."""

from __future__ import annotations

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import webencodings

BLOCK = 1 << 20
_CONTROLS = bytes([*range(7), *range(14, 27), *range(28, 32)])


def decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    """UTF-8, or what a byte-order mark says. Other bytes survive the way back through `encode`."""
    text: Iterator[str] = webencodings.iter_decode(chunks, "utf-8", errors="surrogateescape")[0]
    return text


def in_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """What `decoded` gives, encoded again, but with no work where the input has no byte-order mark."""
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    return (
        map(encode, decoded(chunks)) if first.startswith((BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE)) else chunks
    )


def decode(data: bytes) -> str:
    return "".join(decoded([data]))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_binary(head: str) -> bool:
    """A few stray control bytes or another code page don't make text binary."""
    data = head[:4096].encode("ascii", "replace")
    controls = len(data) - len(data.translate(None, _CONTROLS))
    return controls > 8 and controls > len(data) // 50


def whole_lines(texts: Iterable[str]) -> Iterator[str]:
    """Regroup text so that each block ends a line, unless that line is longer than a block."""
    rest = ""
    for text in texts:
        cut = text.rfind("\n") + 1
        if cut:
            yield rest + text[:cut]
            rest = text[cut:]
        elif len(rest) > BLOCK:
            yield rest
            rest = text
        else:
            rest += text
    if rest:
        yield rest


class Source:
    """Text with LF line ends, split at `\\n` only.

    `starts[i]` is the 0-based input line of `lines[i]`, and `starts[-1]` the line after the last.
    Skimming a huge input leaves three kinds of special lines, by index: `holes` stand for runs of
    lines that weren't loaded, `excerpts` are already clipped, and `common` ones have many look-alikes.
    """

    def __init__(self, lines: list[str], starts: Sequence[int], text: str | None = None) -> None:
        self.lines = lines
        self.starts = starts
        self.text = "\n".join(lines) + "\n" if text is None else text
        self.holes: set[int] = set()
        self.excerpts: set[int] = set()
        self.common: set[int] = set()
        self.unloaded: dict[int, Counter[str]] = {}  # what matters in each hole, by its name in the plural
        self.unloaded_matches: dict[str, int] = {}  # the lines in holes with each id and word of the query
        self.pins: list[tuple[int, int, str]] | None = None  # `pins.of` keeps them here

    @classmethod
    def of(cls, text: str, first_line: int = 0) -> Source:
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        return cls(lines, range(first_line, first_line + len(lines) + 1), text)

    def part(self, start: int, end: int) -> Source:
        """Lines `start` up to `end`, still with their true numbers."""
        return Source(self.lines[start:end], self.starts[start : end + 1])
