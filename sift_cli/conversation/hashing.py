"""Names for texts that may be very long."""

from __future__ import annotations

from collections.abc import Iterable

import xxhash

_PIECE = 1 << 18


def feed(digest: xxhash.xxh3_128, texts: Iterable[str]) -> xxhash.xxh3_128:
    """As if the texts were joined and encoded, but with no copy of the whole."""
    for text in texts:
        for at in range(0, len(text), _PIECE):
            digest.update(text[at : at + _PIECE].encode("utf-8", "surrogatepass"))
    return digest


def name_of(*texts: str) -> str:
    return feed(xxhash.xxh3_128(), texts).hexdigest()
