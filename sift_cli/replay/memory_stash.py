"""A stash that lasts as long as one replay."""

from __future__ import annotations

import os
from collections.abc import Iterator

from sift_cli.core.errors import StashError
from sift_cli.core.intake import KEY_LENGTH, Intake
from sift_cli.core.storage import Stash


class MemoryStash(Stash):
    def __init__(self) -> None:
        self._originals: dict[str, bytes] = {}
        self._records: dict[str, bytes] = {}
        self._name = os.urandom(8).hex()  # what a process remembers of stashes goes by their location

    def put(self, intake: Intake) -> str:
        key = intake.digest[:KEY_LENGTH]
        self._originals[key] = b"".join(intake.chunks())
        return key

    def read(self, key: str) -> Iterator[bytes] | None:
        return iter([self._originals[key]]) if key in self._originals else None

    def peek(self, key: str) -> bytes:
        return self._originals.get(key, b"")

    def location(self, key: str) -> str:
        return f"memory:{self._name}/{key}"

    def spool(self) -> tuple[int, str]:
        raise StashError("a replay writes no file")

    def entries(self) -> list[tuple[str, float, int]]:
        return [(key, 0.0, len(data)) for key, data in reversed(self._originals.items())]

    def renew(self, key: str) -> bool:
        return key in self._originals

    def recall(self, name: str) -> bytes | None:
        return self._records.get(name)

    def remember(self, name: str, record: bytes, replace: bool = False) -> bytes:
        if replace:
            self._records[name] = record
        return self._records.setdefault(name, record)
