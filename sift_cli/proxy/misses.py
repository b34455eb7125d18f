"""Which tokens the provider's cache should have held and didn't, and what came before that miss."""

from __future__ import annotations

from collections import OrderedDict
from typing import Any, NamedTuple

import xxhash

from sift_cli.conversation.hashing import feed
from sift_cli.conversation.history import History, Message
from sift_cli.conversation.prices import cache_lifetime
from sift_cli.proxy.usage import Usage
from sift_cli.stats.usage import CHANGE, COMPACTION, OTHER, PAUSE

_REMEMBERED = 2000
# Providers cache in blocks, and not the end of a request.
_SLACK_TOKENS = 1024


class Fingerprint(NamedTuple):
    """Hashes of a request as its host wrote it."""

    whole: int
    before_reply: int  # what `whole` was for the request before, if the host changed nothing
    opening: int
    settings: int
    has_reply: bool
    cache_seconds: int


def fingerprint(history: History, body: dict[str, Any]) -> Fingerprint:
    chain, before_reply, opening, replying = xxhash.xxh3_128(), 0, 0, False
    for message in history.messages:
        if message.role == "assistant" and not replying:
            before_reply = chain.intdigest()
        replying = message.role == "assistant"
        feed(chain, _content(message))
        if replying and not opening:
            opening = chain.intdigest()
    instructions = [body.get(name) for name in ("system", "instructions", "systemInstruction")]
    settings = xxhash.xxh3_64_intdigest(ascii([history.model, history.tools, instructions]).encode())
    seconds = history.cache_seconds or cache_lifetime(history.model)
    return Fingerprint(chain.intdigest(), before_reply, opening, settings, bool(before_reply), seconds)


def _content(message: Message) -> list[str]:
    calls, results = [call.id for call in message.calls], [result.text for result in message.results]
    return [message.role, *message.texts, *calls, *results]


class _Earlier(NamedTuple):
    moment: float
    tokens: int
    settings: int


class Misses:
    """Knows the latest request of recent conversations. A restart forgets them, and so counts no miss."""

    def __init__(self) -> None:
        self._earlier: OrderedDict[object, _Earlier] = OrderedDict()

    def of(
        self, request: Fingerprint, session: str, usage: Usage, moment: float, compacted: bool
    ) -> tuple[int, str]:
        """The tokens missed, and the cause. `session` is whatever the headers say of the conversation."""
        # A host that edits its history still names the session, or starts the same.
        kin = (session, request.settings) if session else (request.opening, None)
        extended = self._earlier.get(request.whole) or self._earlier.get(request.before_reply)
        earlier = extended or (self._earlier.get(kin) if session or request.has_reply else None)
        for key in (request.whole, kin):
            self._earlier[key] = _Earlier(moment, usage.input, request.settings)
            self._earlier.move_to_end(key)
        while len(self._earlier) > _REMEMBERED:
            self._earlier.popitem(last=False)
        missed = min(earlier.tokens, usage.input) - usage.cache_read if earlier else 0
        if not earlier or missed < _SLACK_TOKENS:
            return 0, ""
        if compacted:
            return missed, COMPACTION
        if moment - earlier.moment > request.cache_seconds:
            return missed, PAUSE
        return missed, OTHER if extended and earlier.settings == request.settings else CHANGE
