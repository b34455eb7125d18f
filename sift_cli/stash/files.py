"""Private folders and files, for everything that sift stores."""

from __future__ import annotations

import os
from collections.abc import Iterable

from sift_cli.core.intake import write_all

TEMP_PREFIX = ".sift-tmp-"


def home(*names: str) -> str:
    """A path in `~/.sift`."""
    return os.path.join(os.path.expanduser("~"), ".sift", *names)


def make_private(folder: str) -> None:
    """Create `folder` and its missing parents, each 0700."""
    if not os.path.isdir(folder):
        parent = os.path.dirname(folder)
        if parent != folder and not os.path.exists(parent):
            make_private(parent)
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            if not os.path.isdir(folder):
                raise


def create_temp(folder: str) -> tuple[int, str]:
    """A new 0600 file. `tempfile` would add half of Python's start-up time to every run."""
    path = os.path.join(folder, TEMP_PREFIX + os.urandom(8).hex())
    flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    return os.open(path, flags, 0o600), path


def write_atomically(path: str, chunks: Iterable[bytes]) -> None:
    """Readers see the old file or the whole new one, even if sift is killed."""
    descriptor, temp = create_temp(os.path.dirname(path))
    try:
        try:
            for chunk in chunks:
                write_all(descriptor, chunk)
        finally:
            os.close(descriptor)
        os.replace(temp, path)
    except BaseException:
        remove(temp)
        raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
