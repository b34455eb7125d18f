"""The one way to get text back, for the command line, the API and agents' tools."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core.options import user_pattern
from sift_cli.core.source import decoded, encode
from sift_cli.core.storage import Stash
from sift_cli.stash import reading


def retrieve(
    stash: Stash,
    key: str,
    *,
    lines: str | None = None,
    pattern: str | None = None,
    context: int = 0,
    pointer: str | None = None,
) -> Iterator[bytes]:
    """The original under a full key, or the part of it that is asked for."""
    wanted = reading.parse_range(lines) if lines is not None else None
    regex = user_pattern(pattern, "--grep") if pattern is not None else None
    chunks = reading.original(stash, key)
    if wanted:
        chunks = reading.line_range(chunks, wanted)
    first = wanted[0] if wanted else 1
    if pointer is not None:
        from sift_cli.formats.json.pointer import value_at

        chunks, first = iter([encode(value_at("".join(decoded(chunks)), pointer))]), 1
    return reading.grep(chunks, regex, context, first) if regex else chunks
