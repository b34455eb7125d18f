"""Retention: what is removed from a local stash, and when."""

from __future__ import annotations

import os
import sys
import time

from sift_cli.core.storage import RECORDS
from sift_cli.stash import files
from sift_cli.stash.local import DAY, RENEW_AFTER, digest_of, is_key, regular_files

MAX_AGE = 30 * DAY
MAX_BYTES = 5 << 30


def prune(folder: str) -> tuple[int, int]:
    """Remove old files, and the oldest past the size limit. Returns the entries' count and all bytes."""
    now = time.time()
    records = os.path.join(folder, RECORDS)
    stored = []
    for place in [folder, records] if os.path.isdir(records) and not os.path.islink(records) else [folder]:
        for name, status in regular_files(place):
            if is_key(name):
                stored.append((status.st_mtime, status.st_size, os.path.join(place, name), place == folder))
            elif name.startswith(files.TEMP_PREFIX) and now - status.st_mtime > DAY:
                files.remove(os.path.join(place, name))
    total = sum(size for _, size, _, _ in stored)
    count = freed = 0
    for used, size, path, is_entry in sorted(stored):
        age = now - used - RENEW_AFTER  # since the latest use that may have left no mark
        if age <= DAY or (age <= MAX_AGE and total - freed <= MAX_BYTES):
            break
        if _remove(path, used, is_entry):
            count, freed = count + is_entry, freed + size
    return count, freed


def _remove(path: str, used: float, is_entry: bool) -> bool:
    """A user's own file may have a name like a key, but it doesn't hash to that name."""
    try:
        own = not is_entry or digest_of(path).startswith(os.path.basename(path))
        if not own or os.stat(path).st_mtime != used:
            return False
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True


if __name__ == "__main__":
    prune(sys.argv[1])
