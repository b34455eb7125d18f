"""Compressed bodies, read in pieces so that a small one can't fill the memory."""

from __future__ import annotations

import gzip
import io
import zlib

import zstandard

READABLE = frozenset({"identity", "gzip", "x-gzip", "deflate", "zstd"})


def decompressed(data: bytes, encoding: str, most_bytes: int) -> bytes | None:
    """At most `most_bytes` and one more. None if the encoding is unknown or the data is damaged."""
    encoding = encoding.strip().lower() or "identity"
    try:
        if encoding in ("gzip", "x-gzip"):
            return gzip.GzipFile(fileobj=io.BytesIO(data)).read(most_bytes + 1)
        if encoding == "deflate":
            return zlib.decompressobj().decompress(data, most_bytes + 1)
        if encoding == "zstd":
            reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
            return reader.read(most_bytes + 1)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        return None
    return data if encoding == "identity" else None


def only_readable(accept_encoding: str) -> str:
    """A client's Accept-Encoding, without those in which the reply's usage couldn't be read."""
    offers = accept_encoding.split(",")
    kept = [offer for offer in offers if offer.partition(";")[0].strip().lower() in READABLE]
    return ",".join(kept).strip() or "identity"
