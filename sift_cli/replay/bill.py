"""Send a saved conversation again, request by request, and price it under a prompt cache.

The agent does as it did. If a reply used text that sift would have hidden, it first fetches that text,
which costs a request, and stays in the history.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sift_cli.calls import effects, policy
from sift_cli.calls.call import ToolCall
from sift_cli.conversation import arguments
from sift_cli.conversation.history import History, Message, Result
from sift_cli.conversation.names import Names
from sift_cli.conversation.prices import Prices, cache_lifetime, prices_for
from sift_cli.conversation.saved import Call, Item, Saved
from sift_cli.core.options import Options
from sift_cli.core.tokens import rough
from sift_cli.engine import retrieve_tool
from sift_cli.replay.memory_stash import MemoryStash
from sift_cli.replay.misses import Context, Text, used_by
from sift_cli.requests.rewrite import Mode
from sift_cli.requests.shortening import plan_request
from sift_cli.settings import Settings

# The system prompt and tools, where a transcript has no usage to tell their size by.
USUAL_PREAMBLE = 10_000
FETCH_TOKENS = 100  # of output, for the call that retrieves
_FRAMING = 8  # around each text
_PREAMBLE, _WORDS, _DIGEST = "(system prompt and tools)", "(messages and calls)", "(digest)"
NOT_TOOLS = (_PREAMBLE, _WORDS, _DIGEST)


class Miss(NamedTuple):
    line: int  # of the reply
    used: str
    source: str
    source_line: int


@dataclass(slots=True)
class Bill:
    """In input-token equivalents: the unit is the price of one token of uncached input."""

    by_source: dict[str, float] = field(default_factory=dict)
    results: Counter[str] = field(default_factory=Counter)
    replies: int = 0
    compactions: int = 0
    misses: list[Miss] = field(default_factory=list)

    @property
    def total(self) -> float:
        return sum(self.by_source.values())

    def add(self, source: str, amount: float) -> None:
        self.by_source[source] = self.by_source.get(source, 0) + amount


def bill_of(saved: Saved, mode: Mode | None, settings: Settings) -> Bill:
    """With no mode, the conversation goes out as it did."""
    return _Replay(saved, mode, settings).run()


class _Replay:
    def __init__(self, saved: Saved, mode: Mode | None, settings: Settings) -> None:
        self._saved = saved
        self._mode = mode
        self._settings = settings
        self._options = Options(budget=settings.budget())
        self._stash = MemoryStash()
        self._names = Names()
        self._bill = Bill()
        self._now = 0.0
        # Tokens by their source: those that the cache holds, and those to be written to it.
        self._cached: Counter[str] = Counter()
        self._new = Counter({_PREAMBLE: _preamble(saved)})
        self._reset()

    def run(self) -> Bill:
        for item in self._saved.items:
            if item.kind == "reset":
                self._reset()
            elif item.kind == "reply":
                self._reply(item)
            elif item.kind == "result":
                self._result(item)
            else:
                self._user().texts.append(item.text)
                self._words(item.line, "user", item.text)
        return self._bill

    def _reset(self) -> None:
        self._history = History(cache_seconds=self._saved.cache_seconds)
        self._context = Context()
        self._digest = ""
        self._waiting: list[tuple[Result, Text]] = []  # results that no request has held yet
        self._keep_only_preamble()

    def _keep_only_preamble(self) -> None:
        self._cached = Counter({_PREAMBLE: self._cached[_PREAMBLE]})
        self._new = Counter({_PREAMBLE: self._new[_PREAMBLE]})

    def _user(self) -> Message:
        messages = self._history.messages
        return messages[-1] if messages and messages[-1].role == "user" else self._history.add_message("user")

    def _words(self, line: int, source: str, text: str) -> int:
        tokens = rough(text)
        self._new[_WORDS] += tokens + _FRAMING
        if self._mode:
            self._context.add(Text(line, source, text))
        return tokens

    def _result(self, item: Item) -> None:
        self._user()
        result = self._history.add_result(item.call_id, item.text, item.failed, place=(item.line,))
        source = _source(result.call)
        self._bill.results[source] += not item.carried
        self._waiting.append((result, Text(item.line, source, item.text)))

    def _reply(self, item: Item) -> None:
        history = self._history
        history.model = item.model or history.model
        if not item.carried:
            self._request(item.time)
            self._fetch_what_is_missing(item)
            self._bill.replies += 1
        tokens = self._add_reply(item)
        if not item.carried:
            self._bill.add(_WORDS, tokens * self._prices().output)

    def _add_reply(self, item: Item) -> int:
        message = self._history.add_message("assistant")
        message.texts += [item.text] if item.text else []
        message.thoughts += [item.thought] if item.thought else []
        calls = [self._history.add_call(*call) for call in item.calls]
        texts = [item.thought, item.text, *map(arguments.spelled_out, calls)]
        return sum([self._words(item.line, "assistant", text) for text in texts if text])

    def _fetch_what_is_missing(self, item: Item) -> None:
        if not self._mode:
            return
        calls = [ToolCall(call.tool, call.arguments) for call in item.calls]
        missing = self._context.missing(used_by(item.text, calls, self._names))
        if not missing:
            return
        self._bill.misses += [Miss(item.line, fact, text.source, text.line) for fact, text in missing]
        fetches = [Call(f"fetch {item.line} {at}", retrieve_tool.NAME, {}) for at in range(len(missing))]
        self._add_reply(Item("reply", item.line, calls=fetches))
        self._user()
        for fetch, (_, text) in zip(fetches, missing, strict=True):
            self._waiting.append((self._history.add_result(fetch.id, text.text), text))
        self._bill.add(_WORDS, FETCH_TOKENS * self._prices().output)
        self._request(item.time)

    def _request(self, time: float | None) -> None:
        history = self._history
        silence = time - self._now if time and self._now else 0
        self._now = time or self._now
        self._send()
        if silence > (history.cache_seconds or cache_lifetime(history.model)):
            self._cached, self._new = Counter(), self._cached + self._new
        prices = self._prices()
        for tokens, price in ((self._cached, prices.cached), (self._new, prices.write)):
            for source, count in tokens.items():
                self._bill.add(source, count * price)
        self._cached, self._new = self._cached + self._new, Counter()

    def _send(self) -> None:
        """Note what is new. What was sent before stays as it was, unless a digest replaces it."""
        views, digest = {}, None
        if self._mode:
            plan = plan_request(
                self._history, self._stash, self._options, self._settings, self._mode, self._now
            )
            views, digest = {id(made.result): made.view.text for made in plan.decisions}, plan.digest
        for result, text in self._waiting:
            view = views.get(id(result))
            self._new[text.source] += rough(result.text if view is None else view) + _FRAMING
            if self._mode:
                self._context.add(text, view)
        self._waiting = []
        if digest and digest.fresh:
            self._compacted("\n".join(digest.parts))

    def _compacted(self, digest: str) -> None:
        kept = self._digest if digest.startswith(self._digest) else ""  # one that is extended is still cached
        cached = self._cached[_DIGEST] if kept else 0
        self._keep_only_preamble()
        self._cached[_DIGEST], self._new[_DIGEST] = cached, rough(digest[len(kept) :])
        self._digest = digest
        self._context.replace_all(digest)
        self._bill.compactions += 1

    def _prices(self) -> Prices:
        prices = prices_for(self._history.model, self._settings, self._history.cache_seconds)
        return Prices(*(price / (prices.uncached or 1) for price in prices))


def _preamble(saved: Saved) -> int:
    """What the first request held that the transcript doesn't show."""
    shown = 0
    for item in saved.items:
        if item.kind == "reply":
            return max(0, item.input_tokens - shown) if item.input_tokens else USUAL_PREAMBLE
        shown += rough(item.text)
    return USUAL_PREAMBLE


def _source(call: ToolCall) -> str:
    """A shell goes by the program that it ran."""
    program = (
        policy.described(call, Options()).program if call.commands and not effects.is_edit(call) else None
    )
    return f"{call.tool}: {program}" if program and program != call.tool else call.tool or "(unknown tool)"
