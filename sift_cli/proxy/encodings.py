"""Compressed bodies, read up to a limit so that a small one can't fill the memory."""

from __future__ import annotations

import zlib

import zstandard

READABLE = frozenset({"identity", "gzip", "x-gzip", "deflate", "zstd"})
_EITHER_HEADER = zlib.MAX_WBITS + 32


def decompressed(data: bytes, encoding: str, most_bytes: int) -> bytes | None:
    """At most `most_bytes` and one more, also of data that was cut short. None if it can't be read."""
    encoding = encoding.strip().lower() or "identity"
    try:
        if encoding in ("gzip", "x-gzip", "deflate"):
            return zlib.decompressobj(_EITHER_HEADER).decompress(data, most_bytes + 1)
        if encoding == "zstd":
            reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
            return reader.read(most_bytes + 1)
    except (zlib.error, zstandard.ZstdError):
        return None
    return data if encoding == "identity" else None


def only_readable(accept_encoding: str) -> str:
    """A client's Accept-Encoding, without those in which the reply's usage couldn't be read."""
    offers = accept_encoding.split(",")
    kept = [offer for offer in offers if offer.partition(";")[0].strip().lower() in READABLE]
    return ",".join(kept).strip() or "identity"
