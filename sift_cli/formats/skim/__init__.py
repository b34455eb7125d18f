"""Reduce a huge input, in constant memory, to the lines that its view might show.

Python can't look at every line in time. So the skim learns patterns for the lines that fill the input,
lets RE2 run over those, and looks only at the lines that no pattern matches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sift_cli.core.plan import Job
from sift_cli.core.source import BLOCK, Source, encode
from sift_cli.formats.skim.long_line import LongLine
from sift_cli.formats.skim.scan import Scan

_TAIL_LINES, _TAIL_BYTES = 600, 150_000


def skim(chunks: Iterable[bytes | str], job: Job, first_line: int) -> Source:
    """Bytes are UTF-8. A chunk may end anywhere."""
    # Once it has freed this much at a time, glibc reuses each block's memory instead of returning it
    # to the system and faulting it in again, which took a fifth of a skim. No page of it is touched.
    bytes(16 * BLOCK)
    scan = Scan(job, first_line)
    held = b""  # the newest lines, whose end may be the input's
    for block in _blocks(_small(chunks), job):
        if isinstance(block, LongLine):
            scan.add(held)
            scan.loaded.add_long_line(block)
            held = b""
        elif len(block) > _TAIL_BYTES or len(held) > BLOCK:
            start = len(held) if len(block) > _TAIL_BYTES else _tail_start(held)
            scan.add(held[:start], upcoming := held[start:] + block)
            held = upcoming
        else:
            held += block
    start = _tail_start(held)
    scan.add(held[:start])
    scan.add_ending(held[start:])
    return scan.source()


def _small(chunks: Iterable[bytes | str]) -> Iterator[bytes]:
    for chunk in chunks:
        for at in range(0, len(chunk), BLOCK):
            part = chunk[at : at + BLOCK]
            yield encode(part) if isinstance(part, str) else part


def _blocks(chunks: Iterator[bytes], job: Job) -> Iterator[bytes | LongLine]:
    """Runs of whole lines, and each line that is longer than a block."""
    rest = b""
    for chunk in chunks:
        if len(rest) > BLOCK and b"\n" not in chunk:
            line = LongLine(job)
            line.feed(_text(rest))
            while chunk and b"\n" not in chunk:
                line.feed(_text(chunk))
                chunk = next(chunks, b"")
            end, _, chunk = chunk.partition(b"\n")
            line.feed(_text(end.removesuffix(b"\r")))
            yield line
            rest = b""
        if cut := chunk.rfind(b"\n") + 1:
            yield b"".join((rest, memoryview(chunk)[:cut]))
            rest = chunk[cut:]
        else:
            rest += chunk
    if rest:
        yield rest + b"\n"


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _tail_start(data: bytes) -> int:
    start = len(data)
    for _ in range(_TAIL_LINES):
        if start and len(data) - start < _TAIL_BYTES:
            start = data.rfind(b"\n", 0, start - 1) + 1
    return start
