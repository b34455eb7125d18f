"""The one way from a request body to the body that is sent, for the API and the proxy."""

from __future__ import annotations

from typing import Any, NamedTuple

from sift_cli.conversation.history import History
from sift_cli.core.options import Options
from sift_cli.core.storage import Stash
from sift_cli.requests.dry_stash import DryStash
from sift_cli.requests.editing import Document
from sift_cli.requests.rewrite import Decision, Mode, Rewrite
from sift_cli.settings import Settings, switched_off


class Shortened(NamedTuple):
    body: Any
    changed: bool
    decisions: list[Decision]
    frozen_messages: int
    tokens_saved: int
    problem: str | None  # why the stash failed
    compacted: bool = False  # by this very request


def shorten_request(
    document: Document, history: History, stash: Stash, options: Options, settings: Settings, mode: Mode
) -> Shortened:
    stash = stash if mode.remembers else DryStash(stash)
    rewrite = Rewrite(history, stash, options, settings, mode)
    decisions = [] if switched_off() else rewrite.run()
    views = {
        made.result.place: made.view.text
        for made in decisions
        if made.result.place and made.view.text is not None
    }
    saved = sum([made.view.tokens_saved for made in decisions])
    body = document.edited(views)
    return Shortened(body, bool(views), decisions, rewrite.frozen_messages, saved, rewrite.memory.problem)
