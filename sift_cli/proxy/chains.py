"""Retrieval where OpenAI holds the history, so that a request has neither the keys nor the call.

Once a conversation has been given a key, each reply leaves a record for the request that follows it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sift_cli.calls.call import ToolCall
from sift_cli.conversation.hashing import name_of
from sift_cli.conversation.history import History
from sift_cli.core.errors import StashError
from sift_cli.core.storage import Stash
from sift_cli.requests import apis, asking
from sift_cli.requests.apis.base import items, string


class Link(NamedTuple):
    """What a request hands on to the next."""

    keys: Sequence[str]
    conversation: str  # its id, unless it goes by `previous_response_id`


def follow(body: dict[str, Any], history: History, stash: Stash) -> Link:
    """Put the last reply's retrievals into the history, and tell which keys were given before."""
    conversation = string(body, "conversation") or string(body.get("conversation"), "id")
    earlier = conversation or string(body, "previous_response_id")
    try:
        record = json.loads(stash.recall(_name(earlier)) or b"") if earlier else {"keys": [], "calls": {}}
    except (StashError, ValueError):
        return Link((), conversation)
    for result in history.results:
        if result.call_on_server and (known := record["calls"].get(result.call.id)):
            result.call = ToolCall(*known, id=result.call.id, for_program=result.call.for_program)
            result.call_on_server = False
    return Link(record["keys"], conversation)


def leave(link: Link, reply: object, stash: Stash) -> None:
    output = apis.read({"input": items(reply, "output")}, "responses")
    calls = [call for message in output.messages for call in message.calls if asking.retrievals(call)]
    record = {"keys": link.keys, "calls": {call.id: [call.tool, call.arguments] for call in calls}}
    name = link.conversation or string(reply, "id")
    if name:
        with suppress(StashError):
            stash.remember(_name(name), json.dumps(record).encode(), replace=True)


def _name(id: str) -> str:
    return name_of(f"after reply {id}")
