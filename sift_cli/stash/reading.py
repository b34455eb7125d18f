"""Getting text back out of a stash: whole, by line range, or by pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from sift_cli.core import footer
from sift_cli.core.code_pages import readable
from sift_cli.core.errors import NotFoundError, SiftError
from sift_cli.core.intake import KEY_LENGTH
from sift_cli.core.source import BLOCK, decoded, encode, whole_lines
from sift_cli.core.storage import Stash

LineRange = tuple[int, int | None]
_NUMPY_AFTER = 64 * BLOCK


def bare_key(text: str) -> str:
    """The key in a marker or a whole footer, or `text` itself."""
    text = text.strip().removeprefix(footer.START).removeprefix("stash:")
    return text.partition("»")[0].lower()


def complete_key(stash: Stash, text: str) -> str:
    """A full key from a unique prefix. Only the command line may browse like this."""
    key = bare_key(text)
    if not re.fullmatch("[0-9a-f]{1,32}", key):
        raise NotFoundError(f"{text!r} is not a stash key; a view's last line gives one")
    if len(key) >= KEY_LENGTH and stash.read(key) is not None:
        return key
    keys = [name for name, _, _ in stash.entries() if name.startswith(key)]
    if not keys:
        raise unknown_key(key)
    if len(keys) > 1:
        raise NotFoundError(f"{key} is the start of {len(keys)} keys; give more of it")
    return keys[0]


def unknown_key(key: str) -> NotFoundError:
    return NotFoundError(f"nothing is stashed under {key}: it was pruned, or is in another --stash-dir")


def original(stash: Stash, key: str) -> Iterator[bytes]:
    chunks = stash.read(bare_key(key))
    if chunks is None:
        raise unknown_key(key)
    return chunks


def parse_range(text: str) -> LineRange:
    match = re.fullmatch(r"(\d{0,15})(:?)(\d{0,15})", text.strip())
    if not match or not text.strip():
        raise SiftError(f"--lines {text!r} is not a range; use A:B, A:, :B or A")
    first = int(match[1] or 1)
    last = int(match[3]) if match[3] else None if match[2] else first
    if first < 1 or (last is not None and last < first):
        raise SiftError(f"--lines {text}: lines count from 1, and the end can't be before the start")
    return first, last


def as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Lines of UTF-16 come back as UTF-8, like the view. All other bytes come back as they are."""
    head = next(chunks, b"")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return map(encode, decoded(chain([head], chunks)))
    return chain([head], chunks)


def as_viewed(stash: Stash, key: str, chunks: Iterable[bytes]) -> Iterator[str]:
    """Part of an original as text, in whole lines. A table in a code page is decoded, as for its view."""
    is_table = None
    for text in whole_lines(decoded(chunks)):
        legible = text if is_table is False else readable(text)
        if legible is not text and is_table is None:
            from sift_cli.formats import FORMATS

            is_table = FORMATS.detect(readable(next(decoded([stash.peek(key)]), ""))) == "table"
        yield legible if is_table else text


def count_lines(chunk: bytes, offset: int) -> int:
    """Newlines in a chunk. Far into an entry, numpy's speed repays its import."""
    if offset < _NUMPY_AFTER:
        return chunk.count(b"\n")
    import numpy

    return int(numpy.count_nonzero(numpy.frombuffer(chunk, numpy.uint8) == ord("\n")))


class LineCounter(Iterator[bytes]):
    """Counts lines as chunks go by, so that a large original is read once."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._ended = self._offset = 0
        self._unfinished = False

    def __next__(self) -> bytes:
        chunk = next(self._chunks)
        if chunk:
            self._ended += count_lines(chunk, self._offset)
            self._offset += len(chunk)
            self._unfinished = not chunk.endswith(b"\n")
        return chunk

    def total(self) -> int:
        for _ in self:
            pass
        return self._ended + 1 if self._unfinished else self._ended


def line_range(chunks: Iterator[bytes], lines: LineRange) -> Iterator[bytes]:
    first, last = lines
    ended = offset = 0  # lines that end before this chunk
    found = unfinished = False
    for chunk in as_utf8(chunks):
        count = count_lines(chunk, offset)
        if ended + count >= first - 1:
            start = _after_line(chunk, first - 1 - ended)
            done = last is not None and ended + count >= last
            part = chunk[start : _after_line(chunk, last - ended)] if last and done else chunk[start:]
            found = found or bool(part)
            yield part
            if done:
                return
        ended, offset = ended + count, offset + len(chunk)
        unfinished = not chunk.endswith(b"\n") if chunk else unfinished
    if not found:
        raise SiftError(f"line {first} is past the end: the entry has {ended + unfinished} lines")


def _after_line(chunk: bytes, count: int) -> int:
    return len(chunk) - len(chunk.split(b"\n", count)[-1]) if count > 0 else 0
