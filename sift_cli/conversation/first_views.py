"""Each tool result's first view, kept in the stash so that every later request sends the same bytes."""

from __future__ import annotations

import hashlib
import json
from typing import NamedTuple

from sift_cli.core.errors import StashError
from sift_cli.core.options import Options
from sift_cli.core.storage import Stash
from sift_cli.engine.shorten import shorten
from sift_cli.engine.strings import to_intake, view_text


class FirstView(NamedTuple):
    """Without `text`, the result went out whole: `frozen` if only a cache breakpoint kept it so."""

    text: str | None = None
    key: str | None = None
    tokens_saved: int = 0
    frozen: bool = False


class Memory:
    """What the stash remembers about one result."""

    def __init__(self, stash: Stash, call_id: str, text: str, is_read: bool) -> None:
        self._stash = stash
        self._original = text
        self._taken = False
        # Some providers reuse call ids, and a file that is read must not get another call's view.
        identity = f"{json.dumps([call_id, is_read])}\n{text}"
        self._name = hashlib.sha256(identity.encode("utf-8", "surrogatepass")).hexdigest()[:32]

    def recall(self) -> FirstView | None:
        """The first view, with its original renewed, or stored again if it was pruned."""
        record = self._stash.recall(self._name)
        self._taken = record is not None
        view = _parsed(record)
        if view and view.key and not self._stash.renew(view.key):
            return view if self._stash.put(to_intake(self._original)) == view.key else None
        return view

    def shorten(self, options: Options) -> FirstView:
        outcome = shorten(to_intake(self._original), options, self._stash)
        if outcome.problem:
            raise StashError(outcome.problem)
        return self.remember(FirstView(view_text(outcome), outcome.stash_key, outcome.tokens_saved))

    def remember(self, view: FirstView) -> FirstView:
        """The view to send: this one, or that of a request which got there first."""
        record = json.dumps(view._asdict()).encode()
        standing = self._stash.remember(self._name, record, replace=self._taken)
        return view if standing == record else _parsed(standing) or view


def _parsed(record: bytes | None) -> FirstView | None:
    try:
        return FirstView(**json.loads(record)) if record else None
    except (ValueError, TypeError):
        return None  # cut short by a crash; a new view replaces it
