"""The record: one short line for each view, retrieval and proxied request, with none of their text."""

from __future__ import annotations

import os
import time

from sift_cli.core.errors import SiftError
from sift_cli.core.storage import Stash
from sift_cli.settings import Settings, switched_off
from sift_cli.stash import files
from sift_cli.stash.local import LocalStash

NAME = "stats-v1.tsv"  # the name holds the version of the format
OLDER = ".old"
LIMIT = 4 << 20
VIEW, RETRIEVAL, USAGE = "view", "retrieval", "usage"


def paths(stash: Stash) -> list[str]:
    """Where this stash's record is. A stash that the user named is the only place written."""
    return [_path(folder) for folder in stash.folders()] if isinstance(stash, LocalStash) else []


def _path(folder: str) -> str:
    return files.home(NAME) if folder == files.home("stash") else os.path.join(folder, f".{NAME}")


def add_view(
    stash: Stash,
    key: str | None,
    command: str | None,
    type: str,
    tokens_in: int,
    host_cut: int,
    tokens_out: int,
) -> None:
    program = _first_word(command or "")
    saving = tokens_out != tokens_in - host_cut
    _add(stash, saving, VIEW, key or "", program, type, tokens_in, host_cut, tokens_out)


def add_retrieval(stash: Stash, key: str, tokens: int) -> None:
    _add(stash, False, RETRIEVAL, key, tokens)


def add_usage(stash: Stash, model: str, usage: tuple[int, ...], saved: int, missed: int, cause: str) -> None:
    """`usage` is the provider's count of tokens: uncached, read from the cache, written to it, and output."""
    _add(stash, True, USAGE, _first_word(model), *usage, saved, missed, cause)


def _first_word(text: str) -> str:
    return "".join(text.split()[:1])[:60]


def _add(stash: Stash, create: bool, *fields: object) -> None:
    """Input that passes through doesn't `create` the record, and so leaves nothing behind."""
    line = "\t".join(map(str, (int(time.time()), *fields))).encode(errors="replace") + b"\n"
    try:
        if not isinstance(stash, LocalStash) or switched_off() or not Settings().flag("stats", True):
            return
        if create and not stash.folders():
            files.make_private(os.path.dirname(stash.location("")))
        for path in paths(stash):
            if _append(path, line, create):
                return
    except (OSError, SiftError):
        pass  # a run must not fail for its statistics, and an unreadable config may have turned them off


def _append(path: str, line: bytes, create: bool) -> bool:
    """One write in append mode, which parallel runs can't interleave."""
    flags = os.O_WRONLY | os.O_APPEND | (os.O_CREAT if create else 0)
    try:
        descriptor = os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0), 0o600)
    except OSError:
        return False
    try:
        os.write(descriptor, line)
        end = os.lseek(descriptor, 0, os.SEEK_CUR)
    finally:
        os.close(descriptor)
    # Exactly one line crosses the limit, so only one run moves the file aside.
    if end // LIMIT > (end - len(line)) // LIMIT:
        os.replace(path, path + OLDER)
        _append(path, b"", True)
    return True
