"""What git says about a working tree. Nothing here takes a lock or writes to the repository."""

from __future__ import annotations

import os
from collections import namedtuple

from sift_cli.core.source import decode

# `changed` maps each path that differs from HEAD to a stamp, which any write to it changes.
Snapshot = namedtuple("Snapshot", "root head changed")

_TIMEOUT = 3
_MAX_FILES = 2000
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_CACHES = ("__pycache__/", ".pytest_cache/", "node_modules/")


def _git(folder: str, *arguments: str) -> str | None:
    import subprocess

    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else decode(done.stdout)


def root_of(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def snapshot(folder: str) -> Snapshot | None:
    root = root_of(folder)
    options = "--porcelain=v2 --branch --no-ahead-behind --no-renames --untracked-files=all -z"
    listing = _git(root, "status", *options.split()) if root else None
    if not root or listing is None:
        return None
    head = ""
    changed: dict[str, str] = {}
    for entry in listing.split("\0"):
        if entry.startswith("# branch.oid "):
            head = entry.split()[-1]
        elif entry[:1] in _FIELDS_BEFORE_PATH and len(changed) < _MAX_FILES:
            path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]
            if not any(cache in path for cache in _CACHES):
                changed[path] = _stamp(os.path.join(root, path))
    return Snapshot(root, head, changed)


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return "deleted"
    return f"{status.st_mtime_ns} {status.st_size}"


def new_commits(state: Snapshot, known_head: str | None, since: float, claimed: bool) -> list[list[str]]:
    """The commits made since HEAD was `known_head`, or else since a time. Each is a title, then its files.

    The reflog tells a commit from a checkout, a reset or a pull, which move HEAD too. Without one,
    a moved HEAD is a commit only when a command `claimed` it.
    """
    options = "log -g -n 20 --date=unix --no-show-signature --format=%H%x1f%gd%x1f%gs"
    reflog = (_git(state.root, *options.split()) or "").split("\n")[:-1]
    hashes = [state.head] if claimed and known_head and not reflog else []
    for entry in reflog:
        commit, selector, action = entry.split("\x1f", 2)
        made = int(selector.rpartition("{")[2].rstrip("}"))
        if commit == known_head or (known_head is None and made < int(since)):
            break
        if action.startswith(("commit", "cherry-pick", "revert")):
            hashes.insert(0, commit)
    options = "show --name-only --no-renames --no-show-signature -z --format=%x1e%h%x20%s"
    shown = (_git(state.root, *options.split(), *hashes, "--") if hashes else None) or ""
    return [[part.lstrip("\n") for part in entry.split("\0") if part] for entry in shown.split("\x1e")[1:]]
