"""A stash for a request that no model will read, such as a count of tokens."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.core.intake import KEY_LENGTH, Intake
from sift_cli.core.storage import Stash


class DryStash(Stash):
    """Reads another stash, and only pretends to write."""

    def __init__(self, real: Stash) -> None:
        self._real = real
        self.given = real.given
        self.parallel_calls = real.parallel_calls

    def put(self, intake: Intake) -> str:
        return intake.digest[:KEY_LENGTH]

    def remember(self, name: str, record: bytes, replace: bool = False) -> bytes:
        return record

    def read(self, key: str) -> Iterator[bytes] | None:
        return self._real.read(key)

    def peek(self, key: str) -> bytes:
        return self._real.peek(key)

    def location(self, key: str) -> str:
        return self._real.location(key)

    def spool(self) -> tuple[int, str]:
        return self._real.spool()

    def entries(self) -> list[tuple[str, float, int]]:
        return self._real.entries()

    def renew(self, key: str) -> bool:
        return self._real.renew(key)

    def recall(self, name: str) -> bytes | None:
        return self._real.recall(name)
