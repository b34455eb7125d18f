"""The stashes that adapters write to, for an MCP server that doesn't share their environment."""

from __future__ import annotations

import os

import xxhash

from sift_cli.core.errors import SiftError
from sift_cli.core.storage import Stash
from sift_cli.hosts import all_hosts
from sift_cli.stash import files, open_stash
from sift_cli.stash.local import LocalStash, default_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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
    """The first stash that has the key, or else the usual one."""
    usual = open_stash()
    if os.environ.get("SIFT_STASH_DIR") or usual.read(key) is not None:
        return usual
    for stash in _others():
        try:
            if stash.read(key) is not None:
                return stash
        except SiftError:
            continue  # a bucket that is out of reach
    return usual


def _others() -> Iterator[Stash]:
    first, fallback = default_folders()
    temp, name = os.path.split(fallback)
    sandboxed = [f"{folder}/{name}" for host in all_hosts() for folder in host.sandbox_temp_folders(temp)]
    yield LocalStash([first, *sandboxed], named=False)
    folder = files.home("places")
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        with open(entry, "rb") as file:
            if file.readline() == _VERSION and not entry.name.startswith(files.TEMP_PREFIX):
                yield open_stash(os.fsdecode(file.read()))
