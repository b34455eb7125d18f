"""Changes to several files, worked out in memory and then written all or not at all."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from sift_cli.core.errors import SiftError
from sift_cli.stash import files

_BOM = "\ufeff"


@contextlib.contextmanager
def parsing(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError, TOMLKitError) as error:
        raise SiftError(
            f"can't use {path}: {error}. Nothing was changed; mend or move that file first"
        ) from None


class Draft:
    """A missing file has the text "". Assigning None removes a file."""

    def __init__(self) -> None:
        self._old: dict[str, str | None] = {}
        self._new: dict[str, str | None] = {}

    def __getitem__(self, path: str) -> str:
        if path not in self._old:
            with parsing(path):
                self._old[path] = Path(path).read_bytes().decode() if os.path.exists(path) else None
        return (self._new.get(path, self._old[path]) or "").removeprefix(_BOM)

    def __setitem__(self, path: str, text: str | None) -> None:
        if text is None or text != self[path]:
            mark = _BOM if (self._old[path] or "").startswith(_BOM) else ""
            self._new[path] = text and mark + text

    def changes(self) -> dict[str, str]:
        """Each changed path, and whether it is to `create`, `change` or `remove`."""
        return {
            path: "remove" if text is None else "create" if self._old[path] is None else "change"
            for path, text in self._new.items()
            if text != self._old[path]
        }

    def write(self) -> None:
        """Removals come last, so that no setting ever names a missing file."""
        paths = sorted(self.changes(), key=lambda path: self._new[path] is None)
        for done, path in enumerate(paths):
            try:
                _write(path, self._new[path])
            except OSError as error:
                for written in reversed(paths[:done]):
                    _write(written, self._old[written])
                raise SiftError(f"can't write {path}: {error.strerror}. Nothing was changed") from None


def _write(path: str, text: str | None) -> None:
    """A file keeps its permissions and its owner, and a link stays a link."""
    path = os.path.realpath(path)
    if text is None:
        return files.remove(path)
    old = os.stat(path) if os.path.exists(path) else None
    if old and not os.access(path, os.W_OK):
        raise PermissionError(0, "it is read-only")
    files.make_private(os.path.dirname(path))
    descriptor, temp = files.create_temp(os.path.dirname(path))
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode())
            mode = stat.S_IMODE(old.st_mode) if old else 0o600
            os.fchmod(descriptor, mode | stat.S_IXUSR if text.startswith("#!") else mode)
            if old and os.geteuid() == 0:
                os.fchown(descriptor, old.st_uid, old.st_gid)
        os.replace(temp, path)
    finally:
        files.remove(temp)
    return None
