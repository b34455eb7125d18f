"""`sift retrieve`."""

from __future__ import annotations

from sift_cli.core.storage import Stash
from sift_cli.engine.recover import retrieve
from sift_cli.process.output import emit, warn
from sift_cli.process.progress import Progress, age
from sift_cli.stash import latest, open_stash, reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def print_original(key: str, stash_dir: str | None = None, **selection: Any) -> int:
    """`selection` holds the keywords of `retrieve`."""
    stash = open_stash(stash_dir)
    key = full_key(stash, key)
    with Progress(lambda: f"reading {key}"):
        for chunk in retrieve(stash, key, **selection):
            if chunk:
                emit(chunk)
    return 0


def full_key(stash: Stash, text: str) -> str:
    """For a key, its start, a marker or `last`, which may well be older than the user thinks."""
    if reading.bare_key(text) != "last":
        return reading.complete_key(stash, text)
    key, seconds, origin = latest.find(stash)
    warn(f"last is {key}: {origin} output from this folder, {age(int(seconds))} old")
    return reading.complete_key(stash, key)
