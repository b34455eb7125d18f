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
from sift_cli.conversation.tracking import is_retrieval
from sift_cli.conversation.work import Work
from sift_cli.core.tokens import estimate
from sift_cli.settings import Settings

REPLIES_BETWEEN = 10  # two compactions, at least
# A conversation that has cost little has little to win, and much to lose. A large one can't wait.
REPLIES_BEFORE, LARGE = 22, 80_000
# Past these, so much of a digest is out of date that it is written anew.
EXTENDED_TOKENS, EXTENDED_REPLIES = 20_000, 50

# What a digest usually takes, beside the user's words and the newest results.
_CALL_TOKENS, _QUOTED_TOKENS, _QUOTED_IN_A_SEQUEL = 30, 8000, 1500
# What the agent usually fetches again: some in any case, more amid edits, and a share of its open reads.
_FETCHED, _FETCHED_AMID_EDITS, _FETCHED_FOR_EACH_CHAR, _MOST_FETCHED = 4000, 3000, 0.043, 15_000
# One thing needed from a long result may bring it all back. Tokens for each character past _LONG_RESULT.
_FETCHED_OF_THE_LONGEST, _LONG_RESULT, _LONGEST_RESULT = 0.15, 40_000, 100_000
_PICTURE_TOKENS = 1200  # about a screenshot
_JUST_NOW = 8  # messages
_SAMPLE = 8192


class Moment(NamedTuple):
    """A request, as the rule needs to know it."""

    size: int  # the tokens of its messages, as they would be sent
    newest: int  # those of the new results among them
    digested: int  # how many messages a digest already stands for
    tried: int | None  # how many there were at the last compaction, or attempt at one
    silence: float  # seconds since the request before it
    extended: int = 0  # the tokens of the digest, if a new one would only follow it


def tokens_in(messages: Sequence[Message]) -> int:
    """Without what a digest keeps in any case: instructions, and the user's attachments."""
    texts = []
    for message in messages:
        if message.role != "system":
            texts += [*message.texts, *message.thoughts, *[result.text for result in message.results]]
            texts += [str(call.arguments) for call in message.calls]
    pictures = sum([len(message.result_attachments) for message in messages])
    return estimate("\n".join(texts), _SAMPLE) + _PICTURE_TOKENS * pictures


def decision(history: History, work: Work, moment: Moment, settings: Settings) -> tuple[Decision, Lines]:
    messages = history.messages
    rewritten, unchanged = _rewritten(messages, moment), moment.newest + moment.extended
    prices = prices_for(history.model, settings, history.cache_seconds)
    lines = lines_by_price(prices, rewritten, unchanged, _fetched_again(history, work, moment), settings)
    expired = moment.silence > lifetime(history)
    hurry = expired or settings.number("compact.allow") is not None
    newest = [message for message in messages[history.answered_messages :] if message.role == "user"]
    facts = work.facts(moment.size, rewritten + unchanged)._replace(
        too_soon=_is_too_soon(messages, moment, hurry),
        expired=expired,
        prompted=any(message.prompt() for message in newest),
    )
    commands = [line for call in _newest_calls(history) for line in call.commands]
    if facts.finished == "commit" and any("commit" in line for line in commands):
        facts = facts._replace(finished="")  # many conversations end here; see first whether this one goes on
    return decide(facts, lines), lines


def lifetime(history: History) -> int:
    return history.cache_seconds or cache_lifetime(history.model)


def may_extend(history: History, digested: int, tokens: int, seconds: float) -> bool:
    """Whether a digest is worth keeping as the start of the next: short, fresh, and still in the cache."""
    replies = len(reply_starts(history.messages[digested:]))
    return tokens <= EXTENDED_TOKENS and replies < EXTENDED_REPLIES and seconds < lifetime(history)


def _rewritten(messages: list[Message], moment: Moment) -> int:
    """The tokens of a new digest, without the newest results."""
    since = messages[moment.digested :]
    prompts = [
        text
        for each in (since if moment.extended else messages)
        if each.role == "user"
        for text in each.texts
    ]
    quoted = _QUOTED_IN_A_SEQUEL if moment.extended else _QUOTED_TOKENS
    return (
        estimate("\n".join(prompts), _SAMPLE)
        + _CALL_TOKENS * sum([len(each.calls) for each in since])
        + quoted
    )


def _newest_calls(history: History) -> list[ToolCall]:
    """Those that the newest results answer."""
    return [
        result.call for message in history.messages[history.answered_messages :] for result in message.results
    ]


def _fetched_again(history: History, work: Work, moment: Moment) -> float:
    amid_edits = any(map(arguments.has_anchors, _newest_calls(history)))
    fetched = min(_FETCHED + _FETCHED_FOR_EACH_CHAR * work.open_reads, _MOST_FETCHED)
    since = history.messages[moment.digested : history.answered_messages]
    longest = max([len(result.text) for message in since for result in message.results], default=0)
    fetched += _FETCHED_OF_THE_LONGEST * max(0, min(longest, _LONGEST_RESULT) - _LONG_RESULT)
    return fetched + _FETCHED_AMID_EDITS if amid_edits else fetched


def _is_too_soon(messages: list[Message], moment: Moment, hurry: bool) -> bool:
    if moment.tried is not None:
        # What the agent has just had to fetch, it is about to use.
        fetched = any(is_retrieval(call) for message in messages[-_JUST_NOW:] for call in message.calls)
        replies = len(reply_starts(messages[moment.tried :]))
        return (fetched and moment.size < LARGE) or replies < REPLIES_BETWEEN
    return not hurry and moment.size < LARGE and len(reply_starts(messages)) < REPLIES_BEFORE
