"""The one way to get text back, for the command line, the API and agents' tools."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core import tokens
from sift_cli.core.source import decoded, encode
from sift_cli.core.storage import Stash
from sift_cli.stash import reading
from sift_cli.stats import record


def retrieve(
    stash: Stash,
    key: str,
    *,
    lines: str | None = None,
    pattern: str | None = None,
    context: int = 0,
    pointer: str | None = None,
    counted: bool = True,
) -> Iterator[bytes]:
    """The original under a full key, or the part of it that is asked for.

    What is read counts against the savings. A caller that hands on less turns that off, and calls `count`.
    """
    wanted = reading.parse_range(lines) if lines is not None else None
    chunks = reading.original(stash, key)
    if wanted:
        chunks = reading.line_range(chunks, wanted)
    first = wanted[0] if wanted else 1
    if pointer is not None:
        from sift_cli.formats.json.pointer import value_at

        chunks, first = iter([encode(value_at("".join(decoded(chunks)), pointer))]), 1
    if pattern is not None:
        from sift_cli.stash.grep import Grep

        chunks = Grep(pattern, context).lines(chunks, first)
    return _counted(stash, key, chunks) if counted else chunks


def count(stash: Stash, key: str, text: str) -> None:
    record.add_retrieval(stash, reading.bare_key(key), tokens.rough(text))


def _counted(stash: Stash, key: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The first text gives the tokens per byte. A reader that leaves early is counted up to there."""
    sample, size = b"", 0
    try:
        for chunk in chunks:
            sample, size = sample or chunk, size + len(chunk)
            yield chunk
    finally:
        if size:
            estimate = tokens.rough(sample.decode(errors="replace")) * size // len(sample)
            record.add_retrieval(stash, reading.bare_key(key), estimate)
