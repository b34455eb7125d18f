"""One module for each API's body, and the registry of them."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from sift_cli.conversation.history import History
from sift_cli.core.errors import SiftError
from sift_cli.engine import retrieve_tool
from sift_cli.requests import RequestFormat
from sift_cli.requests.apis.anthropic import Anthropic
from sift_cli.requests.apis.base import Api, Json, items
from sift_cli.requests.apis.chat_completions import ChatCompletions
from sift_cli.requests.apis.converse import Converse
from sift_cli.requests.apis.gemini import Gemini
from sift_cli.requests.apis.responses import Responses
from sift_cli.requests.editing import Head

# In the order in which they are asked whether a body is theirs.
APIS: dict[str, Api] = {
    api.name: api for api in (Anthropic(), ChatCompletions(), Converse(), Responses(), Gemini())
}


def detect(body: object) -> RequestFormat | None:
    if not isinstance(body, dict):
        return None
    return next((api.name for api in APIS.values() if api.recognises(body)), None)


def read(body: Any, format: str | None = None, model: str = "") -> History:
    """A proxy knows the `format` from the URL, and there too some APIs name the `model`."""
    format = format or detect(body)
    if format is None or not isinstance(body, dict):
        raise SiftError(f"the body is in no known request format; sift reads {', '.join(APIS)}")
    api, history = APIS[format], History(format)
    api.read_settings(body, history)
    history.model = history.model or model
    for index, entry in enumerate(items(body, api.key)):
        api.read_message(entry, (api.key, index), history)
    return history


def digest_head(history: History, count: int, parts: Sequence[Any]) -> Head:
    """One user message of texts and attachments, in place of the first `count` messages.

    What is in force among them stays, and the digest takes over a breakpoint, so there are never more.
    """
    api, replaced = APIS[history.format], history.messages[:count]
    kept: list[int | Json] = []
    last_user = max([index for index, message in enumerate(replaced) if message.role == "user"], default=0)
    for index, message in enumerate(replaced):
        if message.role == "system" and not (message.lapses and index < last_user):
            kept.append(index)
        elif stand_in := api.kept_in_force(message):
            kept.append(stand_in)
    # A longer lifetime must come before a shorter one, so the first mark is valid anywhere.
    marked = [message for message in replaced if message.breakpoint]
    freed = [message for message in marked if message.role != "system"]
    mark = (marked if api.system_follows_user else freed)[0].breakpoint if freed else None
    digest = api.user_message(parts, mark)
    return Head(api.key, count, [digest, *kept] if api.system_follows_user else [*kept, digest])


def retrieve_tool_definition(format: str) -> Json:
    if format not in APIS:
        raise SiftError(f"unknown request format {format!r}; choose from {', '.join(APIS)}")
    schema = deepcopy(retrieve_tool.PARAMETERS)
    return APIS[format].tool_definition(retrieve_tool.NAME, retrieve_tool.DESCRIPTION, schema)
