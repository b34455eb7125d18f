"""Ask the rule about a request: what its history says of the work, and the sizes before and after."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sift_cli.calls.call import ToolCall
from sift_cli.conversation import arguments
from sift_cli.conversation.history import History, Message
from sift_cli.conversation.passages import reply_starts
from sift_cli.conversation.prices import cache_lifetime, prices_for
from sift_cli.conversation.rule import Decision, Lines, decide, lines_by_price
from sift_cli.conversation.work import Work
from sift_cli.core.tokens import estimate
from sift_cli.settings import Settings

REPLIES_BETWEEN = 9  # two compactions, at least
# A conversation that has cost little has little to win, and much to lose. A large one can't wait.
REPLIES_BEFORE, LARGE = 22, 80_000

# What a digest usually takes, beside the user's words and the newest results.
_CALL_TOKENS, _QUOTED_TOKENS = 30, 6000
# What the agent usually fetches again: some in any case, more amid edits, and a share of its open reads.
_FETCHED, _FETCHED_AMID_EDITS, _FETCHED_FOR_EACH_CHAR, _MOST_FETCHED = 4000, 3000, 0.043, 15_000
_SAMPLE = 8192


class Moment(NamedTuple):
    """A request, as the rule needs to know it."""

    size: int  # the tokens of its messages, as they would be sent
    newest: int  # those of the new results among them
    digested: int  # how many messages a digest already stands for
    tried: int | None  # how many there were at the last compaction, or attempt at one
    silence: float  # seconds since the request before it


def tokens_in(messages: Sequence[Message]) -> int:
    """Without what stays in force, and without attachments."""
    texts = []
    for message in messages:
        if message.role != "system":
            texts += [*message.texts, *message.thoughts, *[result.text for result in message.results]]
            texts += [str(call.arguments) for call in message.calls]
    return estimate("\n".join(texts), _SAMPLE)


def decision(history: History, work: Work, moment: Moment, settings: Settings) -> tuple[Decision, Lines]:
    messages = history.messages
    prompts = [text for message in messages if message.role == "user" for text in message.texts]
    calls = sum([len(message.calls) for message in messages[moment.digested :]])
    rewritten = estimate("\n".join(prompts), _SAMPLE) + _CALL_TOKENS * calls + _QUOTED_TOKENS
    prices = prices_for(history.model, settings, history.cache_seconds)
    lines = lines_by_price(prices, rewritten, moment.newest, _fetched_again(history, work), settings)
    expired = moment.silence > (history.cache_seconds or cache_lifetime(history.model))
    newest = messages[history.answered_messages :]
    facts = work.facts(moment.size, rewritten + moment.newest)._replace(
        too_soon=_is_too_soon(
            messages, moment, hurry=expired or settings.number("compact.allow") is not None
        ),
        expired=expired,
        prompted=any(message.prompt() for message in newest if message.role == "user"),
    )
    if facts.finished == "commit" and any(
        "commit" in line for call in _newest_calls(history) for line in call.commands
    ):
        facts = facts._replace(finished="")  # many conversations end here; see first whether this one goes on
    return decide(facts, lines), lines


def _newest_calls(history: History) -> list[ToolCall]:
    """Those that the newest results answer."""
    return [
        result.call for message in history.messages[history.answered_messages :] for result in message.results
    ]


def _fetched_again(history: History, work: Work) -> float:
    amid_edits = any(map(arguments.has_anchors, _newest_calls(history)))
    fetched = min(_FETCHED + _FETCHED_FOR_EACH_CHAR * work.open_reads, _MOST_FETCHED)
    return fetched + _FETCHED_AMID_EDITS if amid_edits else fetched


def _is_too_soon(messages: list[Message], moment: Moment, hurry: bool) -> bool:
    if moment.tried is not None:
        return len(reply_starts(messages[moment.tried :])) < REPLIES_BETWEEN
    return not hurry and moment.size < LARGE and len(reply_starts(messages)) < REPLIES_BEFORE
