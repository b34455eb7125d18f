"""Compressed bodies, read in pieces so that a small one can't fill the memory."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import suppress

import brotli
import zstandard

_PIECE = 1 << 20
_HELD_UNCOUNTED = 8 << 20
_UNREADABLE = (zlib.error, zstandard.ZstdError, brotli.error, gzip.BadGzipFile, EOFError, LookupError)


class TooLargeError(Exception):
    pass


def decompressed(data: bytes, encoding: str, most_bytes: int) -> bytes | None:
    """None if it can't be read. A large body is measured before it is held."""
    held, size = [], 0
    try:
        for piece in _pieces(data, encoding):
            size += len(piece)
            if size > most_bytes:
                raise TooLargeError
            if size <= _HELD_UNCOUNTED:
                held.append(piece)
        return b"".join(held if size <= _HELD_UNCOUNTED else _pieces(data, encoding))
    except _UNREADABLE:
        return None


def readable_start(data: bytes, encoding: str, most_bytes: int) -> bytes:
    """As much as can be read, also of a stream that was cut short."""
    start = bytearray()
    with suppress(*_UNREADABLE):
        for piece in _pieces(data, encoding):
            start += piece
            if len(start) > most_bytes:
                break
    return bytes(start)


def _pieces(data: bytes, encoding: str) -> Iterator[bytes]:
    return _READERS[encoding.strip().lower() or "identity"](data)


def _gzip(data: bytes) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while piece := file.read1(_PIECE):
            yield piece


def _deflate(data: bytes) -> Iterator[bytes]:
    reader = zlib.decompressobj()
    while not reader.eof:
        piece, data = reader.decompress(data, _PIECE), reader.unconsumed_tail
        if not (piece or reader.eof):
            raise EOFError
        yield piece


def _zstd(data: bytes) -> Iterator[bytes]:
    reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
    while piece := reader.read(_PIECE):
        yield piece


def _brotli(data: bytes) -> Iterator[bytes]:
    reader = brotli.Decompressor()
    while not reader.is_finished():
        piece, data = reader.process(data, output_buffer_limit=_PIECE), b""
        if not (piece or reader.is_finished()):
            raise EOFError
        yield piece


_READERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "zstd": _zstd, "br": _brotli}
_READERS["identity"] = lambda data: iter([data])
