"""The one way from a request body to the body that is sent, for the API and the proxy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from sift_cli.conversation.first_views import Memory
from sift_cli.conversation.history import History, Place, Result
from sift_cli.conversation.records import may_have_digest
from sift_cli.core.options import Options
from sift_cli.core.storage import Stash
from sift_cli.requests import apis, asking, collapsed
from sift_cli.requests.dry_stash import DryStash
from sift_cli.requests.editing import Document
from sift_cli.requests.rewrite import Decision, Mode, Rewrite
from sift_cli.settings import Settings, switched_off

if TYPE_CHECKING:
    from sift_cli.requests.compacting import Compaction, Digest


class Plan(NamedTuple):
    decisions: list[Decision]  # for the results that no digest replaced
    digest: Digest | None
    frozen_messages: int
    problem: str | None  # why the stash failed

    @property
    def tokens_saved(self) -> int:
        return _saved(self.decisions) + (self.digest.tokens_saved if self.digest else 0)

    @property
    def keys(self) -> list[str]:
        """Those that the request gives out."""
        of_views = [made.view.key for made in self.decisions if made.view.key]
        return of_views + (self.digest.keys if self.digest else [])

    @property
    def compacted(self) -> bool:
        """By this very request."""
        return bool(self.digest and self.digest.fresh)

    @property
    def changes(self) -> bool:
        return bool(self.digest) or any(map(_changes, self.decisions))


def plan_request(
    history: History, stash: Stash, options: Options, settings: Settings, mode: Mode, now: float | None = None
) -> Plan:
    """What to send. A replay gives the time as it was then."""
    stash = stash if mode.remembers else DryStash(stash)
    rewrite = Rewrite(history, stash, options, settings, mode, live=now is None)
    if switched_off():
        return Plan([], None, rewrite.frozen_messages, None)
    collapsed.restore(history, stash)
    if mode.compact or may_have_digest(history, stash):
        from sift_cli.requests.compacting import Compaction

        plan = _compacting(Compaction(history, stash, settings, now), rewrite, history, stash, mode)
    else:
        plan = Plan(rewrite.run(), None, rewrite.frozen_messages, rewrite.memory.problem)
    collapsed.note_views(plan.decisions, stash)
    if mode.answers and mode.remembers:
        mode.answers.note_given([made.view.key for made in plan.decisions if made.stored and made.view.key])
        mode.answers.note_given(plan.digest.keys if plan.digest and plan.compacted else ())
    return plan


def planned_body(document: Document, history: History, plan: Plan, mode: Mode) -> Any:
    head = apis.digest_head(history, plan.digest.count, plan.digest.parts) if plan.digest else None
    return document.edited(_new_values(plan.decisions, history, mode), head)


def _compacting(compaction: Compaction, rewrite: Rewrite, history: History, stash: Stash, mode: Mode) -> Plan:
    digest = compaction.standing
    rewrite.keys.update(digest.keys if digest else ())
    calls = [result.call for result in history.results if digest and result.message >= digest.count]
    if digest and mode.answers and any(map(asking.retrievals, calls)):
        rewrite.keys.update(_keys_before(digest.count, history, stash))
    decisions = rewrite.run(digest.count if digest else 0)
    decided = {id(made.result): made.view for made in decisions}

    def view_of(result: Result) -> str:
        view = decided.get(id(result))
        if view is None or view.points_at:
            view = rewrite.new_view(result)  # the text that it points at is about to go
        return view.text or result.text

    if mode.remembers and not (mode.lossless or rewrite.memory.problem or history.asks_for_compaction):
        digest = compaction.decide(_saved(decisions), view_of, anew=mode.compact)
    first = digest.count if digest else 0
    decisions = [made for made in decisions if made.result.message >= first]
    return Plan(decisions, digest, rewrite.frozen_messages, rewrite.memory.problem or compaction.problem)


def _keys_before(count: int, history: History, stash: Stash) -> list[str]:
    """Those that views gave out in the messages which a digest has replaced."""
    memory = Memory(stash, writes=False)
    results = [result for result in history.results if result.message < count and result.place]
    return [
        view.key for view in memory.recall_all(list(map(memory.name, results)), results) if view and view.key
    ]


def _changes(made: Decision) -> bool:
    return made.view.text is not None or made.result.restored


def _saved(decisions: list[Decision]) -> int:
    return sum([made.view.tokens_saved for made in decisions])


def _new_values(decisions: list[Decision], history: History, mode: Mode) -> dict[Place, str | bool]:
    values: dict[Place, str | bool] = {}
    for made in decisions:
        result = made.result
        if result.place is None or not _changes(made):
            continue
        values[result.place] = made.view.text or result.text
        answered = mode.answers and result.failed and asking.is_alone(result.call)
        if answered and (flag := apis.APIS[history.format].failure_flag(result, history)):
            values[flag] = False
    return values
