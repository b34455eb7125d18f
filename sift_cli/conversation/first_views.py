"""Each tool result's first view, kept so that every later request sends the same bytes.

The stash holds the records. This process also holds the recent ones, which saves reading each of them for
every request, and carries a conversation through a time when the stash is down. A result that goes out whole
in that time is noted in the default stash, by an empty record, which even a full disk takes.
"""

from __future__ import annotations

import hashlib
import json
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from sift_cli.conversation.hashing import name_of
from sift_cli.conversation.history import Result
from sift_cli.conversation.wrapped import unwrapped
from sift_cli.core.errors import StashError
from sift_cli.core.storage import Stash
from sift_cli.engine.strings import to_intake
from sift_cli.stash.local import LocalStash, default_folders

_RECENT_CHARS = 8 << 20
_CHARS_FOR_EACH = 1000  # so that the number of entries is bounded too
_RENEW_SECONDS = 3600
_CANONICAL = json.JSONEncoder(sort_keys=True, default=str)


class FirstView(NamedTuple):
    """Without `text`, the result went out whole. `key` is its original's, if the view omits something."""

    text: str | None = None
    key: str | None = None
    tokens_saved: int = 0
    points_at: Sequence[str] = ()  # the marks of earlier texts, which must still be in the request


WHOLE = FirstView()


class _Recent:
    """Views by stash and name, each with the time when the stash was last known to have it."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[FirstView, float]] = OrderedDict()
        self._chars = 0
        self._lock = threading.Lock()

    def get(self, name: str) -> tuple[FirstView, float] | None:
        with self._lock:
            if entry := self._entries.get(name):
                self._entries.move_to_end(name)
            return entry

    def set(self, name: str, view: FirstView, confirmed: float) -> None:
        with self._lock:
            if old := self._entries.pop(name, None):
                self._chars -= self._weight(old[0])
            self._entries[name] = view, confirmed
            self._chars += self._weight(view)
            while self._chars > _RECENT_CHARS:
                self._chars -= self._weight(self._entries.popitem(last=False)[1][0])

    @staticmethod
    def _weight(view: FirstView) -> int:
        return len(view.text or "") + _CHARS_FOR_EACH


_RECENT = _Recent()


class Memory:
    """The first views of one request. `problem` says why the stash failed; it is then written no more."""

    def __init__(self, stash: Stash, writes: bool = True, notes_outages: bool = False) -> None:
        self.problem: str | None = None
        self._stash = stash
        self._writes = writes
        self._notes_outages = notes_outages
        self._readable = True
        self._place = stash.location("")
        self._damaged: set[str] = set()
        self._seen: Counter[str] = Counter()

    def name(self, result: Result, text: str | None = None) -> str:
        """The name of a result's record. Ask once for each, in their order.

        Some providers reuse call ids or have none, so the call and the number of its repeats count too.
        """
        call = result.call
        name = name_of(_CANONICAL.encode([call.id, call.tool, call.arguments]), "\n", text or result.text)
        self._seen[name] += 1
        repeat = self._seen[name]
        return name if repeat == 1 else self.variant(name, str(repeat))

    @staticmethod
    def variant(name: str, kind: str) -> str:
        """The name of another record for the same result."""
        return name_of(f"{name} {kind}")

    def recall_all(self, names: Sequence[str], results: Sequence[Result]) -> list[FirstView | None]:
        """The first view of each result that has one. Its original is renewed, or stored again."""
        if self._stash.parallel_calls == 1:
            return list(map(self.recall, names, results))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self._stash.parallel_calls) as pool:
            return list(pool.map(self.recall, names, results))

    def remember(self, name: str, view: FirstView) -> FirstView | None:
        """The view to send: this one, or that of a request which got there first. None if it wasn't kept."""
        if not self._writes:
            return view
        if self.problem:
            return None
        record = _record(view)
        try:
            standing = self._stash.remember(name, record, replace=name in self._damaged)
        except StashError as error:
            self.problem = str(error)
            return None
        view = view if standing == record else _parsed(standing) or view
        _RECENT.set(self._place + name, view, time.time())
        return view

    def remember_whole_for_now(self, name: str) -> None:
        """While the stash is down. The record is written when it is next recalled."""
        if self._writes:
            _RECENT.set(self._place + name, WHOLE, 0)
        if self._writes and self._notes_outages:
            with suppress(StashError):
                self._spare.remember(self.variant(name, self._place), b"")

    @cached_property
    def _spare(self) -> Stash:
        return LocalStash(default_folders(), named=False)

    def _went_whole_in_outage(self, name: str) -> FirstView | None:
        with suppress(StashError):
            if self._notes_outages and self._spare.recall(self.variant(name, self._place)) is not None:
                return self.remember(name, WHOLE) or WHOLE
        return None

    def recall(self, name: str, result: Result) -> FirstView | None:
        view, confirmed = _RECENT.get(self._place + name) or (None, 0)
        was_recent = view is not None
        view = view or self._read(name, result) or self._went_whole_in_outage(name)
        if view is None or self.problem or not self._writes:
            return view
        try:
            if view.key and not self._stash.renew(view.key):
                wrapped = unwrapped(result.text, result.call)
                for text in (result.text, *([wrapped.output] if wrapped else ())):
                    self._stash.put(to_intake(text))
            if was_recent and (view.key or time.time() - confirmed > _RENEW_SECONDS):
                self._renew(name, view)
        except StashError as error:
            self.problem = str(error)  # the view still goes out: a later request stores its original
        return view

    def _renew(self, name: str, view: FirstView) -> None:
        if self._stash.recall(name) is None:
            self._stash.remember(name, _record(view))
        _RECENT.set(self._place + name, view, time.time())

    def _read(self, name: str, result: Result) -> FirstView | None:
        if not self._readable:
            return None
        try:
            record = self._stash.recall(name)
            if view := _parsed(record):
                _RECENT.set(self._place + name, view, time.time())
                return view
            if record is not None:
                self._damaged.add(name)
            for old_name in _names_until_0_1(result):
                if view := _parsed(self._stash.recall(old_name)):
                    return self.remember(name, view) or view
        except StashError as error:
            self.problem, self._readable = str(error), False
        return None


def _names_until_0_1(result: Result) -> list[str]:
    """Version 0.1 named a record by the call's id, the text, and whether it took the call for a read."""
    heads = [f"{json.dumps([result.call.id, is_read])}\n".encode() for is_read in (False, True)]
    text, digests = result.text.encode("utf-8", "surrogatepass"), list(map(hashlib.sha256, heads))
    for digest in digests:
        digest.update(text)
    return [digest.hexdigest()[:32] for digest in digests]


def _record(view: FirstView) -> bytes:
    return json.dumps(view._asdict()).encode()


def _parsed(record: bytes | None) -> FirstView | None:
    try:
        fields = json.loads(record or b"")
        return FirstView(**{name: fields[name] for name in FirstView._fields if name in fields})
    except (ValueError, TypeError):
        return None  # there is none, or a crash cut it short; a new view replaces it
