"""The named stashes that hooks have written to, for an MCP server whose environment was stripped."""

from __future__ import annotations

import os

import xxhash

from sift_cli.core.errors import SiftError
from sift_cli.core.storage import Stash
from sift_cli.stash import files, open_stash

_VERSION = b"1\n"


def remember(stash: Stash, key: str | None) -> None:
    """One file for each stash, so that parallel hooks need no lock."""
    if not key or not os.environ.get("SIFT_STASH_DIR"):
        return
    place = os.fsencode(stash.location(key).rpartition("/")[0])
    path = files.home("places", xxhash.xxh3_64_hexdigest(place))
    try:
        if not os.path.exists(path):
            files.make_private(os.path.dirname(path))
            files.write_atomically(path, [_VERSION, place])
    except OSError:
        pass  # the view's own `sift retrieve` still works


def stash_with(key: str) -> Stash:
    """The usual stash, unless that lacks the key and a remembered one has it."""
    usual, folder = open_stash(), files.home("places")
    if os.environ.get("SIFT_STASH_DIR") or not os.path.isdir(folder) or usual.read(key) is not None:
        return usual
    for name in sorted(os.listdir(folder)):
        try:
            with open(os.path.join(folder, name), "rb") as file:
                stash = open_stash(os.fsdecode(file.read())) if file.readline() == _VERSION else usual
            if stash.read(key) is not None:
                return stash
        except (OSError, SiftError):
            continue
    return usual
