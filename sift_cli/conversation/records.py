"""Records in the stash that never change. This process keeps the recent ones too, in case the stash fails."""

from __future__ import annotations

import json
import threading
from collections import OrderedDict
from typing import Any

from sift_cli.conversation.hashing import name_of
from sift_cli.conversation.history import History
from sift_cli.core.errors import StashError
from sift_cli.core.storage import Stash

Json = dict[str, Any]

_RECENT_BYTES = 8 << 20
_OPENING_CHARS = 2000


class _Recent:
    def __init__(self) -> None:
        self._records: OrderedDict[str, bytes] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, name: str) -> bytes | None:
        return self._records.get(name)

    def add(self, name: str, data: bytes) -> None:
        with self._lock:
            self._bytes += len(data) - len(self._records.pop(name, b""))
            self._records[name] = data
            while self._bytes > _RECENT_BYTES:
                self._bytes -= len(self._records.popitem(last=False)[1])


_RECENT = _Recent()


class Records:
    """For one request. `problem` says why the stash failed; it is then left alone."""

    def __init__(self, stash: Stash) -> None:
        self.problem: str | None = None
        self._stash = stash
        self._place = stash.location("")
        self._damaged: set[str] = set()

    def get(self, name: str) -> Json | None:
        data = _RECENT.get(self._place + name)
        if data is None and self.problem is None:
            try:
                data = self._stash.recall(name)
            except StashError as error:
                self.problem = str(error)
        return self._parsed(name, data)

    def get_all(self, names: list[str]) -> list[Json | None]:
        if len(names) == 1:
            return [self.get(names[0])]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(names)) as pool:
            return list(pool.map(self.get, names))

    def add(self, name: str, record: Json) -> Json | None:
        """The record that stands: this one, or that of a request which got there first."""
        if self.problem:
            return None
        try:
            data = self._stash.remember(name, json.dumps(record).encode(), replace=name in self._damaged)
        except StashError as error:
            self.problem = str(error)
            return None
        return self._parsed(name, data)

    def renew(self, name: str) -> None:
        if self._stash.recall(name) is None and (data := _RECENT.get(self._place + name)):
            self._stash.remember(name, data)

    def _parsed(self, name: str, data: bytes | None) -> Json | None:
        if data is None:
            return None
        try:
            record: Json = json.loads(data)
        except ValueError:
            self._damaged.add(name)  # cut short by a crash
            return None
        _RECENT.add(self._place + name, data)
        return record


def opening_name(history: History) -> str:
    """For the record that a conversation has had a digest. It costs the same however long the history is."""
    texts = ["compacted"]
    for message in history.messages:
        own = [*message.texts, *[call.id for call in message.calls]]
        texts += [text[-_OPENING_CHARS:] for text in own if message.role != "system"]
        if own and message.role == "assistant":
            break
    return name_of(*texts)


def may_have_digest(history: History, stash: Stash) -> bool:
    """Whether a conversation that opened like this one was compacted."""
    if history.stateful or not history.answered_messages:
        return False
    return Records(stash).get(opening_name(history)) is not None
