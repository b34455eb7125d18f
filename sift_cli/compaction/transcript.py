"""Read a host's transcript: JSON lines of an internal format, which the host is still appending to."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator

from sift_cli.compaction.recorder import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.compaction.work import Json

    Reader = Callable[[Recorder, Json], None]

# A hook that has fallen further behind than this reads only the tail.
_MOST_BYTES = 3 << 20
_TAIL_BYTES = 1 << 18


def values(lines: Iterable[bytes]) -> Iterator[Any]:
    for line in lines:
        try:
            yield json.loads(line)
        except (ValueError, RecursionError):
            continue


def apply(read: Reader, recorder: Recorder, entry: Json) -> None:
    try:
        read(recorder, entry)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass  # a line of a shape that this version doesn't know


def catch_up(recorder: Recorder, read: Reader) -> None:
    """Read the whole lines that are new since the last event."""
    work = recorder.work
    if not os.path.isfile(work.transcript):
        return
    with open(work.transcript, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not 0 <= size - work.offset <= (_MOST_BYTES if work.offset else _TAIL_BYTES):
            work.offset = max(0, size - _TAIL_BYTES)
        file.seek(work.offset)
        data = file.read(size - work.offset)
    end = data.rfind(b"\n") + 1
    work.offset += end
    for entry in values(data[:end].split(b"\n")):
        apply(read, recorder, entry)


def text_of(content: object) -> str:
    """Hosts give a text, or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text_of(block.get("text")) for block in content if isinstance(block, dict))
    return content if isinstance(content, str) else ""


def count(usage: Json, *names: str) -> int:
    return sum(max(0, int(usage.get(name) or 0)) for name in names)
