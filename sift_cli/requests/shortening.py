"""The one way from a request body to the body that is sent, for the API and the proxy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from sift_cli.conversation.history import History, Place, Result
from sift_cli.core.options import Options
from sift_cli.core.storage import Stash
from sift_cli.requests import apis, retrievals
from sift_cli.requests.dry_stash import DryStash
from sift_cli.requests.editing import Document
from sift_cli.requests.rewrite import Decision, Mode, Rewrite
from sift_cli.settings import Settings, switched_off

if TYPE_CHECKING:
    from sift_cli.requests.compacting import Digest


class Shortened(NamedTuple):
    body: Any
    changed: bool
    decisions: list[Decision]  # for the results that no digest replaced
    frozen_messages: int
    tokens_saved: int
    problem: str | None  # why the stash failed
    compacted: bool  # by this very request


def shorten_request(
    document: Document, history: History, stash: Stash, options: Options, settings: Settings, mode: Mode
) -> Shortened:
    stash = stash if mode.remembers else DryStash(stash)
    rewrite = Rewrite(history, stash, options, settings, mode)
    digest, problem = None, None
    if switched_off():
        decisions: list[Decision] = []
    elif mode.compact:
        decisions, digest, problem = _compacting(rewrite, history, stash, settings, mode)
    else:
        decisions = rewrite.run()
    values = _new_values(decisions, history, mode)
    head = apis.digest_head(history, digest.count, digest.parts) if digest else None
    return Shortened(
        body=document.edited(values, head),
        changed=bool(values or head),
        decisions=decisions,
        frozen_messages=rewrite.frozen_messages,
        tokens_saved=_saved(decisions) + (digest.tokens_saved if digest else 0),
        problem=rewrite.memory.problem or problem,
        compacted=bool(digest and digest.fresh),
    )


def _compacting(
    rewrite: Rewrite, history: History, stash: Stash, settings: Settings, mode: Mode
) -> tuple[list[Decision], Digest | None, str | None]:
    from sift_cli.requests.compacting import Compaction

    compaction = Compaction(history, stash, settings)
    digest = compaction.standing
    rewrite.keys.update(digest.keys if digest else ())
    decisions = rewrite.run(digest.count if digest else 0)
    decided = {id(made.result): made.view for made in decisions}

    def view_of(result: Result) -> str:
        view = decided.get(id(result))
        if view is None or (view.text is not None and not retrievals.is_asked(result.call)):
            view = rewrite.new_view(result)  # it may have pointed at text that is about to go
        return view.text or result.text

    if mode.remembers and not (mode.lossless or rewrite.memory.problem or history.asks_for_compaction):
        digest = compaction.decide(_saved(decisions), view_of)
    first = digest.count if digest else 0
    return [made for made in decisions if made.result.message >= first], digest, compaction.problem


def _saved(decisions: list[Decision]) -> int:
    return sum([made.view.tokens_saved for made in decisions])


def _new_values(decisions: list[Decision], history: History, mode: Mode) -> dict[Place, str | bool]:
    values: dict[Place, str | bool] = {}
    for made in decisions:
        result = made.result
        if result.place is None or made.view.text is None:
            continue
        values[result.place] = made.view.text
        answered = mode.answer and result.failed and retrievals.is_alone(result.call)
        if answered and (flag := apis.APIS[history.format].failure_flag(result, history)):
            values[flag] = False
    return values
