"""What the pipeline, `retrieve` and request bodies need from a stash."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

from sift_cli.core.intake import Intake

# The folder of records, beside the originals. Its name holds the version of their format.
RECORDS = ".first-views-v1"


class Stash(ABC):
    """Originals by key. Every method raises StashError when the storage fails."""

    # The user's `--stash-dir`, which the command that recovers a view must repeat.
    given: str | None = None
    # How many calls at once are worth making.
    parallel_calls = 1

    @abstractmethod
    def put(self, intake: Intake) -> str:
        """Store the bytes, and return their key."""

    @abstractmethod
    def read(self, key: str) -> Iterator[bytes] | None:
        """The bytes under a full key, in chunks. Reading counts as use."""

    @abstractmethod
    def peek(self, key: str) -> bytes:
        """The start of an entry, or nothing if it is gone. This doesn't count as use."""

    @abstractmethod
    def location(self, key: str) -> str:
        """Where the entry is, or would be written."""

    @abstractmethod
    def spool(self) -> tuple[int, str]:
        """A new private file for input that is too large for memory: its descriptor and path."""

    @abstractmethod
    def entries(self) -> list[tuple[str, float, int]]:
        """Each entry's key, time of last use and size, newest first."""

    @abstractmethod
    def renew(self, key: str) -> bool:
        """Count an entry as used. False if it is gone."""

    @abstractmethod
    def recall(self, name: str) -> bytes | None:
        """A record, by its name of 32 hex digits. Recalling counts as use."""

    @abstractmethod
    def remember(self, name: str, record: bytes, replace: bool = False) -> bytes:
        """Store a record, and return the one that stands: the first writer's, unless `replace`."""

    def option(self) -> str:
        if not self.given:
            return ""
        from shlex import quote

        return f" --stash-dir {quote(self.given)}"
