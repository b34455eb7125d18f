"""A stash of plain files, one for each original, named by its key."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator

import xxhash

from sift_cli.core.errors import StashError
from sift_cli.core.intake import KEY_LENGTH, Intake
from sift_cli.core.source import BLOCK
from sift_cli.core.storage import RECORDS, Stash
from sift_cli.stash import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

DAY = 86400
# Seconds before use renews a file, so that reading an entry doesn't at once make it the newest.
RENEW_AFTER = 3600
_PRUNE_AFTER_BYTES = 256 << 20


def is_key(text: str) -> bool:
    return KEY_LENGTH <= len(text) <= 32 and not text.strip("0123456789abcdef")


def default_folders() -> list[str]:
    """The second is for sandboxes that can write only to the temp directory."""
    temp = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    user = os.getuid() if hasattr(os, "getuid") else os.environ.get("USERNAME")
    return [files.home("stash"), os.path.join(os.path.abspath(temp), f"sift-stash-{user}")]


def file_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(BLOCK):
            yield chunk


class LocalStash(Stash):
    def __init__(self, folders: list[str], named: bool) -> None:
        self._folders = folders
        self._named = named
        self.expire()

    def folders(self) -> list[str]:
        """Those that exist and can be trusted."""
        return [folder for folder in self._folders if os.path.isdir(folder) and self._trusted(folder)]

    def _trusted(self, folder: str) -> bool:
        if self._named or folder == self._folders[0] or not hasattr(os, "getuid"):
            return True
        status = os.lstat(folder)
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o022

    def expire(self) -> None:
        """Start the day's pruning, if this is its first use of a folder."""
        for folder in self._folders:
            try:
                if os.stat(folder).st_mtime // DAY != time.time() // DAY and self._trusted(folder):
                    os.utime(folder)
                    _prune_in_background(folder)
            except OSError:
                continue  # it isn't there, or is read-only

    def _prepare(self, folder: str) -> None:
        files.make_private(folder)
        if not self._trusted(folder):
            raise PermissionError(0, "it is a link, or open to another user")

    def _write(self, action: Callable[[str], T]) -> T:
        """Do `action` in the first folder that allows it."""
        self.expire()  # a server may have opened the stash weeks ago
        for folder in self._folders:
            try:
                self._prepare(folder)
                return action(folder)
            except OSError as error:
                reason = error.strerror
        raise StashError(f"can't write to {' or '.join(self._folders)}: {reason}")

    def put(self, intake: Intake) -> str:
        return self._write(lambda folder: self._put_in(folder, intake))

    def _put_in(self, folder: str, intake: Intake) -> str:
        key = self._free_key(intake)
        path = os.path.join(folder, key)
        try:
            if not os.path.islink(path):
                os.utime(path)
                return key
        except FileNotFoundError:
            pass
        if not intake.move_spool(path):
            files.write_atomically(path, intake.chunks())
        if intake.size > _PRUNE_AFTER_BYTES:
            _prune_in_background(folder)
        return key

    def _free_key(self, intake: Intake) -> str:
        """The shortest key that no other text has."""
        digest = intake.digest
        for length in range(KEY_LENGTH, len(digest) + 1, 4):
            path = self.path(digest[:length])
            if path is None or digest_of(path) == digest:
                return digest[:length]
        raise StashError(f"every key for this input is taken; remove {path}")

    def path(self, key: str) -> str | None:
        paths = [os.path.join(folder, key) for folder in self.folders()] if is_key(key) else []
        # A sandboxed command can write here, so a link might lead to a file that it may not read.
        return next((path for path in paths if os.path.isfile(path) and not os.path.islink(path)), None)

    def read(self, key: str) -> Iterator[bytes] | None:
        path = self.path(key)
        return file_chunks(path) if path and _touch(path) else None

    def peek(self, key: str) -> bytes:
        path = self.path(key)
        return next(file_chunks(path), b"") if path else b""

    def renew(self, key: str) -> bool:
        return is_key(key) and any(_touch(os.path.join(folder, key)) for folder in self.folders())

    def recall(self, name: str) -> bytes | None:
        for folder in self.folders():
            path = os.path.join(folder, RECORDS, name)
            try:
                if _touch(path):
                    return _contents(path)
            except FileNotFoundError:
                pass  # pruned this instant
            except OSError as error:
                raise StashError(f"can't read {path}: {error.strerror}") from None
        return None

    def remember(self, name: str, record: bytes, replace: bool = False) -> bytes:
        return self._write(lambda folder: _remember_in(folder, name, record, replace))

    def location(self, key: str) -> str:
        return self.path(key) or os.path.join(self._folders[0], key)

    def spool(self) -> tuple[int, str]:
        return self._write(files.create_temp)

    def entries(self) -> list[tuple[str, float, int]]:
        found = {}
        for folder in reversed(self.folders()):
            for name, status in regular_files(folder):
                if is_key(name):
                    found[name] = name, status.st_mtime, status.st_size
        return sorted(found.values(), key=lambda entry: -entry[1])


def _touch(path: str) -> bool:
    """Mark a file as used. False if there is none."""
    try:
        if time.time() - os.stat(path).st_mtime > RENEW_AFTER:
            os.utime(path)
    except OSError:
        return os.path.isfile(path)  # a read-only stash is still readable
    return True


def _contents(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _remember_in(folder: str, name: str, record: bytes, replace: bool) -> bytes:
    records = os.path.join(folder, RECORDS)
    files.make_private(records)
    path = os.path.join(records, name)
    descriptor, temp = files.create_temp(records)
    try:
        with open(descriptor, "wb") as file:
            file.write(record)
        if replace:
            os.replace(temp, path)
        elif not _claim(temp, path):
            return _contents(path)
    finally:
        files.remove(temp)
    return record


def _claim(temp: str, path: str) -> bool:
    """Give a finished file the name `path`, unless another has it. A rename would overwrite."""
    try:
        os.link(temp, path)
    except OSError:
        if os.path.exists(path):
            return False
        os.replace(temp, path)  # a file system without hard links
    return True


def regular_files(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    for name in os.listdir(folder):
        try:
            status = os.lstat(os.path.join(folder, name))
        except FileNotFoundError:
            continue  # another run renamed or pruned it
        if stat.S_ISREG(status.st_mode):
            yield name, status


def digest_of(path: str) -> str:
    digest = xxhash.xxh3_128()
    for chunk in file_chunks(path):
        digest.update(chunk)
    return digest.hexdigest()


def _prune_in_background(folder: str) -> None:
    import subprocess

    # -P: a `sift_cli` folder in the working directory must not be imported.
    command = [sys.executable, "-P", "-m", "sift_cli.stash.prune", folder]
    null = subprocess.DEVNULL
    try:
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    except OSError:
        pass  # the next day's first run tries again
