"""Ask the rule about a request: what the history says of the work, and the sizes before and after."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.conversation.history import History, Message
from sift_cli.conversation.passages import reply_starts
from sift_cli.conversation.prices import cache_lifetime, prices_for
from sift_cli.conversation.rule import Decision, decide, lines_by_price
from sift_cli.conversation.work import Work
from sift_cli.core.tokens import estimate
from sift_cli.settings import Settings

FEWEST_REPLIES = 6  # between two compactions
CALL_TOKENS = 30
QUOTED_TOKENS = 6000
FETCHED, FETCHED_SHARE, MOST_FETCHED = 3000, 0.25, 15000
YOUNG = 16
_SAMPLE = 8192
_CHARS_IN_A_TOKEN = 3.5


def tokens_in(messages: Sequence[Message]) -> int:
    """Without what stays in force, and without attachments."""
    texts = []
    for message in messages:
        if message.role != "system":
            texts += [*message.texts, *message.thoughts, *[result.text for result in message.results]]
            texts += [str(call.arguments) for call in message.calls]
    return estimate("\n".join(texts), _SAMPLE)


class Timing:
    """`size` is the tokens that would be sent, `newest` those of the new results among them."""

    def __init__(self, history: History, settings: Settings, size: int, newest: int, first: int) -> None:
        self._history = history
        self._settings = settings
        self.size = size
        prompts = [text for message in history.messages if message.role == "user" for text in message.texts]
        calls = sum([len(message.calls) for message in history.messages[first:]])
        self._rewritten = estimate("\n".join(prompts), _SAMPLE) + CALL_TOKENS * calls + QUOTED_TOKENS
        self.kept = self._rewritten + newest

    def decision(self, work: Work, silence: float, tried_at: int | None) -> Decision:
        """`silence` is the seconds since the last request; `tried_at` the messages at the last compaction."""
        history = self._history
        prices = prices_for(history.model, self._settings, history.cache_seconds)
        fetched = min(FETCHED + FETCHED_SHARE * work.read_since_edit / _CHARS_IN_A_TOKEN, MOST_FETCHED)
        self.lines = lines_by_price(prices, self.kept, self._rewritten, fetched, self._settings)
        facts = work.facts(self.size, self.kept)
        prompted = any(
            message.prompt()
            for message in history.messages[history.answered_messages :]
            if message.role == "user"
        )
        lifetime = history.cache_seconds or cache_lifetime(history.model)
        facts = facts._replace(
            too_soon=len(reply_starts(history.messages[tried_at:])) < FEWEST_REPLIES
            if tried_at is not None
            else len(reply_starts(history.messages)) < YOUNG and self.size < 2 * self.lines.allow,
            expired=silence > lifetime,
            prompted=prompted,
        )
        return decide(facts, self.lines)
