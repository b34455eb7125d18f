"""What the pipeline and `retrieve` need from a stash."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

from sift_cli.core.intake import Intake


class Stash(ABC):
    """Originals by key. Every method raises StashError when the storage fails."""

    # The user's `--stash-dir`, which the command that recovers a view must repeat.
    given: str | None = None

    @abstractmethod
    def put(self, intake: Intake) -> str:
        """Store the bytes, and return their key."""

    @abstractmethod
    def read(self, key: str) -> Iterator[bytes] | None:
        """The bytes under a full key, in chunks. Reading counts as use."""

    @abstractmethod
    def location(self, key: str) -> str:
        """Where the entry is, or would be written."""

    @abstractmethod
    def spool(self) -> tuple[int, str]:
        """A new private file for input that is too large for memory: its descriptor and path."""

    @abstractmethod
    def entries(self) -> list[tuple[str, float, int]]:
        """Each entry's key, time of last use and size, newest first."""

    def option(self) -> str:
        if not self.given:
            return ""
        from shlex import quote

        return f" --stash-dir {quote(self.given)}"
