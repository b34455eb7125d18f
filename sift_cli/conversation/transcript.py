"""Read a host's transcript: JSON lines of an internal format, which the host is still appending to."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator

from sift_cli.conversation.recorder import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.conversation.work import Json

    Reader = Callable[[Recorder, Json], None]

# Only the tail is read of a transcript that is new to sift, or has grown by more than this.
_MOST_BYTES = 3 << 20
_TAIL_BYTES = 1 << 16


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


def follow(recorder: Recorder, path: str) -> None:
    work = recorder.work
    if path != work.transcript:
        work.transcript = path
        work.offset = max(0, os.path.getsize(path) - _TAIL_BYTES) if os.path.isfile(path) else 0
        recorder.backlog = work.offset > 0


def catch_up(recorder: Recorder, read: Reader) -> None:
    """Read the whole lines that are new since the last event."""
    work = recorder.work
    if not os.path.isfile(work.transcript):
        return
    with open(work.transcript, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not 0 <= size - work.offset <= _MOST_BYTES:
            work.offset = max(0, size - _TAIL_BYTES)
        file.seek(work.offset)
        data = file.read(size - work.offset)
    end = data.rfind(b"\n") + 1
    work.offset += end
    for entry in values(data[:end].split(b"\n")):
        apply(read, recorder, entry)
    recorder.backlog = False


def text_of(content: object) -> str:
    """Hosts give a text, or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text_of(block.get("text")) for block in content if isinstance(block, dict))
    return content if isinstance(content, str) else ""


def count(usage: Json, *names: str) -> int:
    counts = [usage.get(name) for name in names]
    return sum(tokens for tokens in counts if isinstance(tokens, int) and tokens > 0)
