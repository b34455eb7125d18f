"""Retention: what is removed from a local stash, and when."""

from __future__ import annotations

import os
import sys
import time

from sift_cli.stash import files
from sift_cli.stash.local import DAY, digest_of, is_key, regular_files

MAX_AGE = 30 * DAY
MAX_BYTES = 5 << 30


def prune(folder: str) -> tuple[int, int]:
    """Remove old entries, and the oldest past the size limit. Returns their count and size."""
    now = time.time()
    entries = []
    for name, status in regular_files(folder):
        if is_key(name):
            entries.append((status.st_mtime, status.st_size, name))
        elif name.startswith(files.TEMP_PREFIX) and now - status.st_mtime > DAY:
            files.remove(os.path.join(folder, name))
    total = sum(size for _, size, _ in entries)
    count = freed = 0
    for used, size, name in sorted(entries):
        age = now - used
        if age <= DAY or (age <= MAX_AGE and total - freed <= MAX_BYTES):
            break
        if _remove_entry(os.path.join(folder, name), used):
            count, freed = count + 1, freed + size
    return count, freed


def _remove_entry(path: str, used: float) -> bool:
    """A user's own file may have a name like a key, but it doesn't hash to that name."""
    try:
        if not digest_of(path).startswith(os.path.basename(path)) or os.stat(path).st_mtime != used:
            return False
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True


if __name__ == "__main__":
    prune(sys.argv[1])
