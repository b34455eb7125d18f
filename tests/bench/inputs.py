"""Seeded input of any size. Each has one needle in its middle: an error, or the answer to QUERY."""

import random

import documents
import logs
from words import TAG, word

KINDS = logs.KINDS | documents.KINDS
_DISTINCT_BYTES = 16_000_000


def text(kind, size, seed=0):
    start, item, needle, end = KINDS[kind]
    half = (size - len(start + needle + end)) // 2
    rng = random.Random(f"{kind} {seed}")
    body = _items(item, rng, half) + needle + _items(item, rng, half, first=1_000_000)
    return (start + body + end).replace(TAG, word(seed))


def write(path, kind, size):
    """A huge log is one long stretch again and again, each time with other names and ids."""
    if size <= _DISTINCT_BYTES:
        path.write_text(text(kind, size), "utf-8")
        return
    start, item, needle, end = KINDS[kind]
    copies = -(-size // _DISTINCT_BYTES)
    stretch = _items(item, random.Random(kind), size // copies).encode()
    with path.open("wb") as file:
        file.write(start.encode())
        for copy in range(copies):
            file.write(needle.encode() * (copy == copies // 2))
            file.write(stretch.replace(TAG.encode(), word(copy).encode()))
        file.write(end.encode())


def _items(item, rng, size, first=0):
    parts = []
    while size > 0:
        parts.append(item(rng, first + len(parts)))
        size -= len(parts[-1])
    return "".join(parts)
