"""Decide what each tool result in a request goes out as: whole, a new view, or its first view again."""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from sift_cli.calls import policy
from sift_cli.conversation.first_views import WHOLE, FirstView, Memory
from sift_cli.conversation.history import History, Result
from sift_cli.conversation.seen import Seen
from sift_cli.conversation.wrapped import unwrapped
from sift_cli.core import tokens
from sift_cli.core.exposure import without_new_markup
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.options import NOTHING, SEEN, Options
from sift_cli.core.storage import Stash
from sift_cli.engine import retrieve_tool
from sift_cli.engine.shorten import shorten
from sift_cli.engine.strings import to_intake, view_text
from sift_cli.settings import Settings

if TYPE_CHECKING:
    from sift_cli.requests.retrievals import Answers

_LONGEST_ANSWER = retrieve_tool.PAGE_BYTES + 200
_LOSSLESS = "lossless"


class Mode(NamedTuple):
    all_turns: bool = False
    keep_recent: int = 0
    compact: bool = False
    remembers: bool = True  # false for a body that no model will read
    lossless: bool = False  # the agent has no way to retrieve
    answers: Answers | None = None  # for retrievals that failed where the agent runs


class Decision(NamedTuple):
    result: Result
    view: FirstView = WHOLE
    examined: bool = True
    stored: bool = False
    reverted: bool = False


class Rewrite:
    """One request. Results are decided in their order, and `keys` gathers those that they give out."""

    def __init__(
        self,
        history: History,
        stash: Stash,
        options: Options,
        settings: Settings,
        mode: Mode,
        live: bool = True,
    ):
        """Unless `live`, it is a replay, and uses no stash but the one given."""
        # Older results with no record went out whole. Changing one costs the cache, or voids a signature.
        cached = 0 if mode.all_turns else min(history.cached_messages, history.answered_messages)
        self.frozen_messages = max(cached, history.signed_messages)
        self.keys: set[str] = set()
        self.memory = Memory(stash, writes=mode.remembers, notes_outages=live)
        self._history = history
        self._stash = stash
        self._options = options.replace(lossless=mode.lossless)
        self._settings = settings
        self._mode = mode
        self._seen = Seen()

    def run(self, first_message: int = 0) -> list[Decision]:
        """A decision for each result from that message on."""
        results = [result for result in self._history.results if result.message >= first_message]
        may_change = list(map(self._may_change, results))
        open_to_change = list(compress(results, may_change))
        names = list(map(self.memory.name, open_to_change))
        own = [self.memory.variant(name, _LOSSLESS) for name in names] if self._mode.lossless else names
        recalled = zip(names, own, self.memory.recall_all(own, open_to_change), strict=True)
        decisions = []
        for result, is_open in zip(results, may_change, strict=True):
            if is_open:
                decisions.append(self._decide(result, *self._record(result, *next(recalled))))
            else:
                decisions.append(Decision(result, examined=bool(result.place) and self._is_free(result)))
            view = decisions[-1].view
            self._seen.add(result, view.text or result.text, bool(view.points_at))
            if view.key:
                self.keys.add(view.key)
        return decisions

    def new_view(self, result: Result, may_point: bool = False) -> FirstView:
        """A result's view, by default when nothing else is known. It isn't remembered."""
        options = self._options_for(result)
        if options is None or self.memory.problem:
            return WHOLE
        if may_point and not (options.lossless or self._history.may_forget):
            options = options.replace(seen=self._seen.texts_for(result))
        wrapped = unwrapped(result.text, result.call)
        if wrapped is None:
            return self._view(result.text, options)
        view = self._view(wrapped.output, options.replace(status=wrapped.status or options.status))
        if self.memory.problem:
            return WHOLE
        text = wrapped.head + without_new_markup(view.text or wrapped.output, result.text)
        saved = tokens.rough(result.text) - tokens.rough(text)
        return view._replace(text=text, tokens_saved=saved) if view.text or saved > 0 else WHOLE

    def _view(self, text: str, options: Options) -> FirstView:
        # A view has LF line ends, and an edit must quote the file's own.
        if options.is_read and "\r" not in text:
            options = options.replace(may_go=SEEN)
        outcome = shorten(to_intake(text), options, self._stash, counted=self._mode.remembers)
        self.memory.problem = outcome.problem
        marks = self._seen.marks(outcome.view.points_at) if outcome.view else ()
        return FirstView(view_text(outcome), outcome.stash_key, outcome.tokens_saved, marks)

    def _may_change(self, result: Result) -> bool:
        text = result.text
        if result.place is None:
            return False
        if len(text) >= MIN_BYTES or len(text.encode("utf-8", "replace")) >= MIN_BYTES:
            return True
        return self._mode.answers is not None and "retrieve" in f"{result.call.tool} {result.call.arguments}"

    def _is_free(self, result: Result) -> bool:
        recent = result.turn > self._history.turns - self._mode.keep_recent
        return result.message >= self.frozen_messages and not recent

    def _record(
        self, result: Result, name: str, own: str, sent: FirstView | None
    ) -> tuple[str, FirstView | None]:
        """The name of the record that counts here, and what it holds.

        Conversations can have a call and its result in common. One that can't retrieve, or wasn't given
        a key, has records of its own. But what the model has seen stays, also when its tools change.
        """
        if self._mode.answers and (refused := self._mode.answers.refused(result.call, self.keys)):
            own = self.memory.variant(own, f"refused {refused}")
            sent = self.memory.recall(own, result)
        if sent is None and not (self._history.is_new(result) and self._mode.remembers):
            other = self.memory.variant(name, _LOSSLESS) if own == name else name
            if sent := self.memory.recall(other, result):
                return other, sent
        return own, sent

    def _decide(self, result: Result, name: str, sent: FirstView | None) -> Decision:
        free = self._is_free(result)
        if sent is not None and sent.points_at and not self._seen.holds(sent.points_at, result):
            return Decision(result, self._without_pointers(result, name))
        if sent is not None:
            return Decision(result, sent, examined=free or sent.text is not None)
        view = self.memory.remember(name, self._first_view(result) if free else WHOLE)
        if view is None:
            if self._history.is_new(result):
                self.memory.remember_whole_for_now(name)
            return Decision(result, examined=free, reverted=free and self._options_for(result) is not None)
        if view.text is not None and view.key is None:
            # A caller may keep this view as its history, and it has no footer to be known by.
            self.memory.remember(self.memory.name(result, view.text), WHOLE)
        return Decision(result, view, examined=free, stored=view.key is not None)

    def _first_view(self, result: Result) -> FirstView:
        if self._mode.answers and (answer := self._mode.answers.text_for(result, self.keys)) is not None:
            return FirstView(answer)
        return self.new_view(result, may_point=True)

    def _without_pointers(self, result: Result, name: str) -> FirstView:
        """The host has changed the text that the first view points at. A fork may still have that text."""
        name = self.memory.variant(name, "without pointers")
        view = self.memory.recall(name, result)
        if view is None or view.points_at:
            view = self.memory.remember(name, self.new_view(result))
        return view or WHOLE

    def _options_for(self, result: Result) -> Options | None:
        if policy.passes_whole(result.text):
            return None
        kind = policy.kind_of(result.call, self._settings)
        options = policy.described(result.call, self._options)
        options = options.replace(status=1 if result.failed else None)
        if kind in (policy.READ, policy.EDIT):
            return options.replace(may_go=NOTHING, budget=0)
        if kind != policy.OUTPUT:
            return None
        if result.call_on_server:
            # The call isn't in the body, and may have been a read or a retrieval.
            return options.replace(may_go=NOTHING) if len(result.text) > _LONGEST_ANSWER else None
        return options
