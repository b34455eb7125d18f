"""`last`: the newest original of each working folder, so that one project never gets another's."""

from __future__ import annotations

import os
import time

import xxhash

from sift_cli.core.errors import NotFoundError, StashError
from sift_cli.core.storage import Stash


def note(stash: Stash, key: str | None, origin: str) -> None:
    """`origin` is the program that printed it, or its type."""
    if key is None:
        return
    try:
        stash.remember(_name(), f"{key}\t{int(time.time())}\t{origin}".encode(errors="replace"), replace=True)
    except (StashError, OSError):
        return  # the view's own key still works


def find(stash: Stash) -> tuple[str, float, str]:
    """Its key, age in seconds and origin."""
    key, _, rest = (stash.recall(_name()) or b"").decode(errors="replace").partition("\t")
    moment, _, origin = rest.partition("\t")
    if not moment.isdecimal():
        raise NotFoundError("nothing was stashed from this folder; `sift stash list` shows all entries")
    return key, max(0, time.time() - int(moment)), origin


def _name() -> str:
    # Machines that share a stash often have the same folders.
    machine = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return xxhash.xxh3_128_hexdigest(os.fsencode(f"last\0{machine}\0{os.getcwd()}"))
