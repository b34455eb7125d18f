"""Reduce a huge input, in constant memory, to the lines that its view might show.

Python can't look at every line in time. So the skim learns patterns for the lines that fill the input,
lets RE2 run over those, and looks only at the lines that no pattern matches.
"""

from __future__ import annotations

from collections.abc import Iterable

from sift_cli.core.plan import Job
from sift_cli.core.source import BLOCK, Source, encode
from sift_cli.formats.skim.long_line import LONG_LINE, LongLine
from sift_cli.formats.skim.scan import Scan

_TAIL_LINES, _TAIL_CHARS = 600, 150_000


def skim(blocks: Iterable[str], job: Job, first_line: int) -> Source:
    """Each block ends a line, unless that line is longer than a block or the last."""
    # Once it has freed this much at a time, glibc reuses each block's memory instead of returning it
    # to the system and faulting it in again, which took a fifth of a skim. No page of it is touched.
    bytes(16 * BLOCK)
    scan = Scan(job, first_line)
    held = ""  # the newest block, whose end may be the input's
    unfinished: LongLine | None = None
    for block in blocks:
        if unfinished or "\n" not in block:
            part, newline, block = block.partition("\n")
            if unfinished or len(part) > LONG_LINE:
                scan.add(encode(held))
                held, unfinished = "", unfinished or LongLine(job)
                unfinished.feed(part.removesuffix("\r") if newline else part)
            else:
                block = part + "\n"
            if unfinished and newline:
                scan.loaded.add_long_line(unfinished)
                unfinished = None
        if len(block) > _TAIL_CHARS:
            scan.add(encode(held))
            held = block
        else:
            held += block
    tail = _tail_start(held)
    scan.add(encode(held[:tail]))
    scan.add_ending(encode(held[tail:]))
    if unfinished:
        scan.loaded.add_long_line(unfinished)
    return scan.source()


def _tail_start(text: str) -> int:
    start = len(text)
    for _ in range(_TAIL_LINES):
        if start and len(text) - start < _TAIL_CHARS:
            start = text.rfind("\n", 0, start - 1) + 1
    return start
