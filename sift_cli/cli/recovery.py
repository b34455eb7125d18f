"""`sift retrieve`."""

from __future__ import annotations

from sift_cli.engine.recover import retrieve
from sift_cli.process.output import emit
from sift_cli.process.progress import Progress
from sift_cli.stash import open_stash, reading


def print_original(
    key: str,
    *,
    lines: str | None = None,
    pattern: str | None = None,
    context: int = 0,
    pointer: str | None = None,
    stash_dir: str | None = None,
) -> int:
    stash = open_stash(stash_dir)
    key = reading.complete_key(stash, key)
    with Progress(lambda: f"reading {key}"):
        for chunk in retrieve(stash, key, lines=lines, pattern=pattern, context=context, pointer=pointer):
            if chunk:
                emit(chunk)
    return 0
