"""The exact input bytes: in memory while they are few, in a spool file when they are many."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

import xxhash

from sift_cli.core.errors import StashError
from sift_cli.core.source import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.core.ahead import Ahead

MIN_BYTES = 512
MEMORY_LIMIT = 4 << 20
INPUT_LIMIT = 2 << 30
KEY_LENGTH = 12

# Opens a new private file, and returns its descriptor and path.
Spooler = Callable[[], tuple[int, str]]


class Intake:
    def __init__(self, data: bytes = b"", spooler: Spooler | None = None) -> None:
        self.size = len(data)
        self.finished = False
        self.spool_path: str | None = None
        self._held = [data]
        self._spooler = spooler
        self.spool: int | None = None
        self.spooled = 0
        self.ahead: Ahead | None = None  # a skim that follows the spool
        self._hash = xxhash.xxh3_128(data)

    def __enter__(self) -> Intake:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def add(self, chunk: bytes) -> None:
        """Even after a StashError, `chunks` gives everything that was added."""
        self._held.append(chunk)
        self._hash.update(chunk)
        self.size += len(chunk)
        if self._spooler and self.size > MEMORY_LIMIT:
            try:
                if self.spool is None:
                    self.spool, self.spool_path = self._spooler()
                while self._held:
                    write_all(self.spool, self._held[0])
                    self.spooled += len(self._held.pop(0))
            except OSError as error:
                self._spooler = None  # another try after a partial write would repeat bytes
                self.stop_ahead()
                raise StashError(error.strerror) from None
            if self.ahead:
                self.ahead.advance(self.spooled)

    def stop_ahead(self) -> None:
        if self.ahead:
            self.ahead.close()
            self.ahead = None

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        if self.spool is not None:
            with open(self.spool, "rb", buffering=0, closefd=False) as file:
                for at in range(start, self.spooled, BLOCK):
                    file.seek(at)
                    chunk = file.read(min(BLOCK, self.spooled - at))
                    file.seek(0, os.SEEK_END)  # where the next `add` writes
                    yield chunk
        held = b"".join(self._held)
        self._held = [held] if held else []
        for at in range(max(0, start - self.spooled), len(held), BLOCK):
            yield held[at : at + BLOCK]

    def move_spool(self, path: str) -> bool:
        """Rename the spool file to `path`, if it holds the whole input and no more will come."""
        if not (self.spool_path and self.finished and self.spooled == self.size):
            return False
        try:
            os.replace(self.spool_path, path)
        except OSError:
            return False  # another file system, or the folder was removed; the open file can be copied
        self.spool_path = None
        return True

    def close(self) -> None:
        self.stop_ahead()
        if self.spool is not None:
            os.close(self.spool)
            self.spool = None
        if self.spool_path:
            try:
                os.unlink(self.spool_path)
            except OSError:
                pass  # its folder was removed


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]
