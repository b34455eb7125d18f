"""Send a view again after the host has cut its result down to the first bytes, which say far less."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.conversation.hashing import name_of
from sift_cli.conversation.history import History, Result
from sift_cli.core.errors import StashError
from sift_cli.core.storage import Stash
from sift_cli.engine.strings import to_text
from sift_cli.requests.rewrite import Decision

_COMPARED_CHARS = 400


def note_views(decisions: Sequence[Decision], stash: Stash) -> None:
    """Leave each new view's key where the cut result will find it."""
    try:
        for made in decisions:
            if made.result.outline and made.stored and made.view.key and not made.view.points_at:
                stash.remember(_name(made.result), made.view.key.encode(), replace=True)
    except StashError:
        pass  # the host's cut then goes out


def restore(history: History, stash: Stash) -> None:
    """Give each cut result that had a view its whole text again, by which that view is known."""
    try:
        for result in history.results:
            key = stash.recall(_name(result)) if result.collapsed else None
            if key and (chunks := stash.read(key.decode(errors="replace"))):
                text = to_text(b"".join(chunks))
                if text[:_COMPARED_CHARS] == result.text[:_COMPARED_CHARS]:  # a key may be of one part only
                    result.text, result.restored = text, True
    except StashError:
        pass


def _name(result: Result) -> str:
    return name_of(f"{result.call.id} {result.call.tool} {result.call.command} {result.outline}")
