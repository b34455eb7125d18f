"""Decide what each tool result in a request goes out as: whole, a new view, or its first view again."""

from __future__ import annotations

from typing import NamedTuple

from sift_cli.calls import policy
from sift_cli.calls.call import ToolCall
from sift_cli.conversation.first_views import FirstView, Memory
from sift_cli.core.errors import StashError
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.options import Options
from sift_cli.core.storage import Stash
from sift_cli.engine import retrieve_tool
from sift_cli.requests.shapes import Conversation, Path, Result, user_texts
from sift_cli.settings import Settings

_LONGEST_ANSWER = retrieve_tool.PAGE_BYTES + 200


class Decision(NamedTuple):
    path: Path
    view: FirstView = FirstView()
    examined: bool = True
    stored: bool = False
    reverted: bool = False


class Rewrite:
    """One request. `problem` says why the stash failed; after that it isn't tried again."""

    def __init__(
        self,
        conversation: Conversation,
        stash: Stash,
        options: Options,
        settings: Settings,
        *,
        all_turns: bool,
        keep_recent: int,
    ) -> None:
        self.frozen_messages = 0 if all_turns else conversation.cached_messages
        self.problem: str | None = None
        self._results = conversation.results
        self._stash = stash
        self._options = options
        self._settings = settings
        self._all_turns = all_turns
        self._last_old_turn = conversation.turns - keep_recent

    def run(self) -> list[Decision]:
        if self._stash.parallel_calls == 1:
            return list(map(self._decide, self._results))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self._stash.parallel_calls) as pool:
            return list(pool.map(self._decide, self._results))

    def _decide(self, result: Result) -> Decision:
        if result.turn > self._last_old_turn:
            return Decision(result.path, examined=False)
        frozen = int(result.path[1]) < self.frozen_messages
        small = len(result.text) < MIN_BYTES and len(result.text.encode("utf-8", "replace")) < MIN_BYTES
        options = None if small else self._options_for(result)
        if options is None:
            return Decision(result.path, examined=not frozen)
        if self.problem is None:
            try:
                return self._first_view(result, options, frozen)
            except StashError as error:
                self.problem = str(error)
        return Decision(result.path, examined=not frozen, reverted=not frozen)

    def _options_for(self, result: Result) -> Options | None:
        if policy.passes_whole(result.text):
            return None
        name, arguments, question = result.call.name, result.call.arguments, result.call.question
        call = ToolCall(
            name, arguments, question="\n".join(user_texts(question)), for_program=result.call.for_program
        )
        options = policy.options_for(call, self._options, self._settings)
        if options and result.call_on_server:
            # The call isn't in the body, and may have been a read or a retrieval.
            return options.replace(whole_if_fits=True) if len(result.text) > _LONGEST_ANSWER else None
        return options

    def _first_view(self, result: Result, options: Options, frozen: bool) -> Decision:
        memory = Memory(self._stash, result.call_id, result.text, options.whole_if_fits)
        view = memory.recall()
        if view is None and frozen:
            # It must stay whole when the breakpoint moves back, or goes away.
            view = memory.remember(FirstView(frozen=True))
        if view and not (view.frozen and self._all_turns):
            return Decision(result.path, view, examined=not frozen or view.text is not None)
        view = memory.shorten(options.replace(status=1 if result.failed else None))
        if view.text is not None and view.key is None:
            # A caller may keep this view as its history, and it has no footer to be known by.
            Memory(self._stash, result.call_id, view.text, options.whole_if_fits).remember(FirstView())
        return Decision(result.path, view, stored=view.key is not None)
